#pragma once

#include <map>

#include "async/clock.hpp"
#include "base/files.hpp"
#include "store/store.hpp"

namespace drover::provider {

using Options = std::map<std::string, std::string>;

/// What providers need of the controller's host.
struct Site {
  async::Clock& clock;
  fs::path home;             ///< $DROVER_HOME, which machines must not see.
  fs::path machines_folder;  ///< Each model gets a folder in it, named by its UUID.
  fs::path agent_program;    ///< For this host: libexec/drover/ARCH/drover-agent.

  Options options;                 ///< As given at bootstrap.
  std::string controller_address;  ///< Where it listens. Empty if it does not.

  /// A program that calls `run_internal_command`.
  fs::path keeper_program = "/proc/self/exe";

  /// Where controllers on several hosts keep what one alone has in its home. It seals its values.
  store::Store* shared = nullptr;
};

}  // namespace drover::provider
