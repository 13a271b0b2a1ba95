#include "play/bridge/encoding.hpp"

#include <algorithm>

#include "data/date.hpp"
#include "data/scanning.hpp"
#include "jinja/objects.hpp"

namespace drover::play::bridge {

using data::Dict;
using data::List;
using data::Value;

namespace {

constexpr std::string_view tag_key("\0", 1);

Value tagged(std::string_view tag, Value value) {
  return Dict{{tag_key, tag}, {"value", std::move(value)}};
}

/// Before 2.19, Ansible evaluates whatever is not marked as text. A first line can choose other
/// delimiters than braces.
bool may_be_template(const std::string& text) {
  return text.find_first_of("{}") != std::string::npos || text.starts_with("#jinja2:");
}

class ValueEncoder {
 public:
  explicit ValueEncoder(Trust trust) : trust_(trust) {}

  Value encode(const Value& value, int depth) const {
    data::check_depth(depth);
    if (value.is_string()) return encode_string(value);
    if (value.is_dict()) return encode_dict(value.as_dict(), depth + 1);
    if (value.is_object()) return encode_object(value, depth + 1);
    if (!value.is_list()) return value;
    List items;
    for (const Value& item : value.as_list()) items.push_back(encode(item, depth + 1));
    return value.is_tuple() ? tagged("tuple", std::move(items)) : Value(std::move(items));
  }

 private:
  Value encode_string(const Value& text) const {
    const bool is_marked = may_be_template(text.as_string());
    if (text.is_trusted() && (is_marked || trust_ == Trust::all)) return tagged("template", text);
    return is_marked ? tagged("text", text) : text;
  }

  Value encode_dict(const Dict& entries, int depth) const {
    const auto fits_json = [](const Dict::Entry& entry) {
      return entry.first.is_string() && entry.first.as_string() != tag_key &&
             (entry.first.is_trusted() || !may_be_template(entry.first.as_string()));
    };
    if (std::ranges::all_of(entries, fits_json)) {
      Dict fields;
      for (const auto& [key, item] : entries) fields.set(key, encode(item, depth));
      return fields;
    }
    List pairs;
    for (const auto& [key, item] : entries)
      pairs.emplace_back(List{encode(key, depth), encode(item, depth)});
    return tagged("pairs", std::move(pairs));
  }

  Value encode_object(const Value& value, int depth) const {
    if (const auto* secret = value.object_of<data::EncryptedText>())
      return tagged("vault", secret->ciphertext());
    if (const auto* missing = value.object_of<jinja::Undefined>())
      return missing->is_blank() ? "" : tagged("undefined", missing->error().message());
    if (jinja::is_omit(value)) return tagged("undefined", "'omit' has no value");
    const std::string type = value.type_name();
    const Value plain = value.as_object().plain();
    return type == "date" || type == "datetime" ? tagged(type, plain) : encode(plain, depth);
  }

  Trust trust_;
};

}  // namespace

Value encode(const Value& value, Trust trust) {
  return ValueEncoder(trust).encode(value, 0);
}

Value decode(const Value& value, const std::shared_ptr<const data::Vault>& vault) {
  if (value.is_list()) {
    for (Value& item : value.as_list()) item = decode(item, vault);
  }
  if (!value.is_dict()) return value;

  const Value tag = value.as_dict().get(tag_key);
  const Value content = value.as_dict().get("value");
  if (tag == "template") return Value::trusted(content.as_string());
  if (tag == "vault") {
    return {std::shared_ptr<data::Object>(
        std::make_shared<data::EncryptedText>(content.as_string(), vault, data::Origin{}, false))};
  }
  Dict entries;
  if (tag == "pairs") {
    for (const Value& pair : content.as_list())
      entries.set(decode(pair.as_list().at(0), vault), decode(pair.as_list().at(1), vault));
  } else {
    for (const auto& [key, item] : value.as_dict()) entries.set(key, decode(item, vault));
  }
  return entries;
}

}  // namespace drover::play::bridge
