#include "cli/export/placements.hpp"

#include <algorithm>

#include "wire/names.hpp"

namespace drover::cli {
namespace {

/// A unit, as a bundle counts it.
struct Tenant {
  const wire::ApplicationStatus* application = nullptr;
  std::size_t position = 0;
};

class PlacementWriter {
 public:
  explicit PlacementWriter(const ModelToExport& model) : model_(model) {
    for (const wire::MachineStatus& machine : model.status.machines) labels_.insert(machine.label);
  }

  ExportedPlacements write() && {
    std::map<std::string, std::vector<Tenant>> tenants;
    for (const wire::ApplicationStatus& application : model_.status.applications) {
      if (application.subordinate) continue;
      written_.to[application.name].assign(application.units.size(), "new");
      for (std::size_t at = 0; at < application.units.size(); ++at) {
        tenants[application.units[at].machine].push_back({&application, at});
      }
    }
    for (const wire::MachineStatus& machine : model_.status.machines) {
      if (!tenants.contains(machine.id) || !model_.details.contains(machine.id)) continue;
      place(machine, model_.details.at(machine.id), tenants.at(machine.id));
    }
    for (auto& [application, to] : written_.to) {
      if (std::ranges::count(to, "new") == std::ssize(to)) to.clear();
    }
    return std::move(written_);
  }

 private:
  void put(const Tenant& tenant, std::string placement) {
    written_.to.at(tenant.application->name).at(tenant.position) = std::move(placement);
  }

  void place(const wire::MachineStatus& machine, const wire::client::MachineDetails& details,
             const std::vector<Tenant>& tenants) {
    const std::string asked = details.placement.substr(details.placement.rfind(',') + 1);
    if (model_.pool.hosts.contains(asked)) {
      for (const Tenant& tenant : tenants) put(tenant, "host=" + asked);
      return;
    }
    const Tenant& first = tenants.front();
    const wire::Constraints usual =
        wire::with_defaults(first.application->constraints, model_.status.constraints);
    const bool is_usual = details.constraints == usual;
    if (asked != "all" && model_.pool.groups.contains(asked)) {
      // A group's machine has no number in a bundle, so others can only name its first unit.
      if (is_usual &&
          std::ranges::adjacent_find(tenants, {}, &Tenant::application) == tenants.end()) {
        for (const Tenant& tenant : tenants)
          put(tenant, fmt::format("{}/{}", first.application->name, first.position));
        put(first, "group=" + asked);
        return;
      }
      written_.omissions.push_back(
          fmt::format("the bundle cannot say that machine {} is to be of the pool's group '{}'",
                      machine.id, asked));
    }
    if (is_usual && tenants.size() == 1) return;
    const std::string number = number_for(machine);
    JsonObject entry;
    if (details.constraints != wire::Constraints())
      entry["constraints"] = wire::to_string(details.constraints);
    written_.machines[number] = entry;
    for (const Tenant& tenant : tenants) put(tenant, number);
  }

  /// `up` finds a bundle's machine by its label, so no machine may get another's.
  std::string number_for(const wire::MachineStatus& machine) {
    if (wire::is_machine_id(machine.label) && !written_.machines.contains(machine.label)) {
      return machine.label;
    }
    long long number = parse_integer(machine.id).value_or(0);
    while (!labels_.insert(std::to_string(number)).second) ++number;
    return std::to_string(number);
  }

  const ModelToExport& model_;
  std::set<std::string> labels_;
  ExportedPlacements written_;
};

}  // namespace

ExportedPlacements placements_of(const ModelToExport& model) {
  return PlacementWriter(model).write();
}

}  // namespace drover::cli
