#pragma once

#include <memory>

#include "base/random.hpp"
#include "remote/communicator.hpp"
#include "remote/winrm/winrm_target.hpp"

namespace drover::remote {

class WindowsUpload;
class WinrmShells;

/// Reaches Windows through WS-Management's remote shells. Operations may run side by side. A shell
/// is kept for the next command until `disconnect`, without which it stays until Windows ends it.
///
/// A relative path starts in the user's profile folder. Windows has no modes: a new file gets its
/// folder's permissions, and one that is replaced keeps its own.
class WinrmCommunicator final : public Communicator {
 public:
  explicit WinrmCommunicator(WinrmTarget target, Duration timeout = 5min,
                             std::string script_path = windows_script_path);
  WinrmCommunicator(const WinrmCommunicator&) = delete;
  WinrmCommunicator& operator=(const WinrmCommunicator&) = delete;
  ~WinrmCommunicator() override;

  /// Logs in and opens a shell. The other operations do so themselves if they have to.
  Task<void> connect() override;

  /// Never fails, and waits only briefly for a host that has gone.
  Task<void> disconnect() override;

  Duration timeout() const override { return timeout_; }
  std::string script_path() override;

  /// Runs one line of cmd.exe, of up to 8160 characters. The status has all 32 bits, so it may be
  /// negative. What PowerShell writes to the errors as CLIXML is passed on as plain text.
  Task<int> run(std::string command, async::Streams streams) override;

  /// Runs PowerShell text of any length, which is on no command line and in no file. It finds its
  /// input in `[Console]::In` or `[Console]::OpenStandardInput()`, and not in `$input`.
  ///
  /// The status is that of `exit`, or 1 after an uncaught exception. Otherwise it is 0 if the last
  /// statement succeeded, and else the last program's status, or 1.
  Task<int> run_powershell(std::string script, async::Streams streams);

  /// The file is put in its place only once its SHA-256 has been checked there.
  Task<void> upload(std::string path, std::function<std::string()> content, mode_t mode) override;

  /// Windows chooses the interpreter by the name's ending, so no line is added. The text is encoded
  /// as that interpreter needs it.
  Task<void> upload_script(std::string path, std::string script) override;

  Task<void> upload_folder(std::string destination, std::string source) override;

 private:
  Task<void> place(WindowsUpload& upload);

  std::unique_ptr<WinrmShells> shells_;
  Duration timeout_;
  std::string script_path_;
  SecureRandom random_;
};

}  // namespace drover::remote
