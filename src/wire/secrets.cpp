#include "wire/secrets.hpp"

#include "base/digest.hpp"
#include "base/files.hpp"
#include "wire/names.hpp"

namespace drover::wire {
namespace {

constexpr std::string_view id_letters = "0123456789abcdefghijklmnopqrstuv";

}  // namespace

bool Grant::covers(const Grant& other) const {
  return (reader == other.reader || reader == application_of(other.reader)) &&
         (!relation || relation == other.relation);
}

std::optional<std::string> secret_id_in(std::string_view text) {
  if (text.starts_with("secret:")) text.remove_prefix(text.find_last_of(":/") + 1);
  if (text.size() != secret_id_size || text.find_first_not_of(id_letters) != text.npos) {
    return std::nullopt;
  }
  return std::string(text);
}

std::optional<SecretReference> secret_reference_in(std::string_view text) {
  constexpr std::string_view scheme = "secret:";
  if (!text.starts_with(scheme) || text.find_first_of(" \t\r\n") != text.npos) return std::nullopt;
  const std::size_t hash = std::min(text.find('#'), text.size());
  const std::string_view name = text.substr(scheme.size(), hash - scheme.size());
  if (name.empty()) return std::nullopt;
  return SecretReference{secret_id_in(text.substr(0, hash)).value_or(std::string(name)),
                         std::string(text.substr(std::min(hash + 1, text.size())))};
}

void collect_secret_references(const Json& value, std::set<std::string>& secrets) {
  if (const auto* items = value.if_array()) {
    for (const Json& item : *items) collect_secret_references(item, secrets);
  } else if (const auto* entries = value.if_object()) {
    for (const auto& entry : *entries) collect_secret_references(entry.value(), secrets);
  } else if (const auto* text = value.if_string()) {
    if (const auto reference = secret_reference_in(*text)) secrets.insert(reference->secret);
  }
}

std::string secret_id_from(std::string_view random_bytes) {
  std::string id;
  for (const unsigned char byte : random_bytes) id += id_letters[byte % id_letters.size()];
  return id;
}

void add_secret_value(Bag& content, const std::string& pair) {
  const std::size_t equals = pair.find('=');
  if (equals == std::string::npos) {
    throw Error(ErrorKind::invalid, "a secret's content is written as KEY=VALUE or KEY#file=PATH");
  }
  const std::string key = pair.substr(0, equals);
  const std::string value = pair.substr(equals + 1);
  const std::string name = key.substr(0, key.rfind('#'));
  if (key.ends_with("#file")) {
    content[name] = to_base64(read_file(value));
  } else if (key.ends_with("#base64")) {
    content[name] = to_base64(from_base64(value));
  } else {
    content[key] = to_base64(value);
  }
}

void check_secret_content(const Bag& content) {
  constexpr std::size_t most_kilobytes = 256;
  if (content.empty()) throw Error(ErrorKind::invalid, "a secret needs at least one value");
  std::size_t bytes = 0;
  for (const auto& [key, value] : content) {
    if (key.find_first_of("abcdefghijklmnopqrstuvwxyz") != 0 || key.ends_with('-') ||
        key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != key.npos) {
      throw Error(ErrorKind::invalid, "'{}' is not a valid key for a secret", key)
          .with_hint("use lower-case letters, digits and inner hyphens, and start with a letter");
    }
    bytes += key.size() + from_base64(value).size();
  }
  if (bytes > most_kilobytes * 1024) {
    throw Error(ErrorKind::limit, "a secret may hold at most {} KB", most_kilobytes);
  }
}

}  // namespace drover::wire
