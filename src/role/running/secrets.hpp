#pragma once

#include "data/vault.hpp"
#include "wire/roles.hpp"

namespace drover::role {

/// Puts secrets' values in the place of references to them, and has the vault mask those.
class SecretReader {
 public:
  SecretReader(const wire::uniter::Outlook& outlook, const data::Vault& vault)
      : users_(outlook.secrets), vault_(vault) {}

  /// For what the operator wrote, at any depth. Throws `denied` for a secret that cannot be read.
  data::Value in_definition(const data::Value& value);

  /// For what a related unit published. A reference that it did not grant stays text.
  data::Value in_relation(const std::string& text);

  /// All that was read, by id.
  const std::map<std::string, std::optional<wire::Bag>>& contents() const { return contents_; }

 private:
  data::Value in_leaf(const data::Value& value);
  const std::optional<wire::Bag>& read(const std::string& id);
  bool is_users(const std::string& id) const;
  data::Value revealed(const wire::Bag& content, const std::string& key) const;

  std::map<std::string, std::string> users_;
  const data::Vault& vault_;
  std::map<std::string, std::optional<wire::Bag>> contents_;
};

}  // namespace drover::role
