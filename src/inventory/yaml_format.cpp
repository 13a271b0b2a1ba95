#include "data/python.hpp"
#include "inventory/formats.hpp"

namespace drover::inventory {
namespace {

/// A lone name may stand for a mapping with that one key.
data::Dict section_of(const data::Value& value, const std::string& what) {
  return value.is_string() ? data::Dict{{value, nullptr}} : mapping_of(value, what);
}

void read_yaml_hosts(Reading& reading, Id group, const data::Value& hosts) {
  for (const auto& [pattern, variables] : section_of(hosts, "hosts")) {
    if (!pattern.is_string()) {
      throw Error(ErrorKind::invalid, "Host pattern {} must be a string", data::to_str(pattern))
          .with_hint("put it in quotes")
          .at(hosts.origin().place());
    }
    try {
      reading.add_hosts(group, pattern.as_string(), mapping_of(variables, "a host's variables"));
    } catch (Error& error) {
      throw std::move(error).at(pattern.origin().place());
    }
  }
}

Id read_yaml_group(Reading& reading, const data::Value& name, const data::Value& content) {
  const std::string text = data::to_str(name);
  const Id group = reading.add_group(text);
  for (const auto& [key, value] : mapping_of(content, fmt::format("the group '{}'", text))) {
    if (key == "hosts") {
      read_yaml_hosts(reading, group, value);
    } else if (key == "vars") {
      for (const auto& [variable, item] : section_of(value, "vars")) {
        reading.graph.set_group_variable(group, variable, item);
      }
    } else if (key == "children") {
      for (const auto& [child, inner] : section_of(value, "children")) {
        reading.graph.add_child(group, read_yaml_group(reading, child, inner));
      }
    } else {
      const Place place = key.origin().place();
      reading.warn(
          fmt::format("{}:{}: skipping '{}' in the group '{}', which can only have hosts, "
                      "vars and children",
                      place.file, place.line, data::to_str(key), text));
    }
  }
  return group;
}

}  // namespace

void read_yaml_inventory(Reading& reading, const data::Value& document) {
  for (const auto& [name, content] : mapping_of(document, "a YAML inventory")) {
    if (content.is_dict() || content.is_none()) {
      read_yaml_group(reading, name, content);
    } else {
      const Place place = name.origin().place();
      reading.warn(fmt::format("{}:{}: skipping '{}', since a group must be a mapping", place.file,
                               place.line, data::to_str(name)));
    }
  }
}

}  // namespace drover::inventory
