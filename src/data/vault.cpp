// A header line, and then in hex three lines of hex: the salt, the signature and the ciphertext.

#include "data/vault.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <cctype>
#include <climits>

#include "base/digest.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "data/scanning.hpp"
#include "data/vault_origin.hpp"

namespace drover::data {
namespace {

constexpr std::size_t vault_key_size = 32;
constexpr std::size_t vault_block_size = 16;

const unsigned char* raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* writable(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

int size_for_openssl(std::string_view bytes) {
  if (bytes.size() > INT_MAX) throw Error(ErrorKind::limit, "a vault holds at most 2 GB");
  return static_cast<int>(bytes.size());
}

void check_openssl(bool succeeded) {
  if (!succeeded) throw Error(ErrorKind::failed, "OpenSSL cannot run the vault's cipher");
}

/// The cipher's key, the signature's key and the counter's start, one after another.
std::string derive_vault_keys(const std::string& password, std::string_view salt) {
  constexpr int rounds = 10'000;
  std::string keys((2 * vault_key_size) + vault_block_size, '\0');
  check_openssl(PKCS5_PBKDF2_HMAC(password.data(), size_for_openssl(password), raw(salt),
                                  size_for_openssl(salt), rounds, EVP_sha256(),
                                  size_for_openssl(keys), writable(keys)) == 1);
  return keys;
}

std::string vault_signature(std::string_view keys, std::string_view ciphertext) {
  return hmac_sha256(keys.substr(vault_key_size, vault_key_size), ciphertext);
}

/// In counter mode, this both encrypts and decrypts.
std::string apply_vault_cipher(std::string_view keys, std::string bytes) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> cipher(EVP_CIPHER_CTX_new(),
                                                                          EVP_CIPHER_CTX_free);
  int written = 0;
  check_openssl(cipher &&
                EVP_EncryptInit_ex(cipher.get(), EVP_aes_256_ctr(), nullptr, raw(keys),
                                   raw(keys) + (2 * vault_key_size)) == 1 &&
                EVP_EncryptUpdate(cipher.get(), writable(bytes), &written, raw(bytes),
                                  size_for_openssl(bytes)) == 1);
  return bytes;
}

Error vault_damage(const char* what) {
  return {ErrorKind::invalid, "Vault format error: {}", what};
}

std::string from_vault_hex(std::string_view text) {
  const auto digits = std::ranges::count_if(text, [](char c) { return c != '\r' && c != '\n'; });
  std::string bytes;
  for (take_any_of(text, " \t\r\n"); !text.empty(); take_any_of(text, " \t\r\n")) {
    const auto byte = take_digits(text, 2, 16);
    if (!byte) {
      throw Error(ErrorKind::invalid, "Vault format unhexlify error: {}",
                  digits % 2 == 1 ? "Odd-length string" : "Non-hexadecimal digit found");
    }
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

struct VaultEnvelope {
  std::string id;
  std::string salt;
  std::string signature;
  std::string ciphertext;
};

VaultEnvelope read_vault_envelope(std::string_view text) {
  if (!Vault::is_encrypted(text))
    throw Error(ErrorKind::invalid, "input is not vault encrypted data");
  const std::size_t header_end = std::min(text.find('\n'), text.size());
  const std::vector<std::string> header = split(trim(text.substr(0, header_end)), ';');
  if (header.size() < 3 || trim(header[2]) != "AES256") {
    throw vault_damage("its first line must end after the cipher AES256, or an id");
  }
  const std::vector<std::string> parts = split(from_vault_hex(text.substr(header_end)), '\n');
  if (parts.size() != 3) throw vault_damage("a part of it is missing");
  return {header.size() > 3 ? trim(header[3]) : "default", from_vault_hex(parts[0]),
          from_vault_hex(parts[1]), from_vault_hex(parts[2])};
}

std::string without_vault_padding(std::string padded) {
  const std::size_t padding = padded.empty() ? 0 : static_cast<unsigned char>(padded.back());
  if (padding == 0 || padding > padded.size()) throw vault_damage("its padding is wrong");
  padded.resize(padded.size() - padding);
  return padded;
}

}  // namespace

Vault::Vault(std::vector<VaultSecret> secrets, bool ids_must_match)
    : secrets_(std::move(secrets)), ids_must_match_(ids_must_match) {}

Vault Vault::of_opened(Plains plains) {
  Vault vault;
  vault.plains_ = std::move(plains);
  return vault;
}

std::string Vault::name_of(std::string_view text) {
  return to_hex(read_vault_envelope(text).signature);
}

bool Vault::is_encrypted(std::string_view text) {
  return without_bom(text).starts_with("$ANSIBLE_VAULT;");
}

std::string Vault::encrypt(std::string_view plain, const VaultSecret& secret,
                           std::string_view salt) {
  if (secret.id.find_first_of(";\r\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "a vault id cannot have a semicolon or a line break");
  }
  const std::string used_salt =
      salt.empty() ? SecureRandom().bytes(vault_key_size) : std::string(salt);
  const std::string keys = derive_vault_keys(secret.password, used_salt);
  const std::size_t padding = vault_block_size - (plain.size() % vault_block_size);
  const std::string ciphertext =
      apply_vault_cipher(keys, std::string(plain).append(padding, static_cast<char>(padding)));
  const std::string body =
      to_hex(to_hex(used_salt) + "\n" + to_hex(vault_signature(keys, ciphertext)) + "\n" +
             to_hex(ciphertext));

  const bool is_labelled = !secret.id.empty() && secret.id != "default";
  std::string text = is_labelled ? fmt::format("$ANSIBLE_VAULT;1.2;AES256;{}\n", secret.id)
                                 : "$ANSIBLE_VAULT;1.1;AES256\n";
  constexpr std::size_t line_size = 80;
  for (std::size_t at = 0; at < body.size(); at += line_size) {
    text.append(body, at, line_size) += '\n';
  }
  return text;
}

Vault::Opened Vault::open(std::string_view text) const {
  const VaultEnvelope envelope = read_vault_envelope(text);
  if (secrets_.empty()) {
    throw Error(ErrorKind::denied, "Attempting to decrypt but no vault secrets found")
        .with_hint("give --ask-vault-pass, --vault-password-file or --vault-id");
  }
  // The secret that the vault names goes first, since each try is slow by design.
  for (const bool named : {true, false}) {
    for (const VaultSecret& secret : secrets_) {
      if ((secret.id == envelope.id) != named || (ids_must_match_ && !named)) continue;
      std::string& keys = derived_keys_[{secret.password, envelope.salt}];
      if (keys.empty()) keys = derive_vault_keys(secret.password, envelope.salt);
      if (!secrets_equal(vault_signature(keys, envelope.ciphertext), envelope.signature)) continue;
      return {without_vault_padding(apply_vault_cipher(keys, envelope.ciphertext)),
              {envelope.id, secret.password}};
    }
  }
  throw Error(ErrorKind::denied,
              "Decryption failed (no vault secrets were found that could decrypt)")
      .with_hint("it needs the password of the vault id '{}', or it is damaged", envelope.id);
}

std::string Vault::decrypt(std::string_view text) const {
  const auto opened = plains_.empty() ? plains_.end() : plains_.find(name_of(text));
  return opened != plains_.end() ? opened->second : open(text).plain;
}

EncryptedText::EncryptedText(std::string ciphertext, std::shared_ptr<const Vault> vault,
                             Origin origin, bool is_trusted)
    : ciphertext_(std::move(ciphertext)),
      vault_(vault ? std::move(vault) : std::make_shared<const Vault>()),
      origin_(std::move(origin)),
      is_trusted_(is_trusted) {}

Value EncryptedText::plain() const {
  if (!decrypted_.is_none()) return decrypted_;
  try {
    std::string text = vault_->decrypt(ciphertext_);
    const bool is_template =
        is_trusted_ && read_vault_envelope(ciphertext_).id == template_vault_id;
    decrypted_ = is_template ? Value::trusted(std::move(text), origin_) : Value(std::move(text));
    vault_->revealed().add(decrypted_);
    decrypted_.set_origin(marked_as_vault(origin_));
    return decrypted_;
  } catch (Error& error) {
    if (!origin_) throw;
    throw std::move(error).at(origin_.place());
  }
}

}  // namespace drover::data
