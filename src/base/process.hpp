#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace drover {

using Environment = std::map<std::string, std::string>;

/// This process's own.
Environment current_environment();

/// A program to run. No shell is involved, so arguments stay arguments.
struct Command {
  std::vector<std::string> argv;           ///< The first is looked up on this process's PATH.
  std::optional<Environment> environment;  ///< This process's own, if not given.
  fs::path directory;                      ///< This process's own, if empty.

  /// In a session of its own, it has no terminal, and can be killed with all that it started.
  bool own_session = true;

  /// Killed when the thread that started it ends, even by SIGKILL.
  bool dies_with_parent = false;

  /// Runs between fork and exec, so it may only make system calls. On failure it returns false
  /// and leaves `errno` set.
  std::function<bool()> prepare;
};

/// A child's standard descriptors. -1 is /dev/null.
struct StandardFiles {
  int input = -1;
  int output = -1;
  int error = -1;
};

/// Returns once the program is executing, and throws if it cannot be. The caller reaps it.
pid_t start_process(const Command& command, StandardFiles files);

/// Starts a program that is nobody's child here and outlives this process.
void start_daemon(const Command& command, StandardFiles files);

/// Blocks until the child ends. Returns its exit status, or 128 plus the signal that killed it.
int reap_process(pid_t pid);

/// A descriptor that becomes readable when the process ends. Empty if it is gone already.
Descriptor watch_process(pid_t pid);

struct Pipe {
  Descriptor read;
  Descriptor write;
};

Pipe make_pipe();

/// The file that this process runs.
fs::path own_program();

}  // namespace drover
