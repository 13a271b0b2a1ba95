#include "controller/views/settled.hpp"

#include "controller/views/obstacles.hpp"
#include "controller/views/parties.hpp"
#include "model/model_config.hpp"

namespace drover::controller {
namespace {

using Standing = watch::Ledger::Standing;

constexpr int failures_to_give_up = 3;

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
         scene.state.keys(model::group::failed_machines).empty() &&
         scene.state.keys(model::group::vacant_leaderships).empty() &&
         scene.state.keys(model::group::all<model::Rollout>()).empty();
}

std::vector<Obstacle> lasting_failures(const Scene& scene) {
  // A forced removal that the cleaner has yet to carry out may take away what failed.
  if (!scene.state.keys(model::group::all<model::Cleanup>()).empty()) return {};
  std::vector<Obstacle> failures;
  for (const auto& report : scene.state.records<model::Report>(model::group::failed_units)) {
    // A uniter that is not idle may be about to try again, after `resolved` or a new config.
    if (scene.ledger.standing(party::uniter(report->unit)) != Standing::idle) continue;
    const wire::HookFailure& failure = report->failure.value();
    if (failure.attempts >= failures_to_give_up || failure.is_cancelled ||
        !retries_hooks(scene.state)) {
      failures.push_back(failed_hook(*report));
    }
  }
  for (const auto& machine : scene.state.records<model::Machine>(model::group::failed_machines)) {
    if (machine->failures >= failures_to_give_up)
      failures.push_back(failed_machine(scene.state, *machine));
  }
  for (const auto& machine : scene.state.records<model::Machine>(model::group::ended_machines)) {
    const bool is_left =
        machine->fate == model::Fate::given_up || scene.state.info().healing_is_halted;
    if (is_left && machine->life == wire::Life::alive)
      failures.push_back(ended_machine(scene, *machine));
  }
  for (const auto& rollout : scene.state.records<model::Rollout>()) {
    if (!rollout->halted_by.empty()) failures.push_back(rollout_obstacle(scene, *rollout));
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
    add(failed_machine(scene.state, scene.state.get<model::Machine>(machine)));
  }
  for (const auto& rollout : scene.state.records<model::Rollout>())
    add(rollout_obstacle(scene, *rollout));
  for (const std::string& application : scene.state.keys(model::group::vacant_leaderships))
    add(vacancy(application));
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
