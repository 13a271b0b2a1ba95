#include "controller/views/obstacles.hpp"

#include "controller/views/parties.hpp"
#include "controller/views/rollout.hpp"
#include "controller/views/status.hpp"
#include "model/rules/healing.hpp"
#include "model/rules/storage.hpp"

namespace drover::controller {
namespace {

using Standing = watch::Ledger::Standing;

Obstacle busy(std::string entity, std::string reason) {
  return {.entity = std::move(entity), .reason = std::move(reason)};
}

std::string times(int count) {
  return count == 1 ? "once" : fmt::format("{} times", count);
}

std::string command_to_resume(const model::State& state, const model::Unit& unit) {
  if (state.info().is_paused) return "drover resume";
  return "drover resume " + (unit.is_paused ? unit.name : unit.application);
}

std::string command_to_resume(const model::State& state, const model::Machine& machine) {
  if (state.info().healing_is_halted) return "drover resume";
  for (const auto& unit : state.records<model::Unit>(model::group::units_on(machine.id))) {
    if (state.is_paused(*unit)) return command_to_resume(state, *unit);
  }
  return "drover resume";
}

/// The machine as an argument of a command that gives it up.
std::string to_give_up(const model::State& state, const model::Machine& machine) {
  const bool is_bare = model::living_storage(state, model::group::storage_on(machine.id)).empty();
  return is_bare ? machine.id : machine.id + " --destroy-storage";
}

Obstacle paused_unit(const model::State& state, const model::Unit& unit) {
  return {.entity = unit.name,
          .reason = "is paused, and has hooks waiting",
          .hint = fmt::format("`{}` lets them run", command_to_resume(state, unit))};
}

}  // namespace

Obstacle failed_hook(const model::Report& report) {
  const wire::HookFailure& failure = report.failure.value();
  return {.entity = report.unit,
          .reason = failure.is_cancelled ? fmt::format("had its {} hook cancelled", failure.hook)
                                         : fmt::format("has failed its {} hook {}", failure.hook,
                                                       times(failure.attempts)),
          .output = failure.output,
          .hint = fmt::format("`drover debug-log --include {0}` has all its output. Once the cause "
                              "is mended, run `drover resolved {0}`",
                              report.unit)};
}

Obstacle failed_machine(const model::State& state, const model::Machine& machine) {
  return {.entity = "machine " + machine.id,
          .reason = fmt::format("has failed to {} {}",
                                machine.life == wire::Life::dead ? "stop" : "start",
                                times(machine.failures)),
          .output = machine.error,
          .hint = fmt::format("it is tried again by itself; `drover remove-machine {} --force` "
                              "gives it up",
                              to_give_up(state, machine))};
}

std::optional<Obstacle> machine_obstacle(const Scene& scene, const model::Machine& machine) {
  const std::string entity = "machine " + machine.id;
  if (machine.life == wire::Life::dead) return busy(entity, "is being stopped");
  if (machine.fate != model::Fate::running) return ended_machine(scene, machine);
  if (!machine.started && !machine.error.empty()) {
    return Obstacle{.entity = entity, .reason = "does not answer yet", .output = machine.error};
  }
  if (machine.instance.empty()) return busy(entity, "is being started");
  if (!machine.started) return busy(entity, "is waiting for its agent to connect");
  if (is_lost(scene, machine)) {
    return Obstacle{.entity = entity,
                    .reason = "has lost its agent",
                    .output = machine.error,
                    .hint = fmt::format("if it is gone for good, run `drover replace {0}` or "
                                        "`drover remove-machine {0} --force`",
                                        to_give_up(scene.state, machine))};
  }
  if (scene.ledger.standing(party::machiner(machine.id)) == Standing::idle &&
      scene.ledger.standing(party::deployer(machine.id)) == Standing::idle) {
    return std::nullopt;
  }
  return busy(entity, "is taking in a change");
}

std::optional<Obstacle> unit_obstacle(const Scene& scene, const model::Unit& unit) {
  const std::string uniter = party::uniter(unit.name);
  const Standing standing = scene.ledger.standing(uniter);
  if (standing == Standing::idle) return std::nullopt;
  if (standing == Standing::busy) {
    const std::string activity = scene.ledger.activity(uniter);
    if (activity == wire::uniter::held_activity) return paused_unit(scene.state, unit);
    return Obstacle{
        .entity = unit.name,
        .reason = activity.empty() ? "is taking in a change" : "is " + activity,
        .output = scene.recent_output(unit.name),
        .hint = activity.empty()
                    ? ""
                    : fmt::format("if it hangs, `drover cancel {}` ends it", unit.name)};
  }
  if (unit.life == wire::Life::dead) return busy(unit.name, "is being removed");
  if (scene.ledger.standing(party::machiner(unit.machine)) == Standing::absent) {
    return busy(unit.name, "is waiting for machine " + unit.machine);
  }
  return Obstacle{
      .entity = unit.name,
      .reason = "is being set up by its machine's agent",
      .hint = fmt::format("if that lasts, see `drover debug-log --include {}`", unit.machine)};
}

std::optional<Obstacle> worker_obstacle(const Scene& scene, const std::string& worker) {
  if (scene.ledger.standing(worker) == Standing::idle) return std::nullopt;
  const auto trouble = scene.troubles.find(worker);
  if (trouble == scene.troubles.end()) return busy("the " + worker, "has work left");
  return Obstacle{.entity = "the " + worker,
                  .reason = "is trying again after an error",
                  .output = trouble->second};
}

Obstacle ended_machine(const Scene& scene, const model::Machine& machine) {
  const model::State& state = scene.state;
  Obstacle obstacle{.entity = "machine " + machine.id, .reason = "has ended, and is being healed"};
  if (machine.fate == model::Fate::ended) {
    if (model::is_ready_to_heal(state, machine)) return obstacle;
    obstacle.reason = state.info().healing_is_halted
                          ? "has ended, and healing is halted, since many machines vanished at once"
                          : "has ended, and healing is paused";
    obstacle.hint = fmt::format("`{}` lets it go on; `drover replace {}` replaces this one",
                                command_to_resume(state, machine), to_give_up(state, machine));
    return obstacle;
  }
  obstacle.reason = "has ended, and is not replaced unasked";
  for (const auto& unit : state.records<model::Unit>(model::group::units_on(machine.id))) {
    const std::string why = model::why_not_replaced(state, *unit);
    if (!why.empty()) obstacle.output += fmt::format("{} {}\n", unit->name, why);
  }
  obstacle.hint = fmt::format(
      "restarting the controller starts it again if its files are left; "
      "`drover replace {}` gives them up",
      to_give_up(state, machine));
  return obstacle;
}

Obstacle rollout_obstacle(const Scene& scene, const model::Rollout& rollout) {
  const std::string entity = "the rollout of " + rollout.application;
  if (!rollout.halted_by.empty()) {
    const auto report = scene.state.find<model::Report>(rollout.halted_by);
    return {.entity = entity,
            .reason = fmt::format("is halted, since {} {}", rollout.halted_by, rollout.reason),
            .output = report && report->failure ? report->failure->output : "",
            .hint = way_out_of(scene.state, rollout)};
  }
  const std::vector<std::string> awaited = report_on(scene, rollout).awaited;
  return {.entity = entity,
          .reason = awaited.empty()
                        ? "has yet to begin its next batch"
                        : fmt::format("waits for {} to be active and idle", join(awaited, ", ")),
          .hint = way_out_of(scene.state, rollout)};
}

Obstacle vacancy(const std::string& application) {
  return busy(application, fmt::format("has no leader until the last one's lease ends, within {}",
                                       format_duration(wire::uniter::lease_time)));
}

}  // namespace drover::controller
