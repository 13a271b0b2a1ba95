// Lookups that find or read whole files.

#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja::lookup {
namespace {

std::string read_term_file(const Call& call, const Value& term) {
  const fs::path path = require_file(call.templar, "files", term_text(call, term));
  return call.templar.engine().options().loader.read_value(path);
}

std::vector<std::string> files_matching(const fs::path& folder, const std::string& pattern) {
  std::vector<std::string> paths;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && !pattern.starts_with('.')) continue;
    if (data::matches_glob(name, pattern) && entry.is_regular_file(unreadable)) {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<fs::path> folders_to_glob(const Templar& templar, const fs::path& term) {
  std::vector<fs::path> folders;
  if (term.has_parent_path()) {
    if (auto found = search_file(templar, "files", term.parent_path())) folders.push_back(*found);
    return folders;
  }
  for (const fs::path& folder : search_folders(templar)) {
    folders.push_back(folder / "files");
    folders.push_back(folder);
  }
  return folders;
}

/// The names that `first_found` tries. A dict's options also hold for the strings that follow it.
class Candidates {
 public:
  explicit Candidates(const Call& call) : call_(call), options_(call, default_options()) {
    for (const Value& term : call.positional) add(term);
    if (call.positional.empty()) add_files(options_.get("files"));
  }

  const std::vector<std::string>& names() const { return names_; }
  bool may_skip() const { return options_.flag("skip"); }

  List first_in(const std::string& subfolder) const {
    for (const std::string& name : names_) {
      if (const auto found = search_file(call_.templar, subfolder, name)) return {found->string()};
    }
    return {};
  }

 private:
  static Dict default_options() { return {{"files", {}}, {"paths", {}}, {"skip", false}}; }

  void add(const Value& term) {
    if (term.is_list()) {
      for (const Value& inner : term.as_list()) add(inner);
    } else if (term.is_dict()) {
      options_ = Options({call_.templar, call_.name, {}, term.as_dict()}, default_options());
      add_files(options_.get("files"));
    } else {
      add_files(term);
    }
  }

  void add_files(const Value& files) {
    std::vector<std::string> folders = pieces_of(options_.get("paths"), ",:;");
    if (folders.empty()) folders.emplace_back();
    const std::vector<std::string> leaves = pieces_of(files, ",;");
    for (const std::string& folder : folders) {
      for (const std::string& leaf : leaves) names_.push_back(fs::path(folder) / leaf);
    }
  }

  /// A name that needs an undefined variable is passed over.
  std::vector<std::string> pieces_of(const Value& given, std::string_view separators) const {
    if (given.is_none() || is_undefined(given) || is_omit(given)) return {};
    if (!given.is_list()) {
      std::string text = term_text(call_, given);
      for (const char separator : separators) std::ranges::replace(text, separator, ',');
      return split(text, ',');
    }
    std::vector<std::string> pieces;
    for (const Value& item : given.as_list()) {
      std::ranges::move(pieces_of(item, separators), std::back_inserter(pieces));
    }
    return pieces;
  }

  const Call& call_;
  Options options_;
  std::vector<std::string> names_;
};

Error nothing_found(const Candidates& candidates) {
  return Error(ErrorKind::invalid, "No file was found when using first_found.")
      .with_hint("it tried {}; with skip=true, finding none is no error",
                 candidates.names().empty() ? "no name" : join(candidates.names(), ", "));
}

}  // namespace

Value file(const Call& call) {
  constexpr std::string_view blanks = " \t\n\r\v\f";
  const Options options(call, {{"lstrip", false}, {"rstrip", true}});
  List texts;
  for (const Value& term : call.positional) {
    std::string text = read_term_file(call, term);
    if (options.flag("lstrip")) text.erase(0, text.find_first_not_of(blanks));
    if (options.flag("rstrip")) text.erase(text.find_last_not_of(blanks) + 1);
    texts.emplace_back(std::move(text));
  }
  return texts;
}

Value unvault(const Call& call) {
  List texts;
  for (const Value& term : call.positional) texts.emplace_back(read_term_file(call, term));
  return texts;
}

Value fileglob(const Call& call) {
  List paths;
  for (const Value& term : call.positional) {
    const fs::path pattern = term_text(call, term);
    for (const fs::path& folder : folders_to_glob(call.templar, pattern)) {
      const std::vector<std::string> found = files_matching(folder, pattern.filename());
      paths.insert(paths.end(), found.begin(), found.end());
      if (!found.empty()) break;
    }
  }
  return paths;
}

List first_found_in(const Call& call, const std::string& subfolder) {
  const Candidates candidates(call);
  List found = candidates.first_in(subfolder);
  if (found.empty() && !candidates.may_skip()) throw nothing_found(candidates);
  return found;
}

Value first_found(const Call& call) {
  for (const Value& term : call.positional) defined(term);
  const Candidates candidates(call);
  List found = candidates.first_in("");
  if (!found.empty() || candidates.may_skip()) return found;

  found = candidates.first_in("files");
  if (found.empty()) throw nothing_found(candidates);
  if (const data::Warn& warn = call.templar.engine().options().warn) {
    warn(fmt::format("first_found took {}; newer Ansible looks there only with paths=['files']",
                     found.front().as_string()));
  }
  return found;
}

Value rendered_template(const Call& call) {
  Syntax syntax;
  // As in Ansible today, the last two change nothing: a lone expression keeps its type.
  const Options options(call, {{"variable_start_string", syntax.variable_start},
                               {"variable_end_string", syntax.variable_end},
                               {"comment_start_string", syntax.comment_start},
                               {"comment_end_string", syntax.comment_end},
                               {"trim_blocks", syntax.trim_blocks},
                               {"template_vars", Dict()},
                               {"convert_data", {}},
                               {"jinja2_native", {}}});
  syntax.variable_start = options.text("variable_start_string");
  syntax.variable_end = options.text("variable_end_string");
  syntax.comment_start = options.text("comment_start_string");
  syntax.comment_end = options.text("comment_end_string");
  syntax.trim_blocks = options.flag("trim_blocks");
  const Value variables = defined(options.get("template_vars"));

  List texts;
  for (const Value& term : call.positional) {
    const fs::path path = require_file(call.templar, "templates", term_text(call, term));
    texts.push_back(evaluate_file(call.templar, path, syntax, variables.as_dict()));
  }
  return texts;
}

}  // namespace drover::jinja::lookup
