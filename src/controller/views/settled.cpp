#include "controller/views/settled.hpp"

#include "controller/views/parties.hpp"
#include "controller/views/status.hpp"
#include "model/model_config.hpp"

namespace drover::controller {
namespace {

using wire::client::Obstacle;
using Standing = watch::Ledger::Standing;

constexpr int failures_to_give_up = 3;

Obstacle busy(std::string entity, std::string reason) {
  return {.entity = std::move(entity), .reason = std::move(reason)};
}

std::string times(int count) {
  return count == 1 ? "once" : fmt::format("{} times", count);
}

Obstacle failed_hook(const model::Report& report) {
  const wire::HookFailure& failure = report.failure.value();
  return {.entity = report.unit,
          .reason = fmt::format("has failed its {} hook {}", failure.hook, times(failure.attempts)),
          .output = failure.output,
          .hint = fmt::format("`drover debug-log --include {0}` has all its output. Once the cause "
                              "is mended, run `drover resolved {0}`",
                              report.unit)};
}

Obstacle failed_machine(const model::Machine& machine) {
  return {.entity = "machine " + machine.id,
          .reason = fmt::format("has failed to {} {}",
                                machine.life == wire::Life::dead ? "stop" : "start",
                                times(machine.failures)),
          .output = machine.error,
          .hint = fmt::format("it is tried again by itself; `drover remove-machine {} --force` "
                              "gives it up",
                              machine.id)};
}

std::optional<Obstacle> machine_obstacle(const Scene& scene, const model::Machine& machine) {
  const std::string entity = "machine " + machine.id;
  if (machine.life == wire::Life::dead) return busy(entity, "is being stopped");
  if (machine.instance.empty()) return busy(entity, "is being started");
  if (!machine.started) return busy(entity, "is waiting for its agent to connect");
  if (is_lost(scene, machine)) {
    return Obstacle{
        .entity = entity,
        .reason = "has lost its agent",
        .hint = fmt::format("if it is gone for good, run `drover remove-machine {} --force`",
                            machine.id)};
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
    return Obstacle{.entity = unit.name,
                    .reason = activity.empty() ? "is taking in a change" : "is " + activity,
                    .output = scene.recent_output(unit.name)};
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

bool retries_hooks(const model::State& state) {
  const auto config = model::effective_config(state.get<model::ModelConfig>(model::only));
  return !config || model::ModelSettings(*config).retries_hooks;
}

}  // namespace

bool is_settled(const Scene& scene) {
  // A party is dismissed when what it looks after goes or dies, so counting them is enough.
  const std::size_t expected = party::of_controller.size() +
                               (2 * scene.state.keys(model::group::all<model::Machine>()).size()) +
                               scene.state.keys(model::group::all<model::Unit>()).size();
  return scene.ledger.present() == expected && !scene.ledger.anyone_busy() &&
         scene.state.keys(model::group::failed_units).empty() &&
         scene.state.keys(model::group::failed_machines).empty();
}

std::vector<Obstacle> lasting_failures(const Scene& scene) {
  // A forced removal that the cleaner has yet to carry out may take away what failed.
  if (!scene.state.keys(model::group::all<model::Cleanup>()).empty()) return {};
  std::vector<Obstacle> failures;
  for (const auto& report : scene.state.records<model::Report>(model::group::failed_units)) {
    // A uniter that is not idle may be about to try again, after `resolved` or a new config.
    if (scene.ledger.standing(party::uniter(report->unit)) != Standing::idle) continue;
    if (report->failure.value().attempts >= failures_to_give_up || !retries_hooks(scene.state)) {
      failures.push_back(failed_hook(*report));
    }
  }
  for (const auto& machine : scene.state.records<model::Machine>(model::group::failed_machines)) {
    if (machine->failures >= failures_to_give_up) failures.push_back(failed_machine(*machine));
  }
  return failures;
}

std::vector<Obstacle> obstacles_in(const Scene& scene) {
  const model::Keys& failed_units = scene.state.keys(model::group::failed_units);
  const model::Keys& failed_machines = scene.state.keys(model::group::failed_machines);
  std::vector<Obstacle> obstacles;
  const auto add = [&](std::optional<Obstacle> obstacle) {
    if (obstacle) obstacles.push_back(std::move(*obstacle));
  };
  for (const std::string& unit : failed_units)
    add(failed_hook(scene.state.get<model::Report>(unit)));
  for (const std::string& machine : failed_machines) {
    add(failed_machine(scene.state.get<model::Machine>(machine)));
  }
  for (const char* worker : party::of_controller) add(worker_obstacle(scene, worker));
  for (const auto& machine : scene.state.records<model::Machine>()) {
    if (!failed_machines.contains(machine->id)) add(machine_obstacle(scene, *machine));
  }
  for (const auto& unit : scene.state.records<model::Unit>()) {
    if (!failed_units.contains(unit->name)) add(unit_obstacle(scene, *unit));
  }
  return obstacles;
}

}  // namespace drover::controller
