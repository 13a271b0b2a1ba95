#include "jinja/evaluation/run.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "jinja/evaluation/evaluator.hpp"
#include "jinja/limits.hpp"

namespace drover::jinja {

const Value* Scope::find(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer.get()) {
    for (const auto& [known, value] : scope->names) {
      if (known == name) return &value;
    }
  }
  return nullptr;
}

void Scope::set(std::string_view name, Value value) {
  const auto known = std::ranges::find(names, name, [](const auto& entry) { return entry.first; });
  if (known == names.end()) {
    names.emplace_back(name, std::move(value));
  } else {
    known->second = std::move(value);
  }
}

Run::~Run() {
  for (const std::shared_ptr<Scope>& inner : tied_) {
    for (Scope* scope = inner.get(); scope != nullptr; scope = scope->outer.get())
      scope->names.clear();
  }
}

Value Run::evaluate(Output::Purpose purpose) {
  try {
    Output output(purpose);
    render(source_, std::make_shared<Scope>(), output);
    Value result = output.take();
    const auto* missing = result.object_of<Undefined>();
    if (missing == nullptr) return with_final_newlines(std::move(result));
    if (missing->is_blank()) return with_final_newlines("");
    return make_object<Undefined>([this, result, missing] {
      Error error = missing->error();
      return error.place() ? error : std::move(error).at(marked_place());
    });
  } catch (UndefinedError& error) {
    if (error.place()) throw;
    throw UndefinedError(std::move(error).at(marked_place()));
  } catch (Error& error) {
    const Place place = error.place() ? *error.place() : marked_place();
    if (error.kind() != ErrorKind::not_found) throw std::move(error).at(place);
    // To a templar's caller, that kind means an undefined variable.
    throw Error(ErrorKind::invalid, "{}", error.message()).with_hint("{}", error.hint()).at(place);
  }
}

Place Run::marked_place() const {
  const Template& source = page_ ? page_->source : source_;
  return source.program->place_of(offset_, source.origin);
}

/// Jinja drops a template's last newline, and Ansible puts back as many as it had.
Value Run::with_final_newlines(Value result) const {
  const syntax::Program& program = *source_.program;
  if (!result.is_string() || program.final_newlines == 0 ||
      program.setting == syntax::Setting::expression) {
    return result;
  }
  const std::string& newline = program.syntax.newline;
  std::string text = result.as_string();
  std::size_t count = 0;
  for (std::string_view rest = text; rest.ends_with(newline); rest.remove_suffix(newline.size())) {
    ++count;
  }
  for (; count < program.final_newlines; ++count) text += newline;
  return text;
}

void Run::render(Template source, const std::shared_ptr<Scope>& top, Output& output) {
  constexpr int most_ancestors = 100;
  check_stack();
  Lineage& lineage = lineages_.emplace_back(Lineage{.top = top, .parent = std::move(source)});
  const Output::Purpose purpose = output.purpose();
  for (int count = 0; lineage.parent; ++count) {
    if (count > most_ancestors) {
      throw Error(ErrorKind::limit, "recursive loop detected in template: it extends itself");
    }
    const Page& page =
        pages_.emplace_back(Page{*std::exchange(lineage.parent, std::nullopt), lineage});
    for (const auto& block : page.source.program->blocks) {
      lineage.blocks[block->name].push_back({block.get(), &page});
    }
    Evaluator(*this, page, top).execute(page.source.program->body, output);
    output.set_purpose(purpose);
  }
}

std::vector<fs::path> Run::search_path() {
  std::vector<fs::path> bases;
  if (const Value* stored = context_.stored("ansible_search_path")) {
    for (const Value& folder : items_of(context_.open(*stored)))
      bases.emplace_back(text_of(folder));
  }
  bases.push_back(context_.templar().engine().options().base_folder);
  if (source_.program->setting == syntax::Setting::file) {
    bases.push_back(fs::path(source_.origin.source->file).parent_path());
  }
  std::vector<fs::path> folders;
  for (const fs::path& base : bases) {
    if (std::ranges::find(folders, base / "templates") != folders.end()) continue;
    folders.push_back(base / "templates");
    folders.push_back(base);
  }
  return folders;
}

std::optional<Template> Run::find_template(const Value& names, bool is_optional) {
  const std::vector<fs::path> folders = search_path();
  std::vector<std::string> tried;
  for (const Value& item : names.is_list() ? names.as_list() : List{names}) {
    const fs::path name = tried.emplace_back(resolve_defined(item).as_string());
    // As in Jinja, a name cannot lead out of the search path.
    if (std::ranges::find(name, "..") != name.end()) continue;
    for (const fs::path& folder : folders) {
      const fs::path file = folder / name.relative_path();
      context_.templar().engine().look_outside(file);
      if (fs::is_regular_file(file)) return context_.cache().file(file, source_.program->syntax);
    }
  }
  if (is_optional) return std::nullopt;
  throw Error(ErrorKind::invalid, "the template '{}' was not found", join(tried, "' or '"))
      .with_hint("its name cannot have '..', and is looked for in: {}", join(folders, ", "));
}

Value Run::receive(const Value& value) const {
  return works_on_copies() ? private_copy(value) : value;
}

std::optional<Value> Run::variable(std::string_view name) {
  if (const Value* copy = copies_.find(name)) return *copy;
  const Value* stored = context_.stored(name);
  if (stored == nullptr && name != "vars") return std::nullopt;
  Value value = receive(stored ? context_.open(*stored) : context_.as_mapping());
  if (works_on_copies()) copies_.set(name, value);
  return value;
}

}  // namespace drover::jinja
