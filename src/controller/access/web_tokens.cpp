#include "controller/access/web_tokens.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::controller {
namespace {

std::string signature_of(const std::string& claim, const std::string& key) {
  return to_hex(hmac_sha256(key, claim));
}

}  // namespace

std::string dashboard_token(const std::string& key, const std::string& model_uuid,
                            Timestamp expiry) {
  const std::string claim = fmt::format("dashboard of {} until {}", model_uuid, expiry);
  return fmt::format("{}-{}", expiry, signature_of(claim, key));
}

std::optional<Timestamp> dashboard_token_expiry(const std::string& token, const std::string& key,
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

}  // namespace drover::controller
