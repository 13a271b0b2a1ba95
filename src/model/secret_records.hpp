#pragma once

// The records of secrets. records.hpp has the rules for all.

#include "wire/secrets.hpp"

namespace drover::model {

struct Secret {
  static constexpr const char* table = "secret";
  std::string key() const { return info.id; }
  bool operator==(const Secret&) const = default;

  wire::SecretInfo info;
  int revisions_made = 0;
};
DROVER_FIELDS(Secret, info, revisions_made)

struct SecretRevision {
  static constexpr const char* table = "secret-revision";
  static std::string key_of(const std::string& secret, int number) {
    return fmt::format("{}/{}", secret, number);
  }
  std::string key() const { return key_of(secret, number); }
  bool operator==(const SecretRevision&) const = default;

  std::string secret;
  int number = 0;
  Timestamp created = 0;
  std::string sealed;  ///< The content, under the controller's key, which is not in the store.
};
DROVER_FIELDS(SecretRevision, secret, number, created, sealed)

/// A unit that has read a secret.
struct SecretReader {
  static constexpr const char* table = "secret-reader";
  static std::string key_of(const std::string& secret, const std::string& unit) {
    return secret + "/" + unit;
  }
  std::string key() const { return key_of(secret, unit); }
  bool operator==(const SecretReader&) const = default;

  std::string secret;
  std::string unit;
  std::string owner;  ///< The secret's.
  std::string label;
  int revision = 0;  ///< The one that it tracks.
};
DROVER_FIELDS(SecretReader, secret, unit, owner, label, revision)

}  // namespace drover::model
