#pragma once

#include "provider/provider.hpp"
#include "provider/site.hpp"

namespace drover::provider {

/// One of the providers, as the registry knows it.
struct Kind {
  std::string name;
  bool needs_root = false;
  bool is_hosted = false;  ///< Its machines themselves are in the home.

  /// The keys that `Site::options` may have. No other reaches the provider.
  std::vector<std::string> options;

  /// Those of them whose value is a path. It is made absolute when the user gives it.
  std::vector<std::string> path_options;

  /// If set, controllers on other hosts reach its machines only with this option.
  std::string option_to_share = {};

  /// Touches nothing.
  std::unique_ptr<Provider> (*open)(const Site&, const std::string& model_uuid) = nullptr;

  /// Runs whenever a controller starts, which a failure prevents. Null if there is nothing to
  /// check.
  Task<void> (*check_usable)(Site) = nullptr;
};

}  // namespace drover::provider
