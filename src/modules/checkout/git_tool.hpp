#pragma once

#include "modules/module.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

/// The host's git, with the call's `executable` and its options for ssh. It asks no questions.
class GitTool {
 public:
  using Words = std::vector<std::string>;

  /// It works in `directory`; if that is empty, in this process's own.
  GitTool(Context& context, std::string directory);

  ProgramOutput attempt(const Words& words) const;

  /// What it prints, without the last newline. None if it fails.
  std::optional<std::string> ask(const Words& words) const;

  /// As `ask`, but a failure fails the call with "Failed to PURPOSE: ...", `rc` and `stderr`.
  std::string run(std::string_view purpose, const Words& words) const;

  /// The commit that a name stands for. None if the repository lacks it.
  std::optional<std::string> commit_of(const std::string& name) const;

 private:
  Context& context_;
  Program program_;
};

}  // namespace drover::modules
