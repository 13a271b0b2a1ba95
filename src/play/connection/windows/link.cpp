#include "play/connection/windows/link.hpp"

#include "play/connection/helper_session.hpp"
#include "play/connection/windows/powershell.hpp"

namespace drover::play::windows {
namespace {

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

}  // namespace

Task<std::vector<data::Dict>> Link::run(modules::Request request, const CallListener* listener) {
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

Task<int> Link::run_raw(std::string command, async::Streams streams) {
  auto status =
      co_await async::attempt(communicator_.run_powershell(std::move(command), std::move(streams)));
  if (!status.ok()) throw as_error_of_play(status.error());
  co_return status.value();
}

Task<std::string> Link::upload(std::function<std::string()> /*content*/) {
  throw Error(ErrorKind::not_supported, "over WinRM, files are sent only by win_copy");
}

Task<void> Link::download(std::string /*path*/, std::function<void(std::string_view)> /*sink*/) {
  throw Error(ErrorKind::not_supported, "over WinRM, drover fetches no files");
}

}  // namespace drover::play::windows
