#pragma once

#include <set>

#include "wire/entities.hpp"

namespace drover::wire {

enum class Rotation { never, hourly, daily, weekly, monthly, quarterly, yearly };
BOOST_DESCRIBE_ENUM(Rotation, never, hourly, daily, weekly, monthly, quarterly, yearly)

/// Leave to read a secret. A charm's lasts as long as its relation; a user's has none.
struct Grant {
  std::string reader;  ///< An application or a unit.
  std::optional<int> relation;

  /// Whether revoking this takes `other` back.
  bool covers(const Grant& other) const;
  auto operator<=>(const Grant&) const = default;
};
DROVER_FIELDS(Grant, reader, relation)

/// All of a secret but its content.
struct SecretInfo {
  std::string id;     ///< Without "secret:".
  std::string owner;  ///< An application or a unit. Empty for a user's.
  std::string label;  ///< The owner's own name for it.
  std::string description;
  int revision = 0;
  Timestamp created = 0;
  Timestamp updated = 0;
  Timestamp expires = 0;  ///< 0 for never.
  Rotation rotation = Rotation::never;
  Timestamp rotates = 0;
  bool prunes = false;  ///< Revisions go as soon as no unit tracks them.
  std::set<Grant> grants;
  bool operator==(const SecretInfo&) const = default;
};
DROVER_FIELDS(SecretInfo, id, owner, label, description, revision, created, updated, expires,
              rotation, rotates, prunes, grants)

/// Changes only what is given.
struct SecretChange {
  std::string id;
  std::optional<std::string> owner;  ///< Given exactly if the secret is new.
  std::optional<std::string> label;
  std::optional<std::string> description;
  std::optional<Timestamp> expires;
  std::optional<Rotation> rotation;
  std::optional<bool> prunes;
  std::optional<Bag> content;  ///< Values are in base64. It makes a revision if it differs.
  std::set<Grant> granted;
  std::set<Grant> revoked;
  std::set<int> removed_revisions;
  bool is_removed = false;
  bool is_tracked = false;  ///< The unit that makes the change has also refreshed to it.
  bool operator==(const SecretChange&) const = default;
};
DROVER_FIELDS(SecretChange, id, owner, label, description, expires, rotation, prunes, content,
              granted, revoked, removed_revisions, is_removed, is_tracked)

/// The id in "secret:ID", "secret://MODEL/ID" or a bare one. None for other text.
std::optional<std::string> secret_id_in(std::string_view text);

/// What a role's variable holds in place of a user's secret.
struct SecretReference {
  std::string secret;  ///< Its name or its id.
  std::string key;     ///< Empty for its only value, or for a map of them all.
};

/// Reads "secret:NAME", "secret:ID", or either with "#KEY". None for other text.
std::optional<SecretReference> secret_reference_in(std::string_view text);

/// Adds the name or id in each string that is a reference, at any depth.
void collect_secret_references(const Json& value, std::set<std::string>& secrets);

/// Twenty letters and digits, as Juju's are, from as many random bytes.
std::string secret_id_from(std::string_view random_bytes);
constexpr std::size_t secret_id_size = 20;

/// Reads "KEY=VALUE", "KEY#base64=VALUE" or "KEY#file=PATH" into `content`.
void add_secret_value(Bag& content, const std::string& pair);

/// Throws `invalid` for a wrong key or no values, and `limit` for too much. It quotes no value.
void check_secret_content(const Bag& content);

}  // namespace drover::wire
