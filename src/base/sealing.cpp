#include "base/sealing.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <memory>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace drover {
namespace {

constexpr std::size_t nonce_size = 12;
constexpr int tag_size = 16;

class Cipher {
 public:
  Cipher(std::string_view key, std::string_view nonce, std::string_view subject, bool seals) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(raw(key), key.size(), digest.data());
    check(EVP_CipherInit_ex(context_.get(), EVP_aes_256_gcm(), nullptr, digest.data(), raw(nonce),
                            seals ? 1 : 0));
    int size = 0;
    check(EVP_CipherUpdate(context_.get(), nullptr, &size, raw(subject),
                           static_cast<int>(subject.size())));
  }

  std::string finish(std::string_view input) {
    std::string output(input.size(), '\0');
    auto* const buffer = reinterpret_cast<unsigned char*>(output.data());
    int size = 0;
    check(EVP_CipherUpdate(context_.get(), buffer, &size, raw(input),
                           static_cast<int>(input.size())));
    check(EVP_CipherFinal_ex(context_.get(), buffer + size, &size));
    return output;
  }

  void exchange_tag(int request, std::string& tag) {
    check(EVP_CIPHER_CTX_ctrl(context_.get(), request, tag_size, tag.data()));
  }

  static void check(int result) {
    if (result == 1) return;
    throw Error(ErrorKind::failed, "a secret is damaged, or was sealed with another key")
        .with_hint(
            "put back the secrets.key that belongs to this store, or give the secret new content");
  }

 private:
  static const unsigned char* raw(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.begin());
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

}  // namespace

std::string seal(std::string_view plain, std::string_view key, std::string_view subject,
                 Random& random) {
  const std::string nonce = random.bytes(nonce_size);
  Cipher cipher(key, nonce, subject, true);
  const std::string hidden = cipher.finish(plain);
  std::string tag(tag_size, '\0');
  cipher.exchange_tag(EVP_CTRL_GCM_GET_TAG, tag);
  return to_base64(nonce + tag + hidden);
}

std::string unseal(std::string_view sealed, std::string_view key, std::string_view subject) {
  const std::string bytes = from_base64(sealed);
  Cipher::check(bytes.size() >= nonce_size + tag_size ? 1 : 0);
  Cipher cipher(key, bytes.substr(0, nonce_size), subject, false);
  std::string tag = bytes.substr(nonce_size, tag_size);
  cipher.exchange_tag(EVP_CTRL_GCM_SET_TAG, tag);
  return cipher.finish(bytes.substr(nonce_size + tag_size));
}

}  // namespace drover
