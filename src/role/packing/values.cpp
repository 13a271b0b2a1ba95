#include "role/packing/values.hpp"

#include "base/text.hpp"
#include "charm/reading.hpp"
#include "data/formats.hpp"
#include "data/regex.hpp"

namespace drover::role::packing {

data::Value ValueReader::value_of(const yaml::Node& node, bool is_trusted) {
  data::Value value = content_of(node, is_trusted && node.tag() != yaml::Tag::unsafe);
  value.set_origin(origin_of(node));
  return value;
}

data::Value ValueReader::text_of(const yaml::Node& node) {
  data::Value text = node.text("a name");
  text.set_origin(origin_of(node));
  return text;
}

data::Value ValueReader::content_of(const yaml::Node& node, bool is_trusted) {
  if (node.tag() == yaml::Tag::vault) {
    return {std::make_shared<data::EncryptedText>(node.text("a vault"), vault_, origin_of(node),
                                                  is_trusted)};
  }
  if (node.is_list()) {
    data::List items;
    for (const yaml::Node& item : node.items("a list")) items.push_back(value_of(item, is_trusted));
    return items;
  }
  if (node.is_map()) {
    data::Dict entries;
    for (const auto& [key, value] : node.entries("a map")) {
      charm::refuse_vaults(key);
      entries.set(value_of(key, is_trusted), value_of(value, is_trusted));
    }
    return entries;
  }
  const Json scalar = node.to_json();
  if (scalar.is_bool()) return scalar.get_bool();
  if (scalar.is_int64()) return scalar.get_int64();
  if (scalar.is_double()) return scalar.get_double();
  if (scalar.is_null()) return {};
  const std::string& text = node.text("a value");
  return is_trusted ? data::Value::trusted(text) : data::Value(text);
}

data::Origin ValueReader::origin_of(const yaml::Node& node) {
  const yaml::Source& read = node.source();
  auto& source = sources_[&read];
  if (!source)
    source =
        std::make_shared<const data::Origin::Source>(data::Origin::Source{read.file, read.text});
  return {source, node.line(), node.column()};
}

void for_each_leaf(const data::Value& value, const std::function<void(const data::Value&)>& visit) {
  if (value.is_list()) {
    for (const data::Value& item : value.as_list()) for_each_leaf(item, visit);
  } else if (value.is_dict()) {
    for (const auto& [key, item] : value.as_dict()) for_each_leaf(item, visit);
  } else {
    visit(value);
  }
}

bool has_vault_value(const data::Value& value) {
  bool has_one = false;
  for_each_leaf(value, [&](const data::Value& leaf) {
    has_one = has_one || leaf.object_of<data::EncryptedText>() != nullptr;
  });
  return has_one;
}

Json json_of(const data::Value& value) {
  if (has_vault_value(value)) return nullptr;
  try {
    return parse_json(data::write_json(value, {.ascii_only = false}));
  } catch (const Error&) {
    return nullptr;
  }
}

bool is_plain_group_name(const std::string& name) {
  static const data::Regex word("[A-Za-z_][A-Za-z0-9_-]*");
  return word.full_match(name) && name != "all" && name != "ungrouped" && name != "localhost";
}

}  // namespace drover::role::packing
