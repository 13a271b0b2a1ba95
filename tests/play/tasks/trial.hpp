#pragma once

#include <gmock/gmock.h>

#include "play/run.hpp"

namespace drover::play::tasks {

/// Runs tasks for real, in a folder of their own, on the local connection of the host "one".
/// A second host, "two", is there to be delegated to.
class Trial {
 public:
  Trial();

  const fs::path& folder() const { return folder_.path(); }
  void write(const fs::path& name, std::string_view bytes) const;
  std::string read(const fs::path& name) const { return read_file(folder() / name); }

  /// `tasks` is a YAML list, in which `here` is the folder. Gives the exit status.
  int run(const std::string& tasks);

  /// Fails the test, saying why, unless every task passes or is ignored.
  void expect_success(const std::string& tasks);

  /// All that an output could show of the run.
  std::string everything_shown() const;

  std::string encrypted(std::string_view plain) const;

  settings::Settings settings;
  RunReach reach;
  bool check_mode = false;
  bool batches_loops = true;
  std::function<void(const TaskEnded&)> on_ending;

  std::vector<TaskEnded> endings;
  std::vector<Retrying> retries;
  std::vector<std::string> warnings;
  std::vector<std::string> prompts;

 private:
  Task<void> collect(Events::Reader reader);

  TemporaryFolder folder_;
};

}  // namespace drover::play::tasks
