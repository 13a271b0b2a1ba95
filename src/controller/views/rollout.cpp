#include "controller/views/rollout.hpp"

#include "controller/views/parties.hpp"
#include "model/rules/releases.hpp"

namespace drover::controller {

BatchReport report_on(const Scene& scene, const model::Rollout& rollout) {
  BatchReport batch;
  for (const std::string& name : rollout.units) {
    const auto unit = scene.state.find<model::Unit>(name);
    if (!unit || unit->life != wire::Life::alive) continue;
    // Being given the change made it busy, so if it is idle, it has taken it.
    if (scene.ledger.standing(party::uniter(name)) != watch::Ledger::Standing::idle ||
        scene.state.is_paused(*unit)) {
      batch.awaited.push_back(name);
      continue;
    }
    const auto& report = scene.state.get<model::Report>(name);
    const wire::Status& status = report.workload;
    if (report.failure) {
      return {.failed = name, .reason = fmt::format("failed its {} hook", report.failure->hook)};
    }
    if (status.current == "blocked")
      return {.failed = name, .reason = "is blocked: " + status.message};
    // A charm that never sets a status would hold a rollout up for ever.
    if (status.current != "active" && status.current != "unknown") batch.awaited.push_back(name);
  }
  return batch;
}

std::string way_out_of(const model::State& state, const model::Rollout& rollout) {
  const auto& application = state.get<model::Application>(rollout.application);
  if (model::is_rolled_back(state, application)) {
    return fmt::format("it is going back already: mend the unit, and `drover resume {}` goes on",
                       application.name);
  }
  const auto generation_of = [&](int release) {
    return state.get<model::Release>(model::Release::key_of(application.name, release)).generation;
  };
  const bool is_refresh = generation_of(application.floor) != generation_of(application.release);
  return fmt::format("`drover {0} {1} --rollback` goes back, and `drover resume {1}` goes on",
                     is_refresh ? "refresh" : "config", application.name);
}

}  // namespace drover::controller
