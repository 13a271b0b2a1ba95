#include "remote/operations.hpp"

#include "base/text.hpp"

namespace drover::remote {

Task<void> connect_patiently(async::Clock& clock, Communicator& machine, ConnectObserver observer) {
  async::RetryRule rule{
      .backoff = {.first = 1s, .longest = 20s},
      .timeout = machine.timeout(),
      .is_fatal = [](const Error& error) { return error.kind() == ErrorKind::denied; },
      .on_failure = std::move(observer.on_failure),
      .interruption = std::move(observer.interruption)};
  return async::retry(clock, std::move(rule), [&machine] { return machine.connect(); });
}

Task<std::string> run_checked(Communicator& machine, std::string command, std::string input) {
  std::string output;
  std::string complaint;
  const int status =
      co_await machine.run(command, {.input = async::input_of(std::move(input)),
                                     .output = [&](std::string_view more) { output += more; },
                                     .error = [&](std::string_view more) { complaint += more; }});
  if (status != 0) {
    throw Error(ErrorKind::failed, "`{}` ended with status {}: {}", command, status,
                valid_utf8(trim(complaint)));
  }
  co_return output;
}

}  // namespace drover::remote
