#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "async/task.hpp"
#include "base/process.hpp"

namespace drover::async {

/// Where a command's input comes from and its output goes. Any may be left empty.
struct Streams {
  /// The next piece of input; an empty one ends it.
  std::function<std::string()> input;
  std::function<void(std::string_view)> output;
  std::function<void(std::string_view)> error;

  /// For input that comes in its own time: awaited before each call of `input`.
  std::function<Task<void>()> input_ready;
};

/// Waits for the next piece of input. It is empty at the end, and if there is no input.
Task<std::string> next_input(const Streams& streams);

/// An input stream that gives `text` and ends.
std::function<std::string()> input_of(std::string text);

/// Runs a command to its end and returns its exit status, as `reap_process` gives it. A daemon
/// that it leaves holding the output open delays nothing. Cancelling kills its process group.
Task<int> run_process(Command command, Streams streams);

/// Runs a command that is expected to succeed, and returns its output. Otherwise throws `failed`
/// with what the command said.
Task<std::string> run_checked(Command command, std::string input = "");

}  // namespace drover::async
