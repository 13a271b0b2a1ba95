#include "jinja/templar.hpp"

#include <pwd.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/kernel.hpp"
#include "base/text.hpp"
#include "jinja/evaluation/run.hpp"
#include "jinja/limits.hpp"

namespace drover::jinja {

namespace {

/// Gives errors that come of finishing a value the place where it was written.
Value finish_at(const data::Origin& origin, const Value& value, bool keeps_undefined = false) {
  try {
    return settle(value, {.keeps_undefined = keeps_undefined, .is_output = true, .is_final = true});
  } catch (UndefinedError& error) {
    if (error.place() || !origin) throw;
    throw UndefinedError(std::move(error).at(origin.place()));
  } catch (Error& error) {
    if (error.place() || !origin) throw;
    throw std::move(error).at(origin.place());
  }
}

/// Each string has a context of its own, so a variable that draws a random number draws anew.
Value evaluate_each_string(const Templar& templar, const Value& value, bool keeps_undefined) {
  if (!has_templates(value)) return value;
  check_stack();
  Value result;
  if (value.is_list()) {
    result = List();
    for (const Value& item : value.as_list()) {
      Value evaluated = evaluate_each_string(templar, item, keeps_undefined);
      if (!is_omit(evaluated)) result.as_list().push_back(std::move(evaluated));
    }
  } else if (value.is_dict()) {
    result = Dict();
    for (const auto& [key, item] : value.as_dict()) {
      Value evaluated = evaluate_each_string(templar, item, keeps_undefined);
      if (!is_omit(evaluated)) result.as_dict().set(key, std::move(evaluated));
    }
  } else {
    Context context(templar);
    return finish_at(value.origin(),
                     value.is_string() ? context.evaluate(value) : context.open(value),
                     keeps_undefined);
  }
  result.set_origin(value.origin());
  return result;
}

Error error_about(const Value& value, Error error) {
  return value.origin() ? std::move(error).at(value.origin().place()) : error;
}

/// None if it has delimiters outside its strings, and so is a template that makes an expression.
std::optional<Template> parse_bare_expression(Cache& cache, const Value& text) {
  try {
    return cache.string(text, syntax::Setting::expression);
  } catch (const Error&) {
    if (syntax::looks_like_template(text.as_string())) return std::nullopt;
    throw;
  }
}

Value evaluate_bare_expression(Context& context, const Value& text, bool is_condition) {
  check_stack();
  if (!text.is_trusted()) {
    throw error_about(text, Error(ErrorKind::invalid,
                                  "text that was computed or came from a host cannot be evaluated "
                                  "as an expression"));
  }
  Cache& cache = context.cache();
  if (const auto parsed = parse_bare_expression(cache, text)) {
    return context.start(*parsed).evaluate();
  }
  if (is_condition) {
    cache.warn(text.origin(), "a condition is an expression already, and should have no {{ }}");
  }
  Value made =
      context.start(cache.string(text, syntax::Setting::string)).evaluate(Output::Purpose::code);
  if (!made.is_string()) return made;
  const std::string word = to_lower(trim(made.as_string()));
  if (word == "true" || word == "false") return word == "true";
  if (word.empty()) return made;
  if (!made.is_trusted()) {
    throw error_about(text, Error(ErrorKind::invalid,
                                  "this template gives text that was computed or came from a host, "
                                  "which cannot be evaluated as an expression"));
  }
  const Value code = Value::trusted(made.as_string(), text.origin());
  return context.start(cache.string(code, syntax::Setting::expression)).evaluate();
}

/// What a template file sees beside the task's variables.
class FileVariables final : public Variables {
 public:
  FileVariables(const Templar& templar, const fs::path& file, const Dict& more)
      : templar_(templar), file_(file), more_(more) {}

