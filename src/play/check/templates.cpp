#include "play/check/templates.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "jinja/catalog.hpp"

namespace drover::play::check {
namespace {

using data::Value;
using jinja::PluginKind;

/// Null for what can hold no template.
const void* content_of(const Value& value) {
  if (value.is_list()) return &value.as_list();
  if (value.is_dict()) return &value.as_dict();
  return value.is_trusted() ? &value.as_string() : nullptr;
}

constexpr std::array plugin_nouns{"filter", "test", "lookup"};

std::string label_of(PluginKind kind, const std::string& name) {
  return fmt::format("{} {}", plugin_nouns.at(static_cast<std::size_t>(kind)), name);
}

std::vector<fs::path> files_under(const fs::path& folder, const playbook::Names& extensions) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    if (playbook::is_among(entry->path().extension().string(), extensions) &&
        entry->is_regular_file(unreadable)) {
      files.push_back(entry->path());
    }
  }
  return files;
}

/// Whether the plugin's source is there, though Ansible finds no such plugin.
bool seems_to_exist(bridge::Bridge& bridge, PluginKind kind, const std::string& name) {
  constexpr std::array kinds{bridge::Kind::filter, bridge::Kind::test, bridge::Kind::lookup};
  const auto position = static_cast<std::size_t>(kind);
  const playbook::Names parts = split(name, '.');
  if (parts.size() != 3) return bridge.own_plugins().may_have(kinds.at(position), name);
  const std::optional<fs::path> folder = bridge.collection_folder(parts[0] + "." + parts[1]);
  if (!folder) return false;
  return std::ranges::any_of(files_under(*folder / "plugins" / plugin_nouns.at(position), {".py"}),
                             [&](const fs::path& file) {
                               if (kind == PluginKind::lookup) return file.stem() == parts[2];
                               const std::string source = read_file(file);
                               return source.find("'" + parts[2] + "':") != std::string::npos ||
                                      source.find('"' + parts[2] + "\":") != std::string::npos;
                             });
}

}  // namespace

Uses TemplateCheck::look_at(const playbook::TaskSpec& task) {
  Uses uses;
  std::vector<const playbook::Scope*> scopes;
  for (const playbook::Scope* scope = task.scope.get(); scope; scope = scope->outer.get()) {
    scopes.insert(scopes.begin(), scope);
  }
  for (const playbook::Scope* scope : scopes) look_at_keywords(scope->keywords, uses);
  look_at_arguments(task, uses);
  if (task.loop) look_at_value(*task.loop, Severity::error, uses);
  if (!task.loop_lookup.empty()) {
    const auto place = [&] { return place_of_key(task, "with_" + task.loop_lookup); };
    look_at_plugin(PluginKind::lookup, task.loop_lookup, place, Severity::error, uses);
  }
  for (const auto& [key, value] : task.loop_control) {
    if (key == "break_when") {
      look_at_conditions(value, uses);
    } else {
      look_at_value(value, Severity::error, uses);
    }
  }
  Uses of_name;
  look_at_value(task.name, Severity::warning, of_name);  // A broken name fails no task.
  return uses;
}

void TemplateCheck::look_at_arguments(const playbook::TaskSpec& task, Uses& uses) {
  look_at_value(task.action_template, Severity::error, uses);
  look_at_value(task.argument_templates, Severity::error, uses);
  for (const auto& [key, value] : task.arguments) {
    // The first is evaluated only in part, and the second as the included tasks' keywords.
    if (task.action == "validate_argument_spec" && key == "argument_spec") continue;
    if (task.action.starts_with("include_") && key == "apply") continue;
    look_at_value(key, Severity::error, uses);
    if ((task.action == "assert" && key == "that") || (task.action == "debug" && key == "var")) {
      look_at_conditions(value, uses);
    } else {
      look_at_value(value, Severity::error, uses);
    }
  }
}

void TemplateCheck::look_at_keywords(const data::Dict& keywords, Uses& uses) {
  static const playbook::Names conditions{"changed_when", "failed_when", "until", "when"};
  for (const auto& [key, value] : keywords) {
    if (playbook::is_among(key.as_string(), conditions)) {
      look_at_conditions(value, uses);
    } else if (key != "listen") {
      look_at_value(value, Severity::error, uses);
    }
  }
}

void TemplateCheck::look_at_value(const Value& value, Severity severity, Uses& uses) {
  if (value.is_list()) {
    for (const Value& item : value.as_list()) look_at_value(item, severity, uses);
  } else if (value.is_dict()) {
    for (const auto& [key, item] : value.as_dict()) look_at_value(item, severity, uses);
  } else if (value.is_string() && jinja::has_templates(value)) {
    inspect([&] { return jinja::inspect_string(inquiry_.reading().engine, value); },
            value.origin().is_secret(), severity, uses);
  }
}

void TemplateCheck::look_at_conditions(const Value& conditions, Uses& uses) {
  for (const Value& condition : playbook::as_items(conditions)) {
    if (!condition.is_trusted() || trim(condition.as_string()).empty()) continue;
    inspect([&] { return jinja::inspect_condition(inquiry_.reading().engine, condition); },
            condition.origin().is_secret(), Severity::error, uses);
  }
}

void TemplateCheck::look_at_file(const fs::path& file, const jinja::Syntax& syntax,
                                 Severity severity, Uses& uses) {
  const fs::path tidy = playbook::tidy_path(file);
  files_seen_.insert(tidy);
  inspect([&] { return jinja::inspect_file(inquiry_.reading().engine, tidy, syntax); }, false,
          severity, uses);
}

