#pragma once

#include <string>
#include <vector>

#include "base/codec.hpp"

namespace drover::wire {

/// What the provisioner gives a machine's agent, as `agent.json` in the agent's folder.
struct AgentConfig {
  int format = 1;
  std::string model_uuid;
  std::string model_name;
  std::string machine;
  std::string secret;
  std::string controller;  ///< "host:port", as it works from the machine.
  std::string ca_certificate;

  /// False where the machine is only a folder on a host that charms must leave unchanged.
  bool owns_system = true;

  std::vector<std::string> peers;  ///< Where the other controllers listened at the time.
};
DROVER_FIELDS(AgentConfig, format, model_uuid, model_name, machine, secret, controller,
              ca_certificate, owns_system, peers)

constexpr const char* agent_config_file = "agent.json";

}  // namespace drover::wire
