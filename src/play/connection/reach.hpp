#pragma once

#include <functional>
#include <memory>
#include <string>

namespace drover::remote {
class Conversation;
struct WinrmTarget;
}  // namespace drover::remote

namespace drover::play {

class WindowsRemote;

/// A machine of a model, whose agent stands in for sshd.
struct AgentDoor {
  std::string user;  ///< As whom the agent runs.

  /// Starts shell text as `user`. The conversation throws `disconnected` if the agent is not there.
  /// When it goes, a command that `may_linger` has its input closed and a moment to end by itself.
  std::function<std::unique_ptr<remote::Conversation>(const std::string& user,
                                                      const std::string& script, bool may_linger)>
      open;
};

/// Where a run can go. The engine itself knows only `local` and `ssh`, so that a program which
/// needs no more links no more.
struct RunReach {
  /// If it is empty, `winrm` is refused.
  std::function<std::shared_ptr<WindowsRemote>(const remote::WinrmTarget&)> winrm;

  /// Null for a host that has none. A door lasts as long as the run, and serves where no keyword or
  /// variable chooses a connection.
  std::function<const AgentDoor*(const std::string& host)> door_of = [](const std::string&) {
    return nullptr;
  };

  /// For a run inside `drover-agent`: this very program serves the modules, and every connection
  /// but `local` is refused.
  bool is_confined = false;
};

}  // namespace drover::play
