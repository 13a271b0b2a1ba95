#include "role/packing/options.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "role/packing/foresight.hpp"
#include "role/packing/values.hpp"

namespace drover::role::packing {
namespace {

using data::Value;

std::string type_of_default(const Value& value) {
  if (value.is_bool()) return "boolean";
  if (value.is_int()) return "int";
  if (value.is_real()) return "float";
  if (value.is_list()) return "list";
  if (value.is_dict()) return "map";
  return value.is_none() || (value.is_string() && jinja::has_templates(value)) ? "any" : "string";
}

std::string type_of_spec(const Value& type) {
  static const std::map<std::string, std::string> types{
      {"str", "string"},   {"path", "string"}, {"int", "int"}, {"float", "float"},
      {"bool", "boolean"}, {"list", "list"},   {"dict", "map"}};
  const auto known = types.find(type.is_none() ? "str" : data::to_str(type));
  return known == types.end() ? "any" : known->second;
}

bool is_in_encrypted_file(const Value& value) {
  return value.origin().is_secret();
}

bool can_name_option(const Value& key) {
  return key.is_string() && !key.as_string().empty() &&
         key.as_string().find('=') == std::string::npos && !is_set_by_drover(key.as_string());
}

/// The `options` of its main entry point.
data::Dict specs_of(const playbook::Role& role) {
  const Value* main = role.argument_specs.find("main");
  const Value* options = main != nullptr ? main->find("options") : nullptr;
  return options != nullptr && options->is_dict() ? options->as_dict() : data::Dict();
}

/// In the option's type. None if one of them is a template, or is not of that type.
std::vector<Json> choices_of(const Value& written, const std::string& type) {
  if (!written.is_list() || jinja::has_templates(written)) return {};
  const charm::Options one{{"", {.type = type == "list" ? "any" : type}}};
  std::vector<Json> choices;
  try {
    for (const Value& choice : written.as_list()) {
      const Json json = json_of(type == "string" ? Value(data::to_str(choice)) : choice);
      choices.push_back(type == "list" ? json : charm::checked_value(one, "", json));
    }
  } catch (const Error&) {
    return {};
  }
  return choices;
}

/// Takes definitions in rising precedence.
class OptionTable {
 public:
  charm::Options options;

  /// What is `fixed` outranks any option, so setting it would change nothing.
  void add_role(const playbook::Role& role, const std::set<std::string>& fixed) {
    for (const auto& [key, spec] : specs_of(role)) {
      if (can_name_option(key) && spec.is_dict() && !fixed.contains(key.as_string()))
        add_spec(key, spec.as_dict());
    }
    // Only each file's own keys tell whether it was encrypted.
    for (const Value& file :
         role.defaults_files.empty() ? data::List{role.defaults} : role.defaults_files) {
      for (const auto& [key, value] : file.as_dict()) {
        if (!fixed.contains(data::to_str(key))) define(key, value);
      }
    }
  }

  void add_all(const data::Dict& variables) {
    for (const auto& [key, value] : variables) define(key, value);
  }

  /// These make no options, but the default that is shown should be the one that counts.
  void overrule(const data::List& layers) {
    for (const Value& layer : layers) {
      for (const auto& [key, value] : layer.as_dict()) {
        if (options.contains(data::to_str(key))) define(key, value);
      }
    }
  }

 private:
  void define(const Value& key, const Value& value) {
    if (!can_name_option(key)) return;
    charm::Option& option = options[key.as_string()];
    if (!specified_.contains(key.as_string())) option.type = type_of_default(value);
    const bool is_secret = is_in_encrypted_file(key) || is_in_encrypted_file(value);
    option.default_value = is_secret ? Json() : json_of(value);
    if (!specified_.contains(key.as_string())) {
      option.description = is_secret || has_vault_value(value) ? "Its default is in a vault." : "";
    }
  }

  void add_spec(const Value& key, const data::Dict& spec) {
    charm::Option& option = options[key.as_string()];
    specified_.insert(key.as_string());
    option.type = type_of_spec(spec.get("type"));
    if (is_in_encrypted_file(key)) return;
    std::vector<std::string> lines;
    for (const Value& line : playbook::as_items(spec.get("description"))) {
      if (line.is_string()) lines.push_back(valid_utf8(trim(line.as_string())));
    }
    option.description = join(lines, "\n");
    option.choices = choices_of(spec.get("choices"), option.type);
    if (spec.contains("default")) define(key, spec.get("default"));
  }

  std::set<std::string> specified_;
};

void add_keys(const Value& dict, std::set<std::string>& names) {
  if (!dict.is_dict()) return;
  for (const auto& [key, value] : dict.as_dict()) names.insert(data::to_str(key));
}

void add_use(const playbook::RoleUse& use, OptionTable& table) {
  std::set<std::string> parameters;
  add_keys(use.parameters, parameters);
  std::set<std::string> of_dependencies = parameters;
  std::vector<SharedRole> askers = use.dependencies;
  askers.push_back(use.role);
  for (const SharedRole& role : askers) {
    for (const Value& entry : role->dependencies) add_keys(entry, of_dependencies);
  }
  for (const SharedRole& dependency : use.dependencies)
    table.add_role(*dependency, of_dependencies);
  table.add_role(*use.role, parameters);
}

/// A role that another includes gets its arguments as the run goes.
bool starts_with_the_play(const playbook::RoleUse& use) {
  return !use.parent || (use.is_dependency && starts_with_the_play(*use.parent));
}

void add_needed(const Sighting& sighting, RoleOptions& all) {
  for (const play::SurveyedTask& task : sighting.survey.tasks) {
    const playbook::TaskSpec& spec = *task.spec;
    if (spec.action != "validate_argument_spec" || task.is_conditional || !spec.role ||
        !starts_with_the_play(*spec.role))
      continue;
    const play::SharedVariables variables = sighting.viewpoint.variables_for(task);
    for (const auto& [key, option] : specs_of(*spec.role->role)) {
      const std::string name = data::to_str(key);
      const Value* required = option.find("required");
      if (required == nullptr || data::to_flag(*required) != true) continue;
      if (!all.options.contains(name) || comes_with_a_run(name)) continue;
      if (variables->find(name).value_or(Value()).is_none()) all.needed.insert(name);
    }
  }
}

}  // namespace

RoleOptions options_of(Study& study) {
  OptionTable table;
  for (const bool is_imported_by_role : {true, false}) {
    for (const playbook::Play& play : study.plays()) {
      for (const auto& use : play.roles) {
        if ((use->parent != nullptr) == is_imported_by_role) add_use(*use, table);
      }
    }
  }
  table.overrule(study.group_variables());
  for (const Sighting& sighting : study.sightings()) {
    if (!sighting.is_main) continue;
    const playbook::Play& play = sighting.viewpoint.play();
    table.add_all(play::default_answers(play));
    table.add_all(play.variables.as_dict());
    table.overrule(sighting.viewpoint.play_files());
    for (const auto& use : play.roles) table.overrule(use->role->variables_files);
  }
  table.add_all(study.definition().variables);

  RoleOptions all{.options = std::move(table.options)};
  for (const Sighting& sighting : study.sightings()) {
    if (sighting.is_main) add_needed(sighting, all);
  }
  return all;
}

}  // namespace drover::role::packing
