#pragma once

// The program that a provider installed is never replaced, and is what the machine starts. Those
// that came from a controller are in the agent's folder, and the installed one hands over to them:
//
//     programs/choice.json           the one in use, and the one on trial
//     programs/DIGEST/drover-agent
//
// So a program on trial has only to end, or to be ended by its alarm, for the one before it to be
// back. The installed program may be of any age, so this layout must stay.

#include "async/clock.hpp"
#include "base/files.hpp"

namespace drover::agent {

/// Under this flag the agent only prints `check_answer`, which shows that it can run at all.
constexpr const char* check_flag = "--check";
constexpr const char* check_answer = "drover-agent runs\n";

/// For a program on trial to log in.
constexpr Duration time_of_trial = 1min;

class Programs {
 public:
  explicit Programs(const fs::path& agent_folder);

  /// Becomes the program in use, unless this is that one or the one on trial.
  void hand_over() const;

  /// If this program is on trial, it is the one in use from now on.
  void pass_trial();

  /// The digest of a program that was put on trial and is not this one. Empty for none.
  std::string failed_trial() const;

  /// Ends any trial, and removes the programs that are not in use.
  void clear_away();

  /// Makes an empty file for a program.
  Descriptor create(const std::string& digest) const;

  /// Throws unless the file is whole, and runs on this machine.
  Task<void> check(async::Clock& clock, std::string digest) const;

  /// Becomes that program, on trial, or throws.
  void begin_trial(const std::string& digest);

 private:
  fs::path path_of(const std::string& digest) const;
  void become(const std::string& digest) const;

  fs::path agent_folder_;
  fs::path folder_;
  std::string own_;  ///< The name of the folder that this program is in.
  std::string in_use_;
  std::string on_trial_;
};

}  // namespace drover::agent
