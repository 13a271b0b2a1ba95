#include "agent/workers/machiner.hpp"

#include "agent/link/watches.hpp"
#include "agent/station/commands.hpp"
#include "async/worker.hpp"

namespace drover::agent {
namespace {

/// It takes no turn among the hooks, so that an operator can look into one that hangs.
Task<void> run_on_machine(Station& station, wire::ExecCommand command) {
  const wire::ExecResult result = co_await run_command(station, std::move(command), {});
  co_await station.link.call(wire::machiner::finish_command, {station.config.machine, result});
}

Task<void> end_life_if_asked(Station& station) {
  const std::string& machine = station.config.machine;
  if (co_await station.link.call(wire::machiner::life, machine) == wire::Life::alive) co_return;
  if (co_await station.link.call(wire::machiner::ensure_dead, machine)) {
    throw Error(ErrorKind::terminate, "machine {} is dead", machine);
  }
}

Task<void> follow_machine(Station& station, async::Worker& commands) {
  const std::string& machine = station.config.machine;
  Watches watches(station.link, wire::machiner::watch, machine);
  watches.add("machine", machine);
  watches.add(wire::commands_kind, machine);
  for (;;) {
    for (const Watches::Event& event : co_await watches.wait()) {
      if (event.watch.kind != wire::commands_kind) {
        co_await end_life_if_asked(station);
        continue;
      }
      for (wire::ExecCommand& command : commands_in(event.value)) {
        commands.spawn(run_on_machine(station, std::move(command)));
      }
    }
  }
}

}  // namespace

Task<void> run_machiner(Station& station, std::function<void()> on_started) {
  co_await station.link.call(
      wire::machiner::start,
      {station.config.machine, station.host.hostname(), station.host.addresses()});
  on_started();
  async::Worker commands;
  co_await commands.run(follow_machine(station, commands));
}

}  // namespace drover::agent
