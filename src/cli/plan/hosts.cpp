#include "cli/plan/hosts.hpp"

#include <algorithm>

#include "base/sorting.hpp"
#include "provider/pool/host_choice.hpp"

namespace drover::cli {
namespace {

struct MachineToPlace {
  std::string application;
  std::string* placement = nullptr;
  provider::Demand demand;
};

std::string hosts_in(const std::string& placement) {
  const std::size_t equals = placement.find('=');
  return equals == std::string::npos ? "all" : placement.substr(equals + 1);
}

/// In the order in which the controller will make them.
std::vector<MachineToPlace> machines_to_place(const charm::Bundle& bundle,
                                              const wire::ModelStatus& model, Plan& plan) {
  std::set<std::string> labels;
  for (const wire::MachineStatus& machine : model.machines) {
    if (machine.life == wire::Life::alive) labels.insert(machine.label);
  }
  std::vector<MachineToPlace> machines;
  for (wire::client::AddUnits& growth : plan.grow) {
    for (std::string& placement : growth.machines) {
      const std::string label = label_in(placement);
      const bool is_new =
          label.empty() ? split(placement, '=').front() == "new" : labels.insert(label).second;
      if (!is_new) continue;
      wire::Constraints wanted = wire::with_defaults(
          bundle.applications.at(growth.application).constraints, model.constraints);
      if (bundle.machines.contains(label)) {
        wanted = wire::with_defaults(bundle.machines.at(label), wanted);
      }
      machines.push_back({growth.application, &placement, {wanted, hosts_in(placement)}});
    }
  }
  return machines;
}

void put_most_particular_first(std::vector<MachineToPlace>& machines,
                               const provider::PoolHosts& pool) {
  std::map<std::string, std::size_t> sizes{{"all", pool.size() + 1}};
  for (const provider::PoolHost& host : pool) {
    for (const std::string& group : host.groups) ++sizes[group];
  }
  sort_stably(machines, [&](const MachineToPlace& machine) {
    const wire::Constraints& wanted = machine.demand.constraints;
    return std::tuple(sizes[machine.demand.placement], wanted.arch.empty(), -wanted.memory_mb,
                      -wanted.cores, -wanted.disk_mb);
  });
}

PlannedHost take_host_for(const MachineToPlace& machine, provider::PoolHosts& pool) {
  PlannedHost planned{.application = machine.application};
  try {
    planned.host = provider::choose_host(pool, machine.demand).name;
  } catch (const Error& refusal) {
    planned.refusal = refusal.message();
    return planned;
  }
  provider::PoolHost& host = *provider::find_pool_host(pool, planned.host);
  host.state = provider::PoolState::used;
  if (!host.hardware) planned.unproven = machine.demand.constraints;
  if (host.name != machine.demand.placement) {
    *machine.placement = fmt::format("{}={},{}", split(*machine.placement, '=').front(), host.name,
                                     machine.demand.placement);
  }
  return planned;
}

}  // namespace

std::string label_in(const std::string& placement) {
  return placement.starts_with('@') ? split(placement.substr(1), '=').front() : "";
}

int units_added_by(const wire::client::AddUnits& growth, const wire::ModelStatus& model) {
  int added = growth.count;
  for (const wire::ApplicationStatus& application : model.applications) {
    if (application.name != growth.application) continue;
    for (const auto& unit : application.units) added -= unit.life == wire::Life::alive ? 1 : 0;
  }
  return added;
}

std::string with_used_host_as_machine(const std::string& placement, const provider::PoolHosts& pool,
                                      const wire::ModelStatus& model) {
  const provider::PoolHost* const host = provider::find_pool_host(pool, label_in(placement));
  const bool is_used_here = host != nullptr && host->state == provider::PoolState::used &&
                            host->claim && host->claim->model == model.uuid;
  return is_used_here ? host->claim->machine : placement;
}

void plan_hosts(const charm::Bundle& bundle, const wire::ModelStatus& model,
                provider::PoolHosts pool, Plan& plan) {
  for (wire::client::AddUnits& growth : plan.grow) {
    growth.machines.resize(units_added_by(growth, model), "new");
    for (std::string& placement : growth.machines) {
      placement = with_used_host_as_machine(placement, pool, model);
    }
  }
  std::vector<MachineToPlace> machines = machines_to_place(bundle, model, plan);
  put_most_particular_first(machines, pool);
  for (const MachineToPlace& machine : machines) plan.hosts.push_back(take_host_for(machine, pool));
}

}  // namespace drover::cli
