#include "controller/web/metrics.hpp"

#include <unistd.h>

#include <ctime>

#include "controller/views/parties.hpp"
#include "controller/views/settled.hpp"
#include "controller/views/status.hpp"
#include "controller/web/exposition.hpp"

namespace drover::controller::web {
namespace {

namespace metric {
constexpr Metric settled{"drover_model_settled", "gauge",
                         "Whether `drover wait` would succeed now."};
constexpr Metric machines{"drover_machines", "gauge", "Machines by the status of their agent."};
constexpr Metric instances{"drover_instances", "gauge",
                           "Machines by the status of their instance."};
constexpr Metric applications{"drover_applications", "gauge", "Applications by status."};
constexpr Metric units{"drover_units", "gauge", "Units by the status of their workload."};
constexpr Metric unit_agents{"drover_unit_agents", "gauge", "Units by the status of their agent."};
constexpr Metric agents{"drover_agents_connected", "gauge", "Machines whose agent is connected."};
constexpr Metric hook_runs{"drover_hook_runs_total", "counter", "Hooks that have ended."};
constexpr Metric hook_failures{"drover_hook_failures_total", "counter", "Hooks that have failed."};
constexpr Metric hook_time{"drover_hook_duration_seconds", "histogram", "How long hooks took."};
constexpr Metric readers{"drover_event_readers", "gauge", "Readers of the model's events."};
constexpr Metric drops{"drover_event_drops_total", "counter",
                       "Times that a reader fell behind, and had to start from the present state."};
constexpr Metric memory{"process_resident_memory_bytes", "gauge",
                        "The controller's resident memory."};
constexpr Metric processor{"process_cpu_seconds_total", "counter",
                           "The controller's user and system CPU time."};
}  // namespace metric

Labels with_label(Labels labels, std::string name, std::string value) {
  labels.emplace_back(std::move(name), std::move(value));
  return labels;
}

/// Counts things by a status. Each of the `usual` ones has a sample even at 0, so that a series
/// does not come and go.
template <typename Things, typename Member>
void add_census(Exposition& page, const Metric& metric, const Labels& labels, const Things& things,
                Member status, const std::vector<std::string_view>& usual) {
  std::map<std::string_view, int> counts;
  for (const std::string_view name : usual) counts[name] = 0;
  for (const auto& thing : things) ++counts[(thing.*status).current];
  for (const auto& [name, count] : counts) {
    page.add(metric, with_label(labels, "status", std::string(name)), count);
  }
}

void add_statuses(Exposition& page, const Labels& model, const wire::ModelStatus& status) {
  const std::vector workloads(workloads_worst_first.begin(), workloads_worst_first.end());
  add_census(page, metric::machines, model, status.machines, &wire::MachineStatus::agent,
             {"pending", "started", "down", "stopped"});
  add_census(page, metric::instances, model, status.machines, &wire::MachineStatus::instance,
             {"pending", "running", "ended", "provisioning error"});
  add_census(page, metric::applications, model, status.applications,
             &wire::ApplicationStatus::status, workloads);
  for (const wire::ApplicationStatus& application : status.applications) {
    const Labels labels = with_label(model, "application", application.name);
    add_census(page, metric::units, labels, application.units, &wire::UnitStatus::workload,
               workloads);
    add_census(page, metric::unit_agents, labels, application.units, &wire::UnitStatus::agent,
               {"allocating", "executing", "paused", "idle", "lost"});
  }
}

void add_hooks(Exposition& page, const Labels& model, const Host& host) {
  const HookTally& tally = host.hook_tally();
  for (const std::string& name : host.state().keys(model::group::all<model::Application>())) {
    const Labels labels = with_label(model, "application", name);
    const auto runs =
        tally.by_application.contains(name) ? tally.by_application.at(name) : HookTally::Runs{};
    page.add(metric::hook_runs, labels, static_cast<double>(runs.all));
    page.add(metric::hook_failures, labels, static_cast<double>(runs.failed));
  }
  const auto add_bucket = [&](const std::string& bound, std::uint64_t runs) {
    page.add(metric::hook_time, with_label(model, "le", bound), static_cast<double>(runs),
             "_bucket");
  };
  for (std::size_t index = 0; index < HookTally::bounds.size(); ++index) {
    const std::chrono::duration<double> bound = HookTally::bounds.at(index);
    add_bucket(fmt::to_string(bound.count()), tally.within.at(index));
  }
  add_bucket("+Inf", tally.runs);
  page.add(metric::hook_time, model, tally.time.count(), "_sum");
  page.add(metric::hook_time, model, static_cast<double>(tally.runs), "_count");
}

void add_model(Exposition& page, Host& host) {
  const Scene scene = host.scene();
  const wire::ModelStatus status =
      status_of(scene, host.provider().caveat(), host.provider().guard());
  const Labels model{{"model", status.name}};
  const auto is_connected = [&](const wire::MachineStatus& machine) {
    return scene.ledger.standing(party::machiner(machine.id)) != watch::Ledger::Standing::absent;
  };
  add_statuses(page, model, status);
  add_hooks(page, model, host);
  page.add(metric::settled, model, is_settled(scene) ? 1 : 0);
  page.add(metric::agents, model,
           static_cast<double>(std::ranges::count_if(status.machines, is_connected)));
  page.add(metric::readers, model, static_cast<double>(host.events().readers()));
  page.add(metric::drops, model, static_cast<double>(host.events().drops()));
}

void add_process(Exposition& page) {
  const double resident_pages = std::stod(split(read_file("/proc/self/statm"), ' ').at(1));
  page.add(metric::memory, {}, resident_pages * getpagesize());
  page.add(metric::processor, {}, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

}  // namespace

std::string metrics_of(const std::vector<std::shared_ptr<Host>>& hosts) {
  Exposition page;
  for (const auto& host : hosts) add_model(page, *host);
  add_process(page);
  return page.text();
}

}  // namespace drover::controller::web
