#pragma once

#include <sys/types.h>

#include <csignal>
#include <initializer_list>
#include <string>

namespace drover::modules {

// What a call must not leave behind when a signal ends its process.

void clean_up_on_signals();

/// The child that cleans up on SIGTERM, and is to be waited for. 0 for none.
void note_running_child(pid_t child);

/// The file to remove. Empty for none.
void note_unfinished_file(const std::string& path);

/// Keeps signals waiting while it lives.
class HeldSignals {
 public:
  /// Those that end a call: held between making something and noting it.
  HeldSignals() : HeldSignals({SIGTERM, SIGHUP, SIGINT}) {}
  HeldSignals(std::initializer_list<int> numbers);
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  const sigset_t& set() const { return held_; }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace drover::modules
