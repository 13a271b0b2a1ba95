#pragma once

// Choosing a communicator by the name of its type.

#include <memory>

#include "remote/communicator.hpp"
#include "remote/ssh.hpp"
#include "remote/winrm/winrm_target.hpp"

namespace drover::remote {

enum class CommunicatorType { ssh, winrm, local };

/// `ssh` for an empty name. Throws `not_supported`, listing the types, for an unknown one.
CommunicatorType communicator_type(const std::string& name);

/// How to reach one machine. Only the part for its type is used.
struct Target {
  CommunicatorType type = CommunicatorType::ssh;
  SshTarget ssh;
  WinrmTarget winrm;
  Duration timeout = 5min;
  std::optional<std::string> script_path;  ///< In place of the type's own.
};

/// Reads "[TYPE://][USER@]HOST[:PORT]". A `winrm` target uses HTTPS, or HTTP as "winrm+http://",
/// and may end in a path. `local` is written "local://".
Target parse_target(const std::string& text);

std::unique_ptr<Communicator> make_communicator(const Target& target);

}  // namespace drover::remote
