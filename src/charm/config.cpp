#include "charm/config.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/yaml_scalars.hpp"
#include "charm/reading.hpp"
#include "wire/secrets.hpp"

namespace drover::charm {
namespace {

// Each of these gives null for a value that is not of its type.

Json as_int(const Json& value) {
  if (value.is_int64()) return value;
  if (!value.is_string()) return nullptr;
  return to_json(parse_integer(value.get_string()));
}

Json as_float(const Json& value) {
  double number = NAN;
  if (value.is_number()) {
    number = value.to_number<double>();
  } else if (const auto* text = value.if_string()) {
    if (std::from_chars(text->begin(), text->end(), number).ptr != text->end()) return nullptr;
  }
  return std::isfinite(number) ? Json(number) : Json();
}

Json as_boolean(const Json& value) {
  if (value.is_bool()) return value;
  if (!value.is_string()) return nullptr;
  return to_json(yaml::read_boolean(to_lower(value.get_string())));
}

Json as_string(const Json& value) {
  const auto* text = value.if_string();
  return text != nullptr && valid_utf8(*text) == std::string_view(*text) ? value : Json();
}

Json as_secret(const Json& value) {
  return value.is_string() && value.get_string().starts_with("secret:") ? as_string(value) : Json();
}

bool is_secret_reference(const Json& value) {
  return value.is_string() && wire::secret_reference_in(value.get_string());
}

/// Whether it will come back from the store as it is.
bool is_storable(const Json& value) {
  if (const auto* items = value.if_array()) return std::ranges::all_of(*items, is_storable);
  if (const auto* entries = value.if_object()) {
    return std::ranges::all_of(*entries,
                               [](const auto& entry) { return is_storable(entry.value()); });
  }
  if (value.is_string()) return !as_string(value).is_null();
  return !value.is_double() || std::isfinite(value.get_double());
}

/// `drover config` shows JSON, and YAML would take its "5E-1" for text.
Json read_json_or_yaml(std::string_view text) {
  try {
    return parse_json(text);
  } catch (const Error&) {
    return yaml::parse(text, "").to_json();
  }
}

Json as_structure(const Json& value) {
  try {
    Json read = value.is_string() ? read_json_or_yaml(value.get_string()) : value;
    return read.is_structured() && is_storable(read) ? read : Json();
  } catch (const Error&) {
    return nullptr;
  }
}

Json as_list(const Json& value) {
  if (is_secret_reference(value)) return as_string(value);
  Json list = as_structure(value);
  return list.is_array() ? list : Json();
}

Json as_map(const Json& value) {
  if (is_secret_reference(value)) return as_string(value);
  Json map = as_structure(value);
  return map.is_object() ? map : Json();
}

/// Only text that could hardly be meant as text becomes something else: not "no", "0755" or "1.10".
Json as_any(const Json& value) {
  if (!value.is_string()) return is_storable(value) ? value : Json();
  const std::string_view text = value.get_string();
  if (text == "true" || text == "false") return text == "true";
  const std::optional<long long> number = parse_integer(text);
  if (number && std::to_string(*number) == text) return *number;
  const bool is_flow = text.starts_with('[') || text.starts_with('{');
  Json structure = is_flow ? as_structure(value) : Json();
  return structure.is_null() ? as_string(value) : structure;
}

struct OptionType {
  const char* description;
  Json (*convert)(const Json&);
  bool is_for_roles = false;
};

const std::map<std::string, OptionType>& option_types() {
  static const std::map<std::string, OptionType> types{
      {"string", {"text in UTF-8", as_string}},
      {"int", {"a whole number", as_int}},
      {"float", {"a number", as_float}},
      {"boolean", {"true or false", as_boolean}},
      {"secret", {"a secret's URI (secret:...)", as_secret}},
      {"list", {"a list, such as [a, b]", as_list, true}},
      {"map", {"a map, such as {a: 1}", as_map, true}},
      {"any", {"a value that JSON can hold", as_any, true}}};
  return types;
}

std::string show_value(const Json& value) {
  if (value.is_structured()) return value.is_array() ? "a list" : "a map";
  if (value.is_double()) return fmt::format("{:#}", value.get_double());
  return valid_utf8(dump_json(value));
}

const Option& find_option(const Options& options, const std::string& name) {
  if (const auto found = options.find(name); found != options.end()) return found->second;
  Error error(ErrorKind::invalid, "unknown option '{}'", name);
  if (options.empty()) throw std::move(error).with_hint("this charm has no options");
  throw std::move(error).with_nearest(name, keys_of(options));
}

/// A list's choices are those of its items.
void check_choice(const std::string& name, const Option& option, const Json& value) {
  if (option.choices.empty() || value.is_null() || is_secret_reference(value)) return;
  const bool has_items = option.type == "list";
  for (const Json& item : has_items ? value.get_array() : JsonArray(1, value)) {
    if (std::ranges::count(option.choices, item) > 0 || is_secret_reference(item)) continue;
    std::vector<std::string> choices;
    std::ranges::transform(option.choices, std::back_inserter(choices), dump_json);
    throw Error(ErrorKind::invalid, "option '{}' takes {} of {}, not {}", name,
                has_items ? "any" : "one", join(choices, ", "), show_value(item));
  }
}

std::vector<std::string> type_names(bool is_role) {
  std::vector<std::string> names;
  for (const auto& [name, type] : option_types()) {
    if (is_role || !type.is_for_roles) names.push_back(name);
  }
  return names;
}

Option read_option(const std::string& name, const yaml::Node& node, bool is_role) {
  refuse_misspelled_keys(node, fmt::format("option '{}'", name),
                         {"type", "default", "description"});
  Option option{.type = "string"};
  if (const yaml::Node* type = node.find("type")) {
    option.type = type->text("an option's type");
    const std::vector<std::string> known = type_names(is_role);
    if (std::ranges::count(known, option.type) == 0) {
      throw Error(ErrorKind::invalid, "option '{}' has the unknown type '{}'", name, option.type)
          .with_nearest(option.type, known)
          .at(type->place());
    }
  }
  if (const yaml::Node* text = node.find("description"); text != nullptr && !text->is_null()) {
    option.description = text->text("an option's description");
  }
  if (const yaml::Node* choices = node.find("choices"); choices != nullptr && is_role) {
    for (const yaml::Node& choice : choices->items("'choices'"))
      option.choices.push_back(choice.to_json());
  }
  return option;
}

}  // namespace

Json checked_value(const Options& options, const std::string& name, const Json& value) {
  const Option& option = find_option(options, name);
  const OptionType& type = option_types().at(option.type);
  Json typed = type.convert(value);
  if (typed.is_null() && !value.is_null()) {
    throw Error(ErrorKind::invalid, "option '{}' takes {}, not {}", name, type.description,
                show_value(value));
  }
  check_choice(name, option, typed);
  return typed;
}

JsonObject with_defaults(const Options& options, const JsonObject& values) {
  JsonObject all;
  for (const auto& [name, option] : options) {
    const Json* set = values.if_contains(name);
    const Json& value = set != nullptr && !set->is_null() ? *set : option.default_value;
    if (!value.is_null()) all[name] = value;
  }
  return all;
}

Json read_value(const Options& options, const yaml::Node& name, const yaml::Node& value) {
  const std::string& key = name.text("an option's name");
  const bool is_text = checked_at(name, [&] { return find_option(options, key).type == "string"; });
  const Json given = is_text && value.is_scalar() ? Json(value.text(key)) : value.to_json();
  return checked_at(value, [&] { return checked_value(options, key, given); });
}

Options read_options(const yaml::Node& config, bool is_role) {
  refuse_misspelled_keys(config, "config.yaml", {"options"});
  const yaml::Node* declared = config.find("options");
  if (declared == nullptr) {
    if (config.entries("config.yaml").empty()) return {};
    throw Error(ErrorKind::invalid, "config.yaml has no 'options'")
        .with_hint("put the options under 'options:', indented")
        .at(config.place());
  }

  Options options;
  for (const auto& [key, node] : declared->entries("'options'")) {
    const std::string& name = key.text("an option's name");
    if (name.empty() || name.find('=') != name.npos) {
      throw Error(ErrorKind::invalid, "'{}' is not a valid option name", name)
          .with_hint("it must be usable in `drover config APP NAME=VALUE`")
          .at(key.place());
    }
    Option& option = options[name] = read_option(name, node, is_role);
    if (const yaml::Node* value = node.find("default")) {
      // A role's is only shown, and may be a template of any type's value.
      option.default_value = is_role ? value->to_json() : read_value(options, key, *value);
    }
  }
  return options;
}

}  // namespace drover::charm
