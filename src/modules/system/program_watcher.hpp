#pragma once

#include "modules/system/programs.hpp"

namespace drover::modules {

/// Follows the programs that a call runs, for `--profile` and `--live`.
class ProgramWatcher {
 public:
  virtual ~ProgramWatcher() = default;

  /// `is_shown` is for a program of `run_shown_program`.
  virtual void program_starts(bool is_shown) = 0;
  virtual void program_ends() = 0;

  /// Passes on as much of a shown program's output as it can without waiting. Gives the descriptor
  /// that must have room before the rest can follow, or -1 if there is no rest.
  virtual int pass_on(const ProgramOutput& so_far) = 0;
};

/// For this process and those that it forks, until the next call. Null for none.
void watch_programs(ProgramWatcher* watcher);

/// As `run_program`, for the user's own command, whose output becomes the result's `stdout` and
/// `stderr`.
ProgramOutput run_shown_program(const Program& program);

}  // namespace drover::modules
