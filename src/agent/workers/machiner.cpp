#include "agent/workers/machiner.hpp"

#include "agent/link/watches.hpp"
#include "agent/station/commands.hpp"
#include "async/worker.hpp"

namespace drover::agent {
namespace {

wire::ExecResult cancel_hook(Station& station, const wire::ExecCommand& command) {
  const bool is_running = station.running.unit == command.command;
  if (is_running) station.running.stop();
  return {.id = command.id, .code = is_running ? 0 : 1};
}

Task<wire::ExecResult> carry_out(Station& station, wire::ExecCommand command) {
  if (command.kind == wire::CommandKind::shell)
    co_return co_await run_command(station, command, {});
  if (command.kind == wire::CommandKind::cancel) co_return cancel_hook(station, command);
  auto result = co_await async::attempt(station.host.converse(command));
  if (!result.ok()) result = wire::ExecResult{.code = 1, .failure = result.error().message()};
  result.value().id = command.id;
  co_return std::move(result.value());
}

/// It takes no turn among the hooks, so that an operator can look into one that hangs.
Task<void> run_on_machine(Station& station, wire::ExecCommand command) {
  const auto errand = station.errands.begin();
  const wire::ExecResult result = co_await carry_out(station, command);
  co_await station.link.call(wire::machiner::finish_command, {station.config.machine, result});
  if (command.kind == wire::CommandKind::open_session)
    co_await station.host.oversee_session(command.id);
}

/// It goes round by the controller, and so reaches the unit as `drover exec` does.
Task<Json> answer_juju_exec(Station& station, ToolCall call) {
  const std::shared_ptr<api::Client> client = co_await station.link.connection();
  co_return to_json(
      co_await client->call(wire::uniter::exec, {call.operands.at(0), call.operands.at(1)}));
}

Task<void> end_life_if_asked(Station& station) {
  const std::string& machine = station.config.machine;
  if (co_await station.link.call(wire::machiner::life, machine) == wire::Life::alive) co_return;
  if (co_await station.link.call(wire::machiner::ensure_dead, machine)) {
    throw Error(ErrorKind::terminate, "machine {} is dead", machine);
  }
}

/// A file that cannot be written is no reason to stop answering the user's commands.
void apply_ssh_keys(Station& station, const Json& model_config) {
  if (!model_config.is_object()) return;
  try {
    station.host.authorize(
        wire::parse_ssh_keys(model_config.at(wire::ssh_keys_setting).as_string()));
  } catch (const std::exception& error) {
    station.log.say(station.config.machine, wire::LogLevel::error,
                    fmt::format("cannot write the model's SSH keys: {}", error.what()));
  }
}

Task<void> follow_machine(Station& station, async::Worker& commands) {
  const std::string& machine = station.config.machine;
  Watches watches(station.link, wire::machiner::watch, machine);
  watches.add("machine", machine);
  watches.add("model-config", machine);
  watches.add(wire::commands_kind, machine);
  for (;;) {
    for (const Watches::Event& event : co_await watches.wait()) {
      if (event.watch.kind == "machine") {
        co_await end_life_if_asked(station);
      } else if (event.watch.kind == "model-config") {
        apply_ssh_keys(station, event.value);
      } else {
        for (wire::ExecCommand& command : commands_in(event.value)) {
          commands.spawn(run_on_machine(station, std::move(command)));
        }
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
  commands.spawn(station.host.serve_juju_exec(
      [&station](ToolCall call) { return answer_juju_exec(station, std::move(call)); }));
  co_await commands.run(follow_machine(station, commands));
}

}  // namespace drover::agent
