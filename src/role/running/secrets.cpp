#include "role/running/secrets.hpp"

#include <algorithm>

#include "data/leaves.hpp"
#include "role/running/tools.hpp"

namespace drover::role {

const std::optional<wire::Bag>& SecretReader::read(const std::string& id) {
  const auto [entry, is_new] = contents_.try_emplace(id);
  if (!is_new) return entry->second;
  // Tracking the newest revision is what brings a hook for the next.
  if (const auto content =
          ask_tool({.tool = "secret-get", .flags = {{"refresh", "true"}}, .operands = {id}}))
    entry->second = from_json<wire::Bag>(*content);
  return entry->second;
}

bool SecretReader::is_users(const std::string& id) const {
  return std::ranges::any_of(users_, [&](const auto& secret) { return secret.second == id; });
}

data::Value SecretReader::revealed(const wire::Bag& content, const std::string& key) const {
  data::Value value;
  if (!key.empty() || content.size() == 1) {
    value = key.empty() ? content.begin()->second : content.at(key);
  } else {
    value = data::Dict();
    for (const auto& [name, text] : content) value.as_dict().set(name, text);
  }
  vault_.revealed().add(value);
  return value;
}

data::Value SecretReader::in_definition(const data::Value& value) {
  return data::map_leaves(value, std::bind_front(&SecretReader::in_leaf, this));
}

data::Value SecretReader::in_leaf(const data::Value& value) {
  const auto reference =
      value.is_string() ? wire::secret_reference_in(value.as_string()) : std::nullopt;
  if (!reference) return value;

  const std::string& name = reference->secret;
  const std::string id = users_.contains(name) ? users_.at(name) : name;
  const std::optional<wire::Bag> content = is_users(id) ? read(id) : std::nullopt;
  if (!content) {
    throw Error(ErrorKind::denied,
                "the secret '{}' is gone or not granted: see `drover grant-secret`", name);
  }
  if (!reference->key.empty() && !content->contains(reference->key)) {
    throw Error(ErrorKind::denied, "the secret '{}' has no key '{}', only {}", name, reference->key,
                join(keys_of(*content), ", "));
  }
  return revealed(*content, reference->key);
}

data::Value SecretReader::in_relation(const std::string& text) {
  const auto id = text.starts_with("secret:") ? wire::secret_id_in(text) : std::nullopt;
  // Another application must not be able to make this one spell out what the operator gave it.
  if (!id || is_users(*id)) return text;
  const std::optional<wire::Bag>& content = read(*id);
  return content ? revealed(*content, "") : text;
}

}  // namespace drover::role
