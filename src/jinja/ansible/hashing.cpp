#include "jinja/ansible/hashing.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::jinja::ansible {

std::string digest_of(std::string_view bytes, std::string_view algorithm) {
  std::string name = to_lower(algorithm);
  std::ranges::replace(name, '_', '-');
  if (name == "blake2b") name += "512";
  if (name == "blake2s") name += "256";

  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  std::size_t size = 0;
  if (name.starts_with("shake") || !EVP_Q_digest(nullptr, name.c_str(), nullptr, bytes.data(),
                                                 bytes.size(), digest.data(), &size)) {
    throw Error(ErrorKind::invalid, "unsupported hash type {}", algorithm)
        .with_nearest(name, {"md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3_256",
                             "sha3_512", "blake2b", "blake2s"});
  }
  return {digest.begin(), digest.begin() + size};
}

}  // namespace drover::jinja::ansible
