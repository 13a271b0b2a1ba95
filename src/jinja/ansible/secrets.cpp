// Password hashes and vaults.

#include <crypt.h>
#include <fcntl.h>

#include <algorithm>
#include <array>

#include "base/random.hpp"
#include "data/vault.hpp"
#include "data/vault_origin.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

/// The defaults are passlib's, so that a given salt yields the hash that Ansible wrote.
struct HashScheme {
  std::string_view name;
  std::string_view id;
  std::int64_t salt_size;
  std::int64_t rounds;
};

constexpr std::array<HashScheme, 5> hash_schemes{{
    {"md5", "1", 8, 0},
    {"blowfish", "2b", 22, 12},
    {"bcrypt", "2b", 22, 12},
    {"sha256", "5", 16, 535000},
    {"sha512", "6", 16, 656000},
}};

constexpr std::string_view salt_alphabet =
    "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

const HashScheme& hash_scheme_named(const std::string& name) {
  std::vector<std::string> names;
  for (const HashScheme& scheme : hash_schemes) {
    if (name == scheme.name || name == std::string(scheme.name) + "_crypt") return scheme;
    names.emplace_back(scheme.name);
  }
  throw Error(ErrorKind::invalid, "password_hash does not support the algorithm '{}'", name)
      .with_nearest(name, names);
}

std::string checked_salt(const HashScheme& scheme, const Value& given, const Value& size) {
  std::int64_t length = size.is_none() ? scheme.salt_size : size.as_int();
  if (truth_of(given)) length = std::ssize(text_of(given));
  const bool is_fixed = scheme.id == "2b";
  if (length < 0 || length > scheme.salt_size || (is_fixed && length != scheme.salt_size)) {
    throw Error(ErrorKind::invalid, "invalid salt size: {} takes {} {} characters", scheme.name,
                is_fixed ? "exactly" : "at most", scheme.salt_size);
  }
  if (!truth_of(given)) {
    std::string salt = SecureRandom().bytes(static_cast<std::size_t>(length));
    for (char& byte : salt) byte = salt_alphabet[static_cast<unsigned char>(byte) % 64];
    return salt;
  }
  std::string salt = text_of(given);
  if (salt.find_first_not_of(salt_alphabet) != std::string::npos) {
    throw Error(ErrorKind::invalid, "invalid characters in salt")
        .with_hint("a salt is made of letters, digits, '.' and '/'");
  }
  return salt;
}

/// What comes before the salt in the hash.
std::string hash_prefix(const HashScheme& scheme, const Value& rounds, const Value& ident) {
  const std::int64_t count = truth_of(rounds) ? rounds.as_int() : scheme.rounds;
  if (scheme.id == "2b") {
    return fmt::format("${}${:02}$", truth_of(ident) ? text_of(ident) : "2b", count);
  }
  constexpr int implied_rounds = 5000;
  if (scheme.id == "1" || count == implied_rounds) return fmt::format("${}$", scheme.id);
  return fmt::format("${}$rounds={}$", scheme.id, count);
}

Value password_hash_filter(const Call& call) {
  const auto [password, algorithm, salt, salt_size, rounds, ident] =
      call.bind({"password",
                 {"hashtype", "sha512"},
                 {"salt", nullptr},
                 {"salt_size", nullptr},
                 {"rounds", nullptr},
                 {"ident", nullptr}});
  if (!password.is_string() || password.as_string().find('\0') != std::string::npos) {
    throw Error(ErrorKind::invalid, "a password must be a string, with no NUL in it");
  }
  const HashScheme& scheme = hash_scheme_named(text_of(algorithm));
  const std::string prefix = hash_prefix(scheme, rounds, ident);
  const std::string setting = prefix + checked_salt(scheme, salt, salt_size);

  const auto scratch = std::make_unique<crypt_data>();
  const char* hash =
      crypt_rn(password.as_string().c_str(), setting.c_str(), scratch.get(), sizeof(crypt_data));
  if (!hash) {
    throw Error(ErrorKind::invalid, "cannot make a {} hash that begins with {}", scheme.name,
                prefix)
        .with_hint(
            "rounds go from 4 to 31 for bcrypt, and from 1000 to 999999999 for SHA; "
            "ident is 2a, 2b or 2y; a password has at most 511 bytes");
  }
  return hash;
}

Value vault_filter(const Call& call) {
  const auto [text, password, salt, id, wraps] = call.bind({"data",
                                                            "secret",
                                                            {"salt", nullptr},
                                                            {"vault_id", "filter_default"},
                                                            {"wrap_object", false}});
  if (!text.is_string() || !password.is_string()) {
    throw Error(ErrorKind::invalid, "vault takes two strings, but got {} and {}", text.type_name(),
                password.type_name());
  }
  if (truth_of(wraps)) {
    throw Error(ErrorKind::not_supported, "vault does not support wrap_object=True");
  }
  return data::Vault::encrypt(text.as_string(), {text_of(id), password.as_string()},
                              salt.is_none() ? "" : text_of(salt));
}

Value unvault_filter(const Call& call) {
  const auto [text, password, id] = call.bind({"vault", "secret", {"vault_id", "filter_default"}});
  if (!text.is_string() || !password.is_string()) {
    throw Error(ErrorKind::invalid, "unvault takes two strings, but got {} and {}",
                text.type_name(), password.type_name());
  }
  if (!data::Vault::is_encrypted(text.as_string())) return text;
  const data::VaultSecret secret{text_of(id), password.as_string()};
  Value plain = data::Vault(std::vector{secret}).decrypt(text.as_string());
  call.templar.engine().options().loader.vault()->revealed().add(plain);
  return plain;
}

Value vault_encrypted_test(const Call& call) {
  const Value value = sole_input(call);
  return value.object_of<data::EncryptedText>() || data::came_from_vault(resolve(value));
}

Value vaulted_file_test(const Call& call) {
  call.templar.engine().look_outside();
  const Descriptor file = open_file(sole_input(call).as_string(), O_RDONLY);
  return data::Vault::is_encrypted(read_some(file.get()));
}

}  // namespace

Functions secret_filters() {
  return {
      {"password_hash", {password_hash_filter}},
      {"unvault", {unvault_filter}},
      {"vault", {vault_filter}},
  };
}

Functions secret_tests() {
  return {
      {"vault_encrypted", {vault_encrypted_test, Sees::vaults}},
      {"vaulted_file", {vaulted_file_test}},
  };
}

}  // namespace drover::jinja::ansible
