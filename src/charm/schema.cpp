#include "charm/schema.hpp"

#include <algorithm>
#include <boost/regex.hpp>
#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::charm {
namespace {

const JsonObject& object_under(const JsonObject& schema, std::string_view key) {
  static const JsonObject none;
  const Json* found = schema.if_contains(key);
  return found != nullptr && found->is_object() ? found->get_object() : none;
}

/// One value counts as a list of one.
JsonArray list_under(const JsonObject& schema, std::string_view key) {
  const Json* found = schema.if_contains(key);
  if (found == nullptr) return {};
  return found->is_array() ? found->get_array() : JsonArray(1, *found);
}

bool has_type(const Json& value, const Json& type) {
  if (type == "string") return value.is_string();
  if (type == "boolean") return value.is_bool();
  if (type == "number") return value.is_number();
  if (type == "array") return value.is_array();
  if (type == "object") return value.is_object();
  if (type == "integer") return value.is_number() && std::fmod(value.to_number<double>(), 1) == 0;
  return type == "null" && value.is_null();
}

class SchemaCheck {
 public:
  SchemaCheck(const JsonObject& schema, const Json& value, std::string path)
      : schema_(schema), value_(value), path_(std::move(path)) {}

  void run() const {
    for (const char* key : {"$ref", "dependencies", "patternProperties"}) {
      if (!schema_.contains(key)) continue;
      throw Error(ErrorKind::not_supported, "the action's schema has '{}', which is not supported",
                  key);
    }
    check_type_and_choice();
    check_alternatives();
    if (value_.is_number()) check_number(value_.to_number<double>());
    if (value_.is_string()) check_text(std::string(value_.get_string()));
    if (value_.is_array()) check_list(value_.get_array());
    if (value_.is_object()) check_object(value_.get_object());
  }

 private:
  Error fault(const std::string& demand) const {
    return {ErrorKind::invalid, "{} must {}",
            path_.empty() ? "the parameters" : "the parameter '" + path_ + "'", demand};
  }

  std::string path_to(std::string_view key) const {
    return fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key);
  }

  std::optional<double> bound(std::string_view key) const {
    const Json* found = schema_.if_contains(key);
    return found && found->is_number() ? std::optional(found->to_number<double>()) : std::nullopt;
  }

  bool says(std::string_view key, bool flag) const {
    return schema_.contains(key) && schema_.at(key) == flag;
  }

  void check_type_and_choice() const {
    const JsonArray types = list_under(schema_, "type");
    if (!types.empty() && std::ranges::none_of(types, std::bind_front(has_type, value_))) {
      Error error = fault("have the type " + dump_json(schema_.at("type")));
      if (schema_.at("type") != "string") throw std::move(error);
      throw std::move(error).with_hint("--string-args takes every value as text");
    }
    const JsonArray choices = list_under(schema_, "enum");
    if (!choices.empty() && std::ranges::count(choices, value_) == 0) {
      throw fault("be one of " + dump_json(choices));
    }
  }

