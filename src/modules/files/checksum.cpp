#include "modules/files/checksum.hpp"

#include <openssl/md5.h>
#include <openssl/sha.h>

#include "base/digest.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

template <typename State>
std::string digest_with(const Content& content, std::size_t size, int (*start)(State*),
                        int (*add)(State*, const void*, std::size_t),
                        int (*finish)(unsigned char*, State*)) {
  State state{};
  start(&state);
  content([&](std::string_view piece) { add(&state, piece.data(), piece.size()); });
  std::string digest(size, '\0');
  finish(reinterpret_cast<unsigned char*>(digest.data()), &state);
  return to_hex(digest);
}

}  // namespace

Content content_of_bytes(std::string_view bytes) {
  return [bytes](const auto& take) { take(bytes); };
}

Content content_of_file(std::string path) {
  return [path = std::move(path)](const auto& take) { read_in_pieces(path, take); };
}

// What OpenSSL offers in place of these would double the size of the helper.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
std::string checksum_of(const Content& content, std::string_view algorithm) {
  if (algorithm == "md5") {
    return digest_with(content, MD5_DIGEST_LENGTH, MD5_Init, MD5_Update, MD5_Final);
  }
  if (algorithm == "sha224") {
    return digest_with(content, SHA224_DIGEST_LENGTH, SHA224_Init, SHA224_Update, SHA224_Final);
  }
  if (algorithm == "sha256") {
    return digest_with(content, SHA256_DIGEST_LENGTH, SHA256_Init, SHA256_Update, SHA256_Final);
  }
  if (algorithm == "sha384") {
    return digest_with(content, SHA384_DIGEST_LENGTH, SHA384_Init, SHA384_Update, SHA384_Final);
  }
  if (algorithm == "sha512") {
    return digest_with(content, SHA512_DIGEST_LENGTH, SHA512_Init, SHA512_Update, SHA512_Final);
  }
  RunningChecksum checksum;
  content([&](std::string_view piece) { checksum.add(piece); });
  return checksum.finish();
}

struct RunningChecksum::State : SHA_CTX {};

RunningChecksum::RunningChecksum() : state_(std::make_shared<State>()) {
  SHA1_Init(state_.get());
}

void RunningChecksum::add(std::string_view piece) {
  SHA1_Update(state_.get(), piece.data(), piece.size());
}

std::string RunningChecksum::finish() {
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1_Final(reinterpret_cast<unsigned char*>(digest.data()), state_.get());
  return to_hex(digest);
}
#pragma clang diagnostic pop

Option checksum_option() {
  return {.name = "checksum_algorithm",
          .fallback = "sha1",
          .aliases = {"checksum", "checksum_algo"},
          .choices = {"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}};
}

}  // namespace drover::modules
