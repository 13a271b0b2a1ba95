#pragma once

#include "agent/station/host.hpp"
#include "base/files.hpp"
#include "base/random.hpp"

namespace drover::agent {

/// Holds the secret that lets a process call its own hook's tools, and no other's.
constexpr const char* context_variable = "JUJU_CONTEXT_ID";

/// Where one hook's tools reach the agent. It is an abstract socket, so it leaves no file and
/// its address is short however deep the agent's folder lies.
class ToolSocket {
 public:
  explicit ToolSocket(Random& random);

  /// What a hook needs to have in its environment.
  Environment variables() const;
  const std::string& secret() const { return secret_; }

  /// Answers calls, one at a time, until it is cancelled.
  Task<void> serve(ToolHandler handler);

 private:
  std::string name_;
  std::string secret_;
  Descriptor socket_;
};

/// The tool's side. Blocks, and throws the agent's error.
Json call_agent(const ToolCall& call);

}  // namespace drover::agent
