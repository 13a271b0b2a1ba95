#include "base/fingerprint.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace drover {

std::string stamp_of(const Descriptor& file) {
  struct stat facts{};
  if (fstat(file.get(), &facts) != 0) throw errno_error("examine a file");
  return fmt::format("{} {} {} {}.{}", facts.st_dev, facts.st_ino, facts.st_size,
                     facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
}

std::string digest_of(const Descriptor& file) {
  constexpr std::size_t piece_size = std::size_t{64} * 1024;
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free);
  if (!context || EVP_DigestInit(context.get(), EVP_sha256()) == 0) {
    throw Error(ErrorKind::failed, "OpenSSL cannot begin a SHA-256 digest");
  }
  for (off_t done = 0;;) {
    const std::string piece = read_at(file, done, piece_size);
    if (piece.empty()) break;
    EVP_DigestUpdate(context.get(), piece.data(), piece.size());
    done += std::ssize(piece);
  }
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  EVP_DigestFinal(context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return to_hex(digest);
}

std::string read_at(const Descriptor& file, off_t offset, std::size_t most_bytes) {
  std::string bytes(most_bytes, '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(pread(file.get(), bytes.data(), bytes.size(), offset));
  if (count < 0) throw errno_error("read");
  bytes.resize(count);
  return bytes;
}

}  // namespace drover
