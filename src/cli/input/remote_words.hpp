#pragma once

// The words of `drover ssh` and `drover scp`, which reach a machine through its agent.

#include "cli/command.hpp"

namespace drover::cli {

std::vector<Flag> remote_flags();

/// Takes OpenSSH's options off the front. Those about keys and host keys have nothing to act on,
/// and others are refused. Returns whether `-r` was among them.
bool take_ssh_options(std::vector<std::string>& words);

/// "[user@]TARGET"
struct RemoteLogin {
  explicit RemoteLogin(const std::string& text);

  /// Shell text that runs `command` as that user.
  std::string wrap(const std::string& command) const;

  std::string user;  ///< Empty for the agent's own.
  std::string target;
};

}  // namespace drover::cli
