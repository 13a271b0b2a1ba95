#pragma once

// The agent on a machine that is not this host's: a Linux with systemd, reached by a communicator
// whose commands run as root.

#include "provider/site.hpp"
#include "remote/communicator.hpp"
#include "wire/agent_config.hpp"
#include "wire/constraints.hpp"

namespace drover::provider {

constexpr const char* server_agent_folder = "/var/lib/drover/agent";
constexpr const char* server_agent_program = "/var/lib/drover/bin/drover-agent";

/// What a machine says of itself.
struct ServerFacts {
  std::string system;  ///< "Linux".
  bool has_systemd = false;

  /// All that it has. The architecture is named as in constraints: "amd64".
  wire::Constraints hardware;

  std::int64_t free_mb = 0;  ///< Where the agent goes.
  std::string agent_digest;  ///< Of the agent's program, if it is there.
};

/// Changes nothing on the machine.
Task<ServerFacts> examine_server(remote::Communicator& machine);

/// The agent that is built for the machine. Throws `not_supported`, saying why, if none can run
/// there.
fs::path agent_program_for(const Site& site, const ServerFacts& facts);

/// Waits for the machine to boot, sends the agent that is built for its architecture unless it has
/// it, and starts that as a service, in place of one that may be running. `config.controller` must
/// work from the machine.
Task<void> install_server_agent(const Site& site, remote::Communicator& machine,
                                wire::AgentConfig config);

/// Takes off the agent, its service and its credentials. Units' data stays. Repeatable.
Task<void> remove_server_agent(remote::Communicator& machine);

}  // namespace drover::provider
