#pragma once

// Real processes, and waiting for them. Every wait throws `timed_out` in place of hanging.

#include <gmock/gmock.h>

#include "base/process.hpp"
#include "base/time.hpp"

namespace drover::system {

constexpr Duration usual_patience = 2min;

struct Ended {
  int status = 0;
  std::string output;
  std::string error;

  std::string said() const { return output + error; }
};

/// A program that runs beside the test, and is killed if it is still running when this goes.
class Program {
 public:
  explicit Program(const Command& command, Duration patience = usual_patience,
                   const std::string& input = "");
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// Waits until it has said this, on either stream.
  void await_words(const std::string& words);

  void send_signal(int number) const;
  Ended finish();

 private:
  /// Waits for more output or the end. Returns whether there may be more.
  bool read_more();

  std::string name_;
  std::chrono::steady_clock::time_point deadline_;
  Pipe output_ = make_pipe();
  Pipe error_ = make_pipe();
  pid_t pid_ = 0;
  Descriptor process_;
  Ended ended_;
};

/// Holds a shell script at one point until the test lets it go on.
class Gate {
 public:
  explicit Gate(const fs::path& name);

  /// The shell text that waits here.
  std::string script() const;

  void await_arrival() const;
  void open() const;

 private:
  fs::path arrivals_path_;
  fs::path permits_path_;
  Descriptor arrivals_;
  Descriptor permits_;
};

/// Takes a descriptor from `watch_process`.
bool has_ended(const Descriptor& process);
void await_end(const Descriptor& process);

/// Signals a process and waits for its end.
void end_process(pid_t pid, int signal);

}  // namespace drover::system
