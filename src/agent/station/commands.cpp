#include "agent/station/commands.hpp"

#include "base/digest.hpp"

namespace drover::agent {

Task<int> run_in_turn(Station& station, Launch launch) {
  Running& running = station.running;
  running.unit = launch.unit;
  running.is_stopped = false;
  const std::shared_ptr<void> leaving(nullptr, [&running](void*) { running.unit.clear(); });

  std::optional<int> status;
  const auto run = [&]() -> Task<void> { status = co_await station.host.run(std::move(launch)); };
  const auto until_stopped = [&]() -> Task<void> {
    while (!running.is_stopped) co_await running.stopped.wait();
  };
  co_await async::race(run(), until_stopped());
  if (!status) throw Error(ErrorKind::interrupted, "it was cancelled");
  co_return *status;
}

Task<wire::ExecResult> run_command(Station& station, wire::ExecCommand command, Launch launch) {
  wire::ExecResult result{.id = command.id, .code = 1};
  std::string output;
  std::string error;
  const auto keep_in = [&result](std::string& kept) {
    return [&](std::string_view more) {
      const std::size_t room = wire::most_exec_output - kept.size();
      result.truncated = result.truncated || more.size() > room;
      kept += more.substr(0, room);
    };
  };
  launch.command = command.command;
  launch.streams = {.output = keep_in(output), .error = keep_in(error)};

  const auto run = [&]() -> Task<void> {
    async::Semaphore::Permit turn;
    const bool takes_turn = !launch.unit.empty();
    if (takes_turn) turn = co_await station.hook_lock.acquire();
    auto status = co_await async::attempt(takes_turn ? run_in_turn(station, launch)
                                                     : station.host.run(launch));
    if (status.ok()) {
      result.code = status.value();
    } else {
      error += status.error().message() + "\n";
    }
  };
  if (command.timeout_ms > 0) {
    result.timed_out = !co_await async::within(station.clock, Duration(command.timeout_ms), run());
  } else {
    co_await run();
  }
  result.output = to_base64(output);
  result.error = to_base64(error);
  co_return result;
}

std::vector<wire::ExecCommand> commands_in(const Json& event) {
  if (event.is_null()) return {};
  return from_json<std::vector<wire::ExecCommand>>(event);
}

}  // namespace drover::agent
