#include "controller/web/tokens.hpp"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::controller::web {
namespace {

std::string signature_of(const std::string& claim, const std::string& key) {
  std::string signature(SHA256_DIGEST_LENGTH, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(claim.data()), claim.size(),
           reinterpret_cast<unsigned char*>(signature.data()), nullptr) == nullptr) {
    throw Error(ErrorKind::failed, "OpenSSL cannot sign a token");
  }
  return to_hex(signature);
}

}  // namespace

std::string dashboard_token(const std::string& key, const std::string& model_uuid,
                            Timestamp expiry) {
  const std::string claim = fmt::format("dashboard of {} until {}", model_uuid, expiry);
  return fmt::format("{}-{}", expiry, signature_of(claim, key));
}

std::optional<Timestamp> expiry_of(const std::string& token, const std::string& key,
                                   const std::string& model_uuid) {
  const std::optional<Timestamp> expiry = parse_integer(token.substr(0, token.find('-')));
  if (key.empty() || !expiry) return std::nullopt;
  return secrets_equal(token, dashboard_token(key, model_uuid, *expiry)) ? expiry : std::nullopt;
}

std::string metrics_token(const std::string& key) {
  return signature_of("metrics", key);
}

bool is_metrics_token(const std::string& token, const std::string& key) {
  return !key.empty() && secrets_equal(token, metrics_token(key));
}

}  // namespace drover::controller::web
