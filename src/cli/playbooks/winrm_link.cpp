#include "cli/playbooks/winrm_link.hpp"

#include "play/connection/helper_session.hpp"
#include "play/connection/windows/powershell.hpp"
#include "remote/winrm/winrm_communicator.hpp"

namespace drover::cli {
namespace {

using play::windows::Errand;

Errand errand_of_call(modules::Call call) {
  const data::Value content = call.arguments.get("_content");
  if (content.is_none()) return {.call = std::move(call)};
  call.arguments.erase("_content");
  return {.call = std::move(call),
          .open_content = [content] { return async::input_of(content.as_string()); }};
}

/// To a play, a refused login or certificate makes a host unreachable like any other cause.
Error as_error_of_play(const Error& error) {
  if (error.kind() != ErrorKind::denied && error.kind() != ErrorKind::timed_out) return error;
  const bool is_untrusted = error.message().find("certificate") != std::string::npos;
  return Error(ErrorKind::disconnected, "{}", error.message())
      .with_hint("{}{}", error.hint(),
                 is_untrusted ? "; ansible_winrm_ca_trust_path names that file" : "");
}

/// Its calls go to the modules in powershell/, and its shell text is PowerShell.
class WinrmLink final : public play::WindowsRemote {
 public:
  explicit WinrmLink(remote::WinrmTarget target) : communicator_(std::move(target)) {}

  Task<std::vector<data::Dict>> run(modules::Request request,
                                    const play::CallListener* listener) override {
    std::vector<Errand> errands;
    errands.reserve(request.calls.size());
    for (modules::Call& call : request.calls) errands.push_back(errand_of_call(std::move(call)));
    if (listener != nullptr && listener->sent) listener->sent();
    std::vector<data::Dict> results = co_await run_errands(*this, std::move(errands));
    if (listener == nullptr || !listener->printed) co_return results;

    for (const data::Dict& result : results) {
      for (const bool is_error : {false, true}) {
        const data::Value text = result.get(is_error ? "stderr" : "stdout");
        if (text.is_string()) co_await listener->printed(is_error, text.as_string());
      }
    }
    co_return results;
  }

  Task<int> run_raw(std::string command, async::Streams streams) override {
    auto status = co_await async::attempt(
        communicator_.run_powershell(std::move(command), std::move(streams)));
    if (!status.ok()) throw as_error_of_play(status.error());
    co_return status.value();
  }

  // A file travels with its call, as an `Errand`.
  Task<std::string> upload(std::function<std::string()> /*content*/,
                           std::string /*folder*/) override {
    throw Error(ErrorKind::not_supported, "over WinRM, files are sent only by win_copy");
  }

  Task<void> download(std::string /*path*/,
                      std::function<void(std::string_view)> /*sink*/) override {
    throw Error(ErrorKind::not_supported, "over WinRM, drover fetches no files");
  }

  Task<void> close() override { return communicator_.disconnect(); }

 private:
  remote::WinrmCommunicator communicator_;
};

}  // namespace

std::shared_ptr<play::WindowsRemote> link_over_winrm(const remote::WinrmTarget& target) {
  return std::make_shared<WinrmLink>(target);
}

}  // namespace drover::cli
