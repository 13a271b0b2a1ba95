#pragma once

#include <map>
#include <string>

#include "async/clock.hpp"
#include "remote/communicator.hpp"
#include "wire/agent_config.hpp"

namespace drover::provider {

/// How one kind of machine keeps its agent running. Paths are the machine's own.
struct AgentService {
  std::string folder;                        ///< The agent's. It exists already.
  std::map<std::string, std::string> files;  ///< What the service needs, by path.
  std::string restart;                       ///< Shell text that starts the agent afresh.
};

/// For a machine with systemd, which has the agent at `program`.
AgentService systemd_agent_service(const std::string& program, const std::string& folder);

/// Connects to a machine that may still be booting, and logs each failure.
Task<void> await_machine(async::Clock& clock, remote::Communicator& machine, std::string id);

/// Gives the agent its config and starts it, in place of one that may be running.
Task<void> install_agent(async::Clock& clock, remote::Communicator& machine, AgentService service,
                         wire::AgentConfig config);

}  // namespace drover::provider
