#pragma once

#include "base/outlet.hpp"
#include "modules/serve/frames.hpp"

namespace drover::modules {

/// A process of the helper's, with the pipes to it.
struct ServedChild {
  pid_t pid = 0;
  bool runs_modules = false;
  std::optional<std::int64_t> request;  ///< None for a worker with nothing to do.
  Outlet input;
  Descriptor output;
  Descriptor error;
  FrameReader answers;          ///< A worker's.
  int pieces_on_their_way = 0;  ///< Of its command's output: sent, and not yet `taken`.
};

/// A copy of this process that answers `run` frames, one at a time. Modules change their
/// process's environment, and may crash or be killed, so none runs in the helper itself.
ServedChild start_module_worker();

ServedChild start_shell_command(const std::string& command);

}  // namespace drover::modules
