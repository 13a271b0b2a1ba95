#include "base/digest.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "base/error.hpp"

namespace drover {
namespace {

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.begin());
}

unsigned char* buffer_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  return boost::algorithm::hex_lower(std::string(bytes));
}

std::string sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(bytes_of(bytes), bytes.size(), buffer_of(digest));
  return to_hex(digest);
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  std::string signature(SHA256_DIGEST_LENGTH, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(bytes), bytes.size(),
           buffer_of(signature), nullptr) == nullptr) {
    throw Error(ErrorKind::failed, "OpenSSL cannot compute an HMAC");
  }
  return signature;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(buffer_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size() / 4 * 3, '\0');
  const int size = EVP_DecodeBlock(buffer_of(bytes), bytes_of(text), static_cast<int>(text.size()));
  // OpenSSL counts the padding as zero bytes.
  const int padding = text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='));
  bytes.resize(std::max(size - padding, 0));
  // It also takes spaces at the ends and padding anywhere, and gives wrong bytes for them.
  if (to_base64(bytes) != text) throw Error(ErrorKind::invalid, "malformed base64");
  return bytes;
}

bool secrets_equal(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         CRYPTO_memcmp(bytes_of(left), bytes_of(right), left.size()) == 0;
}

}  // namespace drover
