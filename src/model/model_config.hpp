#pragma once

#include <optional>

#include "charm/config.hpp"
#include "model/draft.hpp"

namespace drover::model {

constexpr const char* firewall_key = "firewall";

/// Every key of a model's config, with its type and default.
const charm::Options& model_options();

/// `changes` over `values`, typed. Null resets a key. Throws `invalid` if the result is not valid.
JsonObject changed_model_config(JsonObject values, const JsonObject& changes);

/// What is wrong with stored values, if anything.
std::optional<Error> fault_in_model_config(const JsonObject& values);

/// The whole config with its defaults: from the stored values if they are valid, else from the
/// last that were. None if neither is.
std::optional<JsonObject> effective_config(const ModelConfig& config);

/// The keys that the controller itself acts on.
struct ModelSettings {
  explicit ModelSettings(const JsonObject& effective);

  bool retries_hooks;
  bool wants_nftables;
  std::size_t provision_workers;
  Duration sweep_interval;
};

void set_model_config(Draft& draft, const JsonObject& changes);

}  // namespace drover::model
