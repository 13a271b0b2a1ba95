#pragma once

#include "base/error.hpp"
#include "base/process.hpp"

namespace drover::remote {

// The system's OpenSSH client does the work, so users' config, agents and jump hosts all apply.

struct SshTarget {
  std::string address;
  std::optional<int> port;
  std::string user;
  std::string password;
  std::string private_key_file;
  bool checks_host_key = true;
  std::string program = "ssh";
  std::vector<std::string> arguments;  ///< The user's own, which win over drover's timeouts.
  int timeout_seconds = 10;            ///< To connect, and for a host that has stopped answering.

  /// With a password: a program that calls `answer_as_askpass`.
  fs::path askpass_program;
};

/// Runs the shell text with the host's /bin/sh, whatever the user's login shell is.
Command ssh_command(const SshTarget& target, const std::string& script);

/// What ssh ends with when it fails itself. A command may end with it too.
constexpr int ssh_failure_status = 255;

/// From what ssh said: `denied` if trying again cannot help, else `disconnected`.
Error ssh_failure(const std::string& complaint);

/// Whether the server turned the connection away because too many were starting.
bool was_turned_away(const Error& error);

/// If ssh started this process to ask for the password, answers it and gives the exit status.
std::optional<int> answer_as_askpass(const std::vector<std::string>& argv);

}  // namespace drover::remote
