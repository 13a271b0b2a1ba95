#pragma once

// The agent on a machine that is not this host's: a Linux with systemd, reached by a communicator
// whose commands run as root.

#include "provider/site.hpp"
#include "remote/communicator.hpp"
#include "wire/agent_config.hpp"

namespace drover::provider {

constexpr const char* server_agent_folder = "/var/lib/drover/agent";

/// Waits for the machine to boot, sends the agent that is built for its architecture unless it has
/// it, and starts that as a service, in place of one that may be running. `config.controller` must
/// work from the machine.
Task<void> install_server_agent(const Site& site, remote::Communicator& machine,
                                wire::AgentConfig config);

/// Takes off the agent, its service and its credentials. Units' data stays. Repeatable.
Task<void> remove_server_agent(remote::Communicator& machine);

}  // namespace drover::provider
