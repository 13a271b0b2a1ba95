#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/process/sudo.hpp"
#include "cli/process/teardown.hpp"
#include "controller/daemon.hpp"
#include "controller/ownership/lease.hpp"
#include "provider/pool/pool_file.hpp"

namespace drover::cli {
namespace {

constexpr Duration time_to_show_life = 5s;
constexpr Duration time_to_clean_up = 2min;

Task<wire::controller::Overview> ask_for_overview(Invocation& call) {
  Connection controller = co_await connect_to_controller(call);
  co_return co_await controller.overview();
}

/// None if the controller is not running, or does not answer.
Task<std::optional<wire::controller::Overview>> probe_controller(Invocation& call, Duration limit) {
  auto answer = co_await async::attempt(async::within(call.clock, limit, ask_for_overview(call)));
  co_return answer.ok() ? answer.value() : std::nullopt;
}

std::vector<std::string> controller_losses(
    const controller::Home& home, const std::optional<wire::controller::Overview>& overview) {
  std::vector<std::string> losses{"the controller, and all its state in " + home.root().string()};
  if (!overview) {
    losses.emplace_back("every model and every machine");
    return losses;
  }
  for (const wire::controller::ModelSummary& model : overview->models) {
    losses.push_back(fmt::format("model {}, with {} and {}", model.name,
                                 counted(model.applications, "application"),
                                 counted(model.machines, "machine")));
  }
  return losses;
}

Task<void> have_it_clean_up(Invocation& call) {
  const ControllerProcess process(call.home);
  {
    Connection controller = co_await connect_to_controller(call);
    co_await controller.call(wire::controller::kill, {});
  }
  co_await process.until_ended();
}

/// A controller's refusal stands, but one that hangs or dies leaves the work to this process.
Task<void> try_clean_end(Invocation& call, Duration limit) {
  auto outcome = co_await async::attempt(async::within(call.clock, limit, have_it_clean_up(call)));
  if (outcome.failed_with(ErrorKind::disconnected)) co_return;
  if (outcome.failed_with(ErrorKind::timed_out)) co_return;
  outcome.value();
}

Task<void> tear_down(Invocation& call) {
  if (needs_sudo(call.home)) {
    run_as_root(call, "destroy", "only root can remove these machines: run this as root");
  } else {
    co_await tear_down_by_force(call.home);
  }
}

Task<void> leave_the_others(Invocation& call) {
  if (call.home.access()) co_await controller::check_may_leave(call.home, call.clock);
  co_await ask_to_remove(call, {fmt::format("the controller in {}, but no model and no machine",
                                            call.home.root().string())});
  if (needs_sudo(call.home)) {
    run_as_root(call, "leave", "only root can remove this controller: run this as root");
  } else {
    co_await remove_controller_alone(call.home);
  }
  call.console.say("This controller is gone. The models and machines stay with the others.");
}

Task<void> end_by_force(Invocation& call) {
  if (const auto pid = call.home.controller_pid()) {
    call.console.remark("The controller does not answer, so process {} is killed.", *pid);
  } else if (!call.home.access()) {
    co_return call.home.erase();  // It never served, so there are no machines.
  }
  co_await tear_down(call);
}

/// The pool outlasts its controller, and so remembers what is left on each host.
void report_on_pool(const Invocation& call) {
  const provider::PoolHosts hosts = provider::PoolFile(call.home.root()).read();
  if (hosts.empty()) return;
  call.console.say("The pool's hosts stay enrolled, and keep their data: see `drover pool`.");
  for (const provider::PoolHost& host : hosts) {
    if (host.state != provider::PoolState::releasing) continue;
    call.console.remark("The agent is still on {}\n`drover pool remove {}` tries again.",
                        host.trouble, host.name);
  }
}

Task<void> run_kill_controller(Invocation& call) {
  for (const std::string& name : call.arguments.operands) check_controller_name(name);
  call.arguments.allow_one_of({"leave", "timeout"});
  const Duration limit = call.arguments.duration("timeout").value_or(time_to_clean_up);
  check_not_logged_in(call.home);
  if (!call.home.settings()) {
    call.console.say("There is no controller in {}, so nothing to remove.",
                     call.home.root().string());
    co_return;
  }
  if (call.arguments.has("leave")) co_return co_await leave_the_others(call);
  if (const fs::path theirs = call.home.machines_home().root(); theirs != call.home.root()) {
    throw Error(ErrorKind::refused, "the machines are in {}, so only that home can remove them",
                theirs.string())
        .with_hint("`drover kill-controller --leave` removes this controller alone");
  }
  const auto overview = co_await probe_controller(call, std::min(limit, time_to_show_life));
  if (overview) {
    std::vector<std::string> others = overview->controllers;
    std::erase(others, call.home.settings().value().listen);
    controller::check_no_peers(others);
  }
  co_await ask_to_remove(call, controller_losses(call.home, overview));
  // Whatever else answers at this address may have been restored into another home.
  if (overview && call.home.controller_pid()) co_await try_clean_end(call, limit);
  if (call.home.settings()) co_await end_by_force(call);
  call.console.say("The controller, its machines and its state are gone.");
  report_on_pool(call);
}

}  // namespace

CommandSpec kill_controller_command() {
  return {.name = "kill-controller",
          .operands = {"[NAME]", 0, 1},
          .summary = "Remove every machine, the controller and all state",
          .details =
              "No hooks run. It also works when the controller is stopped or hangs. A protected "
              "application refuses it.\nOf several controllers, the last one that runs does this. "
              "The others go first, with --leave.",
          .examples = {"drover kill-controller --no-prompt", "drover kill-controller --leave"},
          .flags = {no_prompt_flag(),
                    {.names = "--leave",
                     .help = "remove only this controller, and leave all else to the others"},
                    {.names = "-t,--timeout",
                     .value = "DURATION",
                     .help = "kill the controller if it has not ended by then (2m)"}},
          .run = run_kill_controller};
}

}  // namespace drover::cli
