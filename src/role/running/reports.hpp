#pragma once

// Telling the operator what runs did: the hook's output, its history and its failure.

#include "role/running/transcript.hpp"

namespace drover::role {

/// Prints what changed, and keeps the tasks for `send`.
class Reporter {
 public:
  void add(const Transcript& transcript);

  /// For a run in check mode.
  void add_look(const Transcript& transcript);

  /// Gives the tasks to the hook's history.
  void send() const;

 private:
  std::vector<wire::TaskRun> tasks_;
};

/// Prints it so that status shows its place.
void report_mishap(const Mishap& mishap);

/// "a, b, c and 2 more"
std::string some_of(const std::vector<Alteration>& alterations);

}  // namespace drover::role
