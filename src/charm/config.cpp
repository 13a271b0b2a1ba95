#include "charm/config.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/yaml_scalars.hpp"
#include "charm/reading.hpp"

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

struct OptionType {
  const char* description;
  Json (*convert)(const Json&);
};

const std::map<std::string, OptionType>& option_types() {
  static const std::map<std::string, OptionType> types{
      {"string", {"text in UTF-8", as_string}},
      {"int", {"a whole number", as_int}},
      {"float", {"a number", as_float}},
      {"boolean", {"true or false", as_boolean}},
      {"secret", {"a secret's URI (secret:...)", as_secret}}};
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

Option read_option(const std::string& name, const yaml::Node& node) {
  refuse_misspelled_keys(node, fmt::format("option '{}'", name),
                         {"type", "default", "description"});
  Option option{.type = "string"};
  if (const yaml::Node* type = node.find("type")) {
    option.type = type->text("an option's type");
    if (!option_types().contains(option.type)) {
      throw Error(ErrorKind::invalid, "option '{}' has the unknown type '{}'", name, option.type)
          .with_nearest(option.type, keys_of(option_types()))
          .at(type->place());
    }
  }
  if (const yaml::Node* text = node.find("description"); text != nullptr && !text->is_null()) {
    option.description = text->text("an option's description");
  }
  return option;
}

}  // namespace

Json checked_value(const Options& options, const std::string& name, const Json& value) {
  const OptionType& type = option_types().at(find_option(options, name).type);
  Json typed = type.convert(value);
  if (typed.is_null() && !value.is_null()) {
    throw Error(ErrorKind::invalid, "option '{}' takes {}, not {}", name, type.description,
                show_value(value));
  }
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

void refuse_misspelled_keys(const yaml::Node& map, const std::string& what,
                            const std::vector<std::string>& known) {
  for (const yaml::Entry& entry : map.entries(what)) {
    const std::string& key = entry.key.text("a key");
    const auto nearest = closest_match(key, known);
    if (!nearest || map.find(*nearest) != nullptr) continue;
    throw Error(ErrorKind::invalid, "unknown key '{}' in {}", key, what)
        .with_nearest(key, known)
        .at(entry.key.place());
  }
}

Json read_value(const Options& options, const yaml::Node& name, const yaml::Node& value) {
  const std::string& key = name.text("an option's name");
  const bool is_text = checked_at(name, [&] { return find_option(options, key).type == "string"; });
  const Json given = is_text && value.is_scalar() ? Json(value.text(key)) : value.to_json();
  return checked_at(value, [&] { return checked_value(options, key, given); });
}

Options read_options(const yaml::Node& config) {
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
    Option& option = options[name] = read_option(name, node);
    if (const yaml::Node* value = node.find("default")) {
      option.default_value = read_value(options, key, *value);
    }
  }
  return options;
}

}  // namespace drover::charm
