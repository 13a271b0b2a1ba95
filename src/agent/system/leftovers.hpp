#pragma once

#include "base/process.hpp"

namespace drover::agent {

/// A file that names the running hook's process group. A hook dies with its agent, but the
/// programs that it was waiting for do not, and they must not run beside its next attempt.
class RunningMark {
 public:
  RunningMark(fs::path path, const std::string& secret);
  RunningMark(const RunningMark&) = delete;
  RunningMark& operator=(const RunningMark&) = delete;
  ~RunningMark();

  /// For `Command::prepare`.
  bool sign_as_child() const;

 private:
  fs::path path_;
  Descriptor file_;
};

/// Kills the group that a mark names, if it is still the hook's. Daemons have left that group.
void kill_leftovers(const fs::path& mark);

}  // namespace drover::agent
