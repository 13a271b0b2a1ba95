#include "controller/views/rollout.hpp"
#include "controller/workers/workers.hpp"
#include "model/rules/releases.hpp"

namespace drover::controller {
namespace {

/// Returns whether there was a step to take.
Task<bool> step_rollout(Host& host, model::Ref<model::Rollout> rollout) {
  const std::string& name = rollout->application;
  const auto application = host.state().find<model::Application>(name);
  if (!application) co_return false;
  const bool is_moot = host.state().keys(model::group::living_units_of(name)).empty();
  const BatchReport batch = report_on(host.scene(), *rollout);
  const bool must_wait = !rollout->halted_by.empty() || !batch.awaited.empty() ||
                         application->is_paused || host.state().info().is_paused;
  if (must_wait && !is_moot) co_return false;

  co_await host.model().change([&](model::Draft& draft) {
    // The report says nothing of a release that has come since.
    if (draft->find<model::Rollout>(name) != rollout) return;
    if (draft->get<model::Application>(name).release != application->release) return;
    if (batch.failed.empty()) return model::advance_rollout(draft, name);
    draft.edit<model::Rollout>(name, [&](model::Rollout& halted) {
      halted.halted_by = batch.failed;
      halted.reason = batch.reason;
    });
  });
  co_return true;
}

}  // namespace

Task<void> run_rollouts(Host& host) {
  for (;;) {
    bool has_stepped = false;
    for (const auto& rollout : host.state().records<model::Rollout>()) {
      if (co_await step_rollout(host, rollout)) has_stepped = true;
    }
    if (!has_stepped) co_await host.stirred().wait();
  }
}

}  // namespace drover::controller
