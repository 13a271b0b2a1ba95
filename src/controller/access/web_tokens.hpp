#pragma once

// A token is a signature under the web server's key, so none has to be stored. With an empty key,
// no token is good.

#include <optional>
#include <string>

#include "base/time.hpp"

namespace drover::controller {

std::string dashboard_token(const std::string& key, const std::string& model_uuid,
                            Timestamp expiry);

/// None unless it is a dashboard's token for this model.
std::optional<Timestamp> dashboard_token_expiry(const std::string& token, const std::string& key,
                                                const std::string& model_uuid);

std::string metrics_token(const std::string& key);
bool is_metrics_token(const std::string& token, const std::string& key);

}  // namespace drover::controller