  bool fits(const Json& other) const {
    try {
      if (other.is_object()) check_against_schema(other.get_object(), value_, path_);
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::invalid) throw;
      return false;
    }
  }

  void check_alternatives() const {
    for (const std::string key : {"allOf", "anyOf", "oneOf", "not"}) {
      if (!schema_.contains(key)) continue;
      const JsonArray others = list_under(schema_, key);
      const auto count =
          std::ranges::count_if(others, [&](const Json& other) { return fits(other); });
      const std::map<std::string, bool> holds{{"allOf", count == std::ssize(others)},
                                              {"anyOf", count > 0},
                                              {"oneOf", count == 1},
                                              {"not", count == 0}};
      if (!holds.at(key)) throw fault(fmt::format("fit {} {}", key, dump_json(schema_.at(key))));
    }
  }

  void check_number(double number) const {
    const auto least = bound("minimum");
    const auto most = bound("maximum");
    if (least && number < *least) throw fault(fmt::format("be at least {}", *least));
    if (most && number > *most) throw fault(fmt::format("be at most {}", *most));
    // Draft 4 has these two as flags, and later drafts as numbers.
    const auto above = says("exclusiveMinimum", true) ? least : bound("exclusiveMinimum");
    const auto below = says("exclusiveMaximum", true) ? most : bound("exclusiveMaximum");
    if (above && number <= *above) throw fault(fmt::format("be more than {}", *above));
    if (below && number >= *below) throw fault(fmt::format("be less than {}", *below));
    const auto step = bound("multipleOf");
    if (step && std::abs(std::remainder(number, *step)) > *step * 1e-9) {
      throw fault(fmt::format("be a multiple of {}", *step));
    }
  }

  void check_count(std::size_t count, const std::string& ending, const char* things) const {
    const auto least = bound("min" + ending);
    const auto most = bound("max" + ending);
    const auto number = static_cast<double>(count);
    if (least && number < *least) throw fault(fmt::format("have at least {} {}", *least, things));
    if (most && number > *most) throw fault(fmt::format("have at most {} {}", *most, things));
  }

  void check_text(const std::string& text) const {
    const auto starts_letter = [](char byte) { return (byte & 0xC0) != 0x80; };
    check_count(std::ranges::count_if(text, starts_letter), "Length", "characters");
    const Json* pattern = schema_.if_contains("pattern");
    if (pattern == nullptr || !pattern->is_string()) return;
    const boost::regex regex(std::string(pattern->get_string()),
                             boost::regex::perl | boost::regex::no_mod_m | boost::regex::no_mod_s |
                                 boost::regex::no_except);
    if (regex.status() != 0) {
      throw Error(ErrorKind::not_supported,
                  "the action's schema has the pattern {}, which drover cannot read",
                  dump_json(*pattern));
    }
    if (!boost::regex_search(text, regex)) throw fault("match " + dump_json(*pattern));
  }

  void check_list(const JsonArray& items) const {
    check_count(items.size(), "Items", "items");
    std::set<std::string> seen;
    for (std::size_t index = 0; index < items.size(); ++index) {
      check_against_schema(object_under(schema_, "items"), items[index],
                           path_to(std::to_string(index)));
      if (says("uniqueItems", true) && !seen.insert(dump_json(items[index])).second) {
        throw fault("have no item twice");
      }
    }
  }

  void check_object(const JsonObject& entries) const {
    check_count(entries.size(), "Properties", "entries");
    const JsonObject& known = object_under(schema_, "properties");
    for (const auto& entry : entries) {
      const std::string key(entry.key());
      if (!known.contains(key) && says("additionalProperties", false)) {
        std::vector<std::string> names;
        for (const auto& property : known) names.emplace_back(property.key());
        throw Error(ErrorKind::invalid, "there is no parameter '{}'", path_to(key))
            .with_nearest(key, names);
      }
      check_against_schema(known.contains(key) ? object_under(known, key)
                                               : object_under(schema_, "additionalProperties"),
                           entry.value(), path_to(key));
    }
    for (const Json& name : list_under(schema_, "required")) {
      if (!name.is_string() || entries.contains(name.get_string())) continue;
      throw Error(ErrorKind::invalid, "the parameter '{}' is required", path_to(name.get_string()));
    }
  }

  const JsonObject& schema_;
  const Json& value_;
  std::string path_;
};

}  // namespace

void add_schema_defaults(const JsonObject& schema, Json& value) {
  if (!value.is_object()) return;
  JsonObject& entries = value.get_object();
  const JsonObject& known = object_under(schema, "properties");
  for (const auto& property : known) {
    const JsonObject& own = object_under(known, property.key());
    const Json* fallback = own.if_contains("default");
    if (fallback != nullptr && !fallback->is_null()) entries.emplace(property.key(), *fallback);
    if (Json* given = entries.if_contains(property.key())) add_schema_defaults(own, *given);
  }
}

void check_against_schema(const JsonObject& schema, const Json& value, const std::string& path) {
  SchemaCheck(schema, value, path).run();
}

}  // namespace drover::charm
