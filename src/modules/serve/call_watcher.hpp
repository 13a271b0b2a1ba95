#pragma once

#include "modules/system/program_watcher.hpp"

namespace drover::modules {

/// Times one call and its programs, and sends its command's output in frames as that comes.
///
/// The output is kept for the result in any case, so this needs no buffer of its own, and a slow
/// reader never holds the command up: what the reader has not taken follows after the call.
class CallWatcher final : public ProgramWatcher {
 public:
  /// `frames` is a pipe, or -1 if the output is not wanted.
  CallWatcher(std::int64_t request, int frames);
  CallWatcher(const CallWatcher&) = delete;
  CallWatcher& operator=(const CallWatcher&) = delete;
  ~CallWatcher() override;

  void program_starts(bool is_shown) override;
  void program_ends() override;
  int pass_on(const ProgramOutput& so_far) override;

  /// In nanoseconds: the call's time so far, and the part of it that was spent in programs.
  data::List times() const;

  /// Waits until the rest of the output is sent.
  void pass_on_rest(const data::Dict& result);

 private:
  struct Progress;

  /// Tells whether there was anything to send.
  bool send_piece(const char* field, std::string_view all, std::size_t& sent) const;

  std::int64_t request_;
  int frames_;
  Deadline start_;
  Progress* progress_;  ///< In shared memory, since a call with a timeout runs in a fork.
};

}  // namespace drover::modules
