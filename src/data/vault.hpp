#pragma once

#include <map>

#include "data/secret_mask.hpp"

namespace drover::data {

struct VaultSecret {
  std::string id;  ///< "default" if the user gave none.
  std::string password;
};

/// Ansible's vault format, with the secrets of one run.
class Vault {
 public:
  explicit Vault(std::vector<VaultSecret> secrets = {}, bool ids_must_match = false);

  /// Plain texts, by `name_of` their vaults.
  using Plains = std::map<std::string, std::string>;

  /// With no password: it decrypts only what was opened elsewhere.
  static Vault of_opened(Plains plains);

  /// The same however the ciphertext's lines are broken or indented.
  static std::string name_of(std::string_view text);

  static bool is_encrypted(std::string_view text);
  static std::string encrypt(std::string_view plain, const VaultSecret& secret,
                             std::string_view salt = {});

  /// Throws `denied` if no secret fits, and `invalid` for damage.
  std::string decrypt(std::string_view text) const;

  struct Opened {
    std::string plain;
    VaultSecret secret;  ///< The vault's own id, with the password that fitted.
  };
  Opened open(std::string_view text) const;

  const std::vector<VaultSecret>& secrets() const { return secrets_; }

  /// The values that have been read out of vaults so far.
  SecretMask& revealed() const { return revealed_; }

 private:
  std::vector<VaultSecret> secrets_;
  bool ids_must_match_;
  Plains plains_;

  /// By password and salt, since every host may ask for the same file.
  mutable std::map<std::pair<std::string, std::string>, std::string> derived_keys_;
  mutable SecretMask revealed_;
};

/// A `!vault` value. Its `plain()` decrypts it, once.
class EncryptedText final : public Object {
 public:
  EncryptedText(std::string ciphertext, std::shared_ptr<const Vault> vault, Origin origin,
                bool is_trusted);

  std::string type_name() const override { return "EncryptedString"; }
  Value plain() const override;
  const std::string& ciphertext() const { return ciphertext_; }

 private:
  std::string ciphertext_;
  std::shared_ptr<const Vault> vault_;
  Origin origin_;
  bool is_trusted_;
  mutable Value decrypted_;
};

}  // namespace drover::data
