#include "controller/workers/sweeper.hpp"

#include <limits>

#include "controller/views/parties.hpp"
#include "model/model_config.hpp"
#include "model/rules/machines.hpp"
#include "watch/kinds.hpp"

namespace drover::controller {
namespace {

/// Returns whether all are gone. One that will not stop waits for the next sweep.
Task<bool> stop_strays(Host& host, std::vector<std::string> instances) {
  bool all_stopped = true;
  for (const std::string& instance : instances) {
    host.log(wire::LogLevel::info, party::provisioner,
             fmt::format("stopping instance {}, which the model does not know", instance));
    const auto outcome = co_await async::attempt(host.provider().stop_instance(instance));
    if (outcome.ok()) continue;
    all_stopped = false;
    host.log(wire::LogLevel::error, party::provisioner, outcome.error().message());
  }
  co_return all_stopped;
}

}  // namespace

Strays strays_among(const std::vector<provider::Instance>& instances, const model::State& state) {
  Strays strays;
  for (const provider::Instance& instance : instances) {
    const long long number = parse_integer(instance.tag.machine).value_or(-1);
    if (number < 0 || number >= std::numeric_limits<int>::max()) continue;  // Not drover's tag.
    const auto machine = state.find<model::Machine>(instance.tag.machine);
    if (machine && machine->nonce == instance.tag.nonce) continue;
    strays.instances.push_back(instance.id);

    // A known machine with another nonce means that its number was given out twice.
    if (machine || number >= state.next_in(model::machine_sequence)) {
      strays.highest_unissued =
          std::max(static_cast<int>(number), strays.highest_unissued.value_or(0));
    }
  }
  return strays;
}

Task<void> sweep(Host& host) {
  const std::vector<provider::Instance> instances = co_await host.provider().instances();
  const Strays strays = strays_among(instances, host.state());
  if (strays.highest_unissued) {
    const bool is_news = host.state().info().rewind == model::Rewind::none;
    co_await host.model().change(
        [&](model::Draft& draft) { model::record_rewind(draft, *strays.highest_unissued); });
    if (is_news) {
      host.log(wire::LogLevel::error, party::provisioner,
               fmt::format("the store was rewound, so these instances are left running: {}",
                           join(strays.instances, ", ")));
    }
  }
  const model::Rewind rewind = host.state().info().rewind;
  if (rewind == model::Rewind::found) co_return;
  if (co_await stop_strays(host, strays.instances) && rewind == model::Rewind::accepted) {
    co_await host.model().change(model::forget_rewind);
  }
}

Task<void> run_sweeper(Host& host) {
  const auto config = watch::model_config(host.hub(), party::provisioner);
  const auto info =
      watch::entity(host.hub(), model::path_of<model::Info>(model::only), party::provisioner);
  Duration interval = model::ModelSettings(co_await config->next()).sweep_interval;
  info->poll();
  for (;;) {
    config->acknowledge();
    info->acknowledge();
    co_await async::within(host.world().clock, interval,
                           api::until_any_ready({config.get(), info.get()}));
    if (const auto values = config->poll()) interval = model::ModelSettings(*values).sweep_interval;
    info->poll();
    // A provider that cannot list just now is no reason to interrupt the machines being started.
    const auto outcome = co_await async::attempt(sweep(host));
    if (!outcome.ok()) {
      host.log(wire::LogLevel::error, party::provisioner, outcome.error().message());
    }
  }
}

}  // namespace drover::controller
