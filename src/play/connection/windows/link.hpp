#pragma once

#include "play/connection/connections.hpp"
#include "remote/winrm/winrm_communicator.hpp"

namespace drover::play::windows {

/// A host that is reached over WinRM. Its calls go to the modules in powershell/, and its shell
/// text is PowerShell.
class Link final : public Remote {
 public:
  explicit Link(remote::WinrmTarget target) : communicator_(std::move(target)) {}

  Task<std::vector<data::Dict>> run(modules::Request request,
                                    const CallListener* listener) override;
  Task<int> run_raw(std::string command, async::Streams streams) override;

  // These throw `not_supported`: a file travels with its call, as an `Errand`.
  Task<std::string> upload(std::function<std::string()> content) override;
  Task<void> download(std::string path, std::function<void(std::string_view)> sink) override;

  /// Ends its shells on the host. The next call logs in anew.
  Task<void> close() { return communicator_.disconnect(); }

 private:
  remote::WinrmCommunicator communicator_;
};

}  // namespace drover::play::windows
