#pragma once

// The providers by name.

#include "async/clock.hpp"
#include "provider/provider.hpp"

namespace drover::provider {

constexpr const char* default_provider = "local";

/// What providers need of the controller's host.
struct Site {
  async::Clock& clock;
  fs::path home;             ///< $DROVER_HOME, which machines must not see.
  fs::path machines_folder;  ///< Each model gets a folder in it, named by its UUID.
  fs::path agent_program;

  /// A program that calls `run_internal_command`.
  fs::path keeper_program = "/proc/self/exe";
};

/// Throws `invalid`, with the valid names, for an unknown provider.
bool needs_root(const std::string& name);

/// Throws `not_supported` if the provider cannot work on this host, saying why and naming
/// `--provider plain`. Call it with the rights that `needs_root` asks for.
Task<void> check_usable(std::string name, Site site);

/// Touches nothing until it is used.
std::unique_ptr<Provider> open(const std::string& name, const Site& site,
                               const std::string& model_uuid);

/// Destroys every model's machines, also those of models that the store does not know.
Task<void> destroy_all(std::string name, Site site);

}  // namespace drover::provider
