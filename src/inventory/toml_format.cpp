// A TOML inventory has the shape of a YAML one, but for its lists of children.

#define TOML_MAX_NESTED_VALUES 32
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "data/date.hpp"
#include "data/regex.hpp"
#include "inventory/formats.hpp"

namespace drover::inventory {
namespace {

using TomlSource = std::shared_ptr<const data::Origin::Source>;

data::Origin origin_in_toml(const TomlSource& source, const toml::source_region& region) {
  return {source, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

data::Value value_of_toml(const toml::node& node, const TomlSource& source);

/// toml++ sorts a table's keys, but hosts keep the order in which they were written.
data::Dict dict_of_toml(const toml::table& table, const TomlSource& source) {
  std::vector<const toml::key*> keys;
  for (const auto& entry : table) keys.push_back(&entry.first);
  std::ranges::sort(keys, [](const toml::key* left, const toml::key* right) {
    return left->source().begin < right->source().begin;
  });
  data::Dict entries;
  for (const toml::key* key : keys) {
    entries.set(
        data::Value::trusted(std::string(key->str()), origin_in_toml(source, key->source())),
        value_of_toml(table.at(key->str()), source));
  }
  return entries;
}

data::Value moment_of_toml(const toml::node& node) {
  std::ostringstream text;
  if (node.is_date()) text << node.as_date()->get();
  if (node.is_time()) text << node.as_time()->get();
  if (node.is_date_time()) text << node.as_date_time()->get();
  std::string iso = data::iso_timestamp(text.str());
  if (iso.empty()) return text.str();
  return {std::make_shared<data::Date>(std::move(iso))};
}

data::Value value_of_toml(const toml::node& node, const TomlSource& source) {
  if (node.is_boolean()) return node.as_boolean()->get();
  if (node.is_integer()) return node.as_integer()->get();
  if (node.is_floating_point()) return node.as_floating_point()->get();
  data::Value value;
  if (node.is_string()) {
    value = data::Value::trusted(node.as_string()->get());
  } else if (node.is_table()) {
    value = dict_of_toml(*node.as_table(), source);
  } else if (node.is_array()) {
    value = data::List();
    for (const toml::node& item : *node.as_array())
      value.as_list().push_back(value_of_toml(item, source));
  } else {
    value = moment_of_toml(node);
  }
  value.set_origin(origin_in_toml(source, node.source()));
  return value;
}

/// toml++ limits the nesting of brackets, but not that of dotted keys, and walks both recursively.
void check_toml_keys(std::string_view text, const fs::path& file) {
  const data::Regex long_key(
      R"((?:^|[{,\[])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){64})",
      {.multiline = true, .bytes = true});
  if (!long_key.search(without_bom(text))) return;
  throw Error(ErrorKind::limit, "a TOML key of more than 64 parts").at({.file = file});
}

}  // namespace

void read_toml_inventory(Reading& reading, const fs::path& file, std::string_view text,
                         bool is_secret) {
  const auto source = std::make_shared<const data::Origin::Source>(
      data::Origin::Source{file, std::string(is_secret ? "" : without_bom(text))});
  check_toml_keys(text, file);
  data::Value document;
  try {
    document = value_of_toml(toml::parse(text), source);
  } catch (const toml::parse_error& error) {
    throw Error(ErrorKind::invalid, "malformed TOML: {}",
                is_secret ? "(hidden)" : error.description())
        .at(origin_in_toml(source, error.source()).place());
  }
  for (const auto& group : document.as_dict()) {
    const data::Value* children = group.second.find("children");
    if (children == nullptr || !children->is_list()) continue;
    data::Dict by_name;
    for (const data::Value& child : children->as_list()) by_name.set(child, nullptr);
    group.second.as_dict().set("children", std::move(by_name));
  }
  read_yaml_inventory(reading, document);
}

}  // namespace drover::inventory
