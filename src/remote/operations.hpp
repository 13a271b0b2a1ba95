#pragma once

// What is done the same way through any communicator.

#include "async/retry.hpp"
#include "remote/communicator.hpp"

namespace drover::remote {

/// Whoever waits for a connection. Either may be left empty.
struct ConnectObserver {
  /// Told of each failure, and of the wait before the next attempt.
  std::function<void(const Error&, Duration)> on_failure;

  /// A task that ends when the user wants to give up.
  std::function<Task<void>()> interruption;
};

/// Tries at once, then after 1 s, doubling to 20 s, until it works, is `denied`, or the
/// communicator's timeout has passed.
Task<void> connect_patiently(async::Clock& clock, Communicator& machine,
                             ConnectObserver observer = {});

/// Runs shell text that is expected to succeed, and returns its output. Otherwise throws `failed`
/// with what the command said.
Task<std::string> run_checked(Communicator& machine, std::string command, std::string input = "");

/// All the pieces of an input or an upload, joined. Empty if there is no `input`.
std::string whole_input(const std::function<std::string()>& input);

/// `Communicator::upload_folder`, for a machine that has `tar`.
Task<void> upload_folder_with_tar(Communicator& machine, std::string destination,
                                  std::string source);

}  // namespace drover::remote