void TemplateCheck::inspect(const std::function<jinja::Inspection()>& parse, bool is_secret,
                            Severity severity, Uses& uses) {
  jinja::Inspection inspection;
  try {
    inspection = parse();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::denied) return inquiry_.report_unreadable(error, false);
    // The parser's message quotes the text.
    const Error shown = is_secret ? Error(error.kind(), "a template in this vault cannot be parsed")
                                        .at(error.place().value_or(Place()))
                                  : error;
    const char* advice = severity == Severity::error
                             ? "correct it; text that is no template needs !unsafe or {% raw %}"
                             : "no task was seen to depend on it, but one that does will fail";
    return inquiry_.report(severity, shown, error.hint().empty() ? advice : "");
  }

  using Kind = jinja::Mention::Kind;
  static const std::map<Kind, PluginKind> plugin_kinds{{Kind::filter, PluginKind::filter},
                                                       {Kind::test, PluginKind::test},
                                                       {Kind::lookup, PluginKind::lookup}};
  for (const jinja::Mention& mention : inspection.mentions) {
    if (mention.kind == Kind::probed) probed_.insert(mention.name);
  }
  for (const jinja::Mention& mention : inspection.mentions) {
    const auto place = [&] { return inspection.place_of(mention.offset); };
    if (mention.kind == Kind::variable) {
      uses.variables.insert(mention.name);
    } else if (plugin_kinds.contains(mention.kind)) {
      look_at_plugin(plugin_kinds.at(mention.kind), mention.name, place, severity, uses);
    } else if (mention.kind != Kind::probed) {
      uses.files.push_back({.mention = mention, .place = place(), .syntax = inspection.syntax});
    }
  }
}

TemplateCheck::Plugin TemplateCheck::find_plugin(PluginKind kind, const std::string& name) const {
  Reading& reading = inquiry_.reading();
  try {
    const bool is_built_in = jinja::has_built_in(kind, name);
    if (reading.plugins.find(kind, name, is_built_in) != nullptr) return {};
    if (is_built_in) return {.is_python = false};
  } catch (const Error& error) {
    return {.fault = Error(error.kind(), "Ansible cannot load the {}: {}", label_of(kind, name),
                           error.message())
                         .with_hint("install what it imports, for the Python that Ansible uses")};
  }
  try {
    jinja::function_named(reading.engine, kind, name);
    return {};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_supported) return {.fault = error};
    if (seems_to_exist(reading.options.bridge, kind, name)) {
      return {.fault =
                  Error(error).with_hint("its source is there, but this Ansible cannot load it; "
                                         "install what it imports, or an Ansible that it suits")};
    }
    if (!error.hint().empty()) return {.fault = error, .is_unknown = true};
    return {.fault = Error(error).with_hint("correct the name, or add the plugin to the project"),
            .is_unknown = true};
  }
}

void TemplateCheck::look_at_plugin(PluginKind kind, const std::string& name,
                                   const std::function<Place()>& place, Severity severity,
                                   Uses& uses) {
  const std::tuple key{kind, name, inquiry_.reading().options.bridge.generation()};
  if (!plugins_.contains(key)) plugins_.emplace(key, find_plugin(kind, name));
  const Plugin& plugin = plugins_.at(key);
  if (plugin.is_python) uses.plugins.insert(label_of(kind, name));
  if (!plugin.fault || probed_.contains(name)) return;
  const Error error = Error(*plugin.fault).at(place());
  if (plugin.is_unknown) return inquiry_.report_unknown_plugin(severity, error);
  inquiry_.report(Severity::warning, error);
}

void TemplateCheck::follow_variables(const jinja::Variables& variables, Uses& uses) {
  for (const std::string& name : uses.variables) {
    names_read_.insert(name);
    const Value written = variables.find(name).value_or(Value());
    const void* content = content_of(written);
    if (content == nullptr) continue;
    // A definition is followed once, among the variables of the first task that reads it.
    const auto [entry, is_new] =
        plugins_of_variables_.try_emplace(content, written, std::set<std::string>());
    std::set<std::string>& plugins = entry->second.second;
    if (is_new) {
      Uses inner;
      look_at_value(written, Severity::error, inner);
      follow_variables(variables, inner);
      plugins = std::move(inner.plugins);
    }
    uses.plugins.insert(plugins.begin(), plugins.end());
  }
}

void TemplateCheck::add_variables(const Value& definitions) {
  if (definitions.is_dict()) definitions_.try_emplace(content_of(definitions), definitions);
}

void TemplateCheck::add_role(const playbook::Role& role) {
  for (const Value& file : role.defaults_files) add_variables(file);
  for (const Value& file : role.variables_files) add_variables(file);
  role_folders_.insert(role.folder);
}

void TemplateCheck::look_at_unused_files(const fs::path& role_folder) {
  Uses uses;
  for (const fs::path& file : files_under(role_folder / "templates", {".j2"})) {
    if (!files_seen_.contains(file)) look_at_file(file, {}, Severity::warning, uses);
  }
  for (const fs::path& file : files_under(role_folder / "vars", {".yml", ".yaml"})) {
    try {
      add_variables(inquiry_.reading().options.loader.load(file));
    } catch (const Error& error) {
      inquiry_.report_unreadable(error, false);
    }
  }
}

void TemplateCheck::finish() {
  for (const fs::path& folder : role_folders_) look_at_unused_files(folder);
  for (const auto& [content, definitions] : definitions_) {
    for (const auto& [name, value] : definitions.as_dict()) {
      if (plugins_of_variables_.contains(content_of(value))) continue;
      Uses uses;
      look_at_value(value, error_if(names_read_.contains(data::to_str(name))), uses);
    }
  }
}

}  // namespace drover::play::check