  std::optional<Value> find(std::string_view name) const override {
    if (const Value* given = more_.find(name)) return *given;
    if (name.starts_with("template_")) {
      if (std::optional<Value> fact = fact_of_file(name)) return fact;
    }
    std::optional<Value> found = templar_.variables().find(name);
    if (found || name != "ansible_managed") return found;
    const auto& setting_named = templar_.engine().options().setting_named;
    const auto setting = setting_named ? setting_named("DEFAULT_MANAGED_STR") : std::nullopt;
    return setting && setting->is_string() ? managed_notice(setting->as_string())
                                           : Value("Ansible managed");
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> all = templar_.variables().names();
    for (const auto& [name, value] : more_) all.push_back(text_of(name));
    all.insert(all.end(), {"ansible_managed", "template_fullpath", "template_host",
                           "template_mtime", "template_path", "template_run_date", "template_uid"});
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

 private:
  struct stat status() const {
    struct stat found{};
    if (::stat(file_.c_str(), &found) != 0) throw errno_error("examine " + file_.string());
    return found;
  }

  std::optional<Value> fact_of_file(std::string_view name) const {
    if (name == "template_path") return Value(file_.string());
    if (name == "template_fullpath") return Value(fs::absolute(file_).lexically_normal().string());
    if (name == "template_host") return Value(std::string(kernel_names().nodename));
    if (name == "template_uid") {
      const passwd* owner = ::getpwuid(status().st_uid);
      return owner ? Value(std::string(owner->pw_name)) : Value(status().st_uid);
    }
    if (name == "template_run_date") return ansible_globals().at("now").run({.templar = templar_});
    if (name == "template_mtime") {
      const Call call{.templar = templar_};
      return call.filter("to_datetime",
                         {call.filter("strftime", {"%Y-%m-%d %H:%M:%S", status().st_mtime})});
    }
    return std::nullopt;
  }

  /// The setting may have `strftime`'s codes, three fields of its own, and templates.
  Value managed_notice(std::string text) const {
    const Call call{.templar = templar_};
    if (text.find('%') != std::string::npos && text.find("{%") == std::string::npos) {
      text = text_of(call.filter("strftime", {text, status().st_mtime}));
    }
    for (const auto& [field, variable] : {std::pair{"{file}", "{{ template_path }}"},
                                          {"{host}", "{{ template_host }}"},
                                          {"{uid}", "{{ template_uid }}"},
                                          {"{{{{", "{{"},
                                          {"}}}}", "}}"}}) {
      text = text_of(call.filter("replace", {text, field, variable}));
    }
    return Value::trusted(std::move(text));
  }

  const Templar& templar_;
  const fs::path& file_;
  const Dict& more_;
};

}  // namespace

Engine::Engine(Options options)
    : options_(std::move(options)), cache_(std::make_unique<Cache>(options_)) {}
Engine::~Engine() = default;

Value Templar::evaluate(const Value& value) const {
  return evaluate_each_string(*this, value, false);
}

Value Templar::evaluate_keeping_undefined(const Value& value) const {
  return evaluate_each_string(*this, value, true);
}

std::optional<Value> Templar::variable(std::string_view name) const {
  const std::optional<Value> stored = variables_.find(name);
  return stored ? evaluate(*stored) : stored;
}

Value Templar::evaluate_expression(const Value& expression) const {
  Context context(*this);
  return finish_at(expression.origin(),
                   evaluate_bare_expression(context, resolve(expression), false));
}

bool Templar::holds(const Value& condition) const {
  if (condition.is_bool()) return condition.as_bool();
  Context context(*this, Context::Use::condition);
  Value result = resolve(condition);
  if (result.is_none() || (result.is_string() && trim(result.as_string()).empty())) {
    context.cache().warn(condition.origin(), "an empty condition counts as true");
    return true;
  }
  if (result.is_string()) result = defined(evaluate_bare_expression(context, result, true));
  if (result.is_bool() || result.is_spelled_false())
    return context.is_true(result, condition.origin());
  context.cache().warn(condition.origin(),
                       fmt::format("this condition gives a value of type {}, not true or false; "
                                   "newer versions of Ansible refuse that",
                                   result.type_name()));
  return truth_of(result);
}

std::string Templar::render_file(const fs::path& file, const Syntax& syntax,
                                 const Dict& more_variables) const {
  engine_.look_outside(file);
  const Value result = evaluate_file(*this, file, syntax, more_variables);
  return result.is_none() || is_omit(result) ? "" : text_of(result);
}

Value evaluate_file(const Templar& templar, const fs::path& file, const Syntax& syntax,
                    const Dict& more_variables) {
  const FileVariables variables(templar, file, more_variables);
  Context context(Templar(templar.engine(), variables));
  const Template source = context.cache().file(file, syntax);
  if (source.program->verbatim) return *source.program->verbatim;
  return finish_at(source.origin, context.start(source).evaluate());
}

bool has_templates(const Value& value) {
  if (value.is_string())
    return value.is_trusted() && syntax::looks_like_template(value.as_string());
  if (value.is_list()) return std::ranges::any_of(value.as_list(), has_templates);
  if (!value.is_dict()) return value.is_object();
  return std::ranges::any_of(value.as_dict(),
                             [](const Dict::Entry& entry) { return has_templates(entry.second); });
}

Value lazy_dict(std::function<std::vector<std::string>()> keys,
                std::function<std::optional<Value>(std::string_view key)> find) {
  const auto mapping = std::make_shared<StoredMapping>();
  mapping->keys = std::move(keys);
  mapping->find = std::move(find);
  return {std::shared_ptr<data::Object>(mapping)};
}

std::shared_ptr<const Variables> variables_of_host(const Variables& variables,
                                                   std::string_view host) {
  const Value hostvars = variables.find("hostvars").value_or(Value());
  const auto* hosts = hostvars.object_of<StoredMapping>();
  const Value found = hosts ? hosts->find(host).value_or(Value()) : Value();
  const auto* stored = found.object_of<StoredVariables>();
  return stored ? stored->variables : nullptr;
}

Value variables_as_dict(Engine& engine, std::shared_ptr<const Variables> variables) {
  const auto host = std::make_shared<StoredVariables>();
  host->engine = &engine;
  host->variables = std::move(variables);
  return {std::shared_ptr<data::Object>(host)};
}

}  // namespace drover::jinja
