#pragma once

#include <string>

#include "async/child_process.hpp"
#include "base/files.hpp"
#include "base/time.hpp"

namespace drover::remote {

constexpr const char* posix_script_path = "/tmp/drover-%RAND%.sh";

/// In the user's profile folder, which is private.
constexpr const char* windows_script_path = "drover-%RAND%.ps1";

/// The one way to reach a machine. A lost connection throws `disconnected`; it is never an exit
/// status. `WinrmCommunicator` says what differs on Windows.
class Communicator {
 public:
  virtual ~Communicator() = default;

  /// One attempt. Throws `denied` for a failure that trying again cannot mend.
  virtual Task<void> connect() = 0;
  virtual Task<void> disconnect() = 0;

  /// How long to keep trying to connect.
  virtual Duration timeout() const = 0;

  /// A fresh path on the machine for a script.
  virtual std::string script_path() = 0;

  /// Runs shell text to its end, and returns its exit status.
  virtual Task<int> run(std::string command, async::Streams streams) = 0;

  /// Replaces the file at `path`. It has `mode` from its creation.
  virtual Task<void> upload(std::string path, std::function<std::string()> content,
                            mode_t mode) = 0;

  /// Executable by its owner only, and with `#!/bin/sh` added if it has no such line.
  virtual Task<void> upload_script(std::string path, std::string script) = 0;

  /// With a trailing slash, `source` means its contents; without, the folder itself.
  virtual Task<void> upload_folder(std::string destination, std::string source) = 0;
};

}  // namespace drover::remote
