#include "cli/calls/execution.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "async/descriptors.hpp"
#include "base/digest.hpp"

namespace drover::cli {
namespace {

/// A file, or a device such as /dev/null, is always ready, and cannot be waited for.
Task<std::string> next_input(int input) {
  if (input < 0) co_return "";
  struct stat status{};
  fstat(input, &status);
  if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(input) != 0)
    co_await async::readable(input);
  co_return read_some(input);
}

}  // namespace

Task<ExecOutcomes> exec_side_by_side(Connection& model, ExecTargets targets,
                                     wire::ExecCommand command) {
  ExecOutcomes outcomes;
  const auto exec_on = [&](std::string target) -> Task<void> {
    outcomes.emplace(target,
                     co_await async::attempt(model.call(wire::client::exec, {target, command})));
  };
  std::vector<Task<void>> tasks;
  for (const std::string& target : targets) tasks.push_back(exec_on(target));
  co_await async::run_all(std::move(tasks));
  co_return outcomes;
}

Task<int> run_session(Connection& model, std::string machine, std::string command,
                      StandardFiles files) {
  using enum wire::CommandKind;
  const auto ask = [&](wire::ExecCommand step) -> Task<wire::ExecResult> {
    wire::ExecResult result = co_await model.call(wire::client::exec, {machine, std::move(step)});
    if (result.failure)
      throw Error(ErrorKind::failed, "on machine {}: {}", machine, *result.failure);
    co_return result;
  };
  wire::ExecResult last = co_await ask({.command = std::move(command), .kind = open_session});
  const std::string session = last.id;

  const auto send_input = [&]() -> Task<void> {
    for (bool has_more = true; has_more;) {
      const std::string bytes = co_await next_input(files.input);
      // The command may end before its input does.
      const auto sent = co_await async::attempt(
          ask({.command = session, .kind = write_session, .input = to_base64(bytes)}));
      has_more = sent.ok() && !bytes.empty();
    }
    co_await async::forever();
  };
  const auto pass_output = [&]() -> Task<void> {
    while (last.is_running) {
      last = co_await ask({.command = session, .kind = read_session});
      write_all(files.output, from_base64(last.output));
      write_all(files.error, from_base64(last.error));
    }
  };
  co_await async::race(send_input(), pass_output());
  co_return last.code;
}

}  // namespace drover::cli
