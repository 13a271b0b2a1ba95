#include "cli/playbooks/model_hosts.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "data/formats.hpp"
#include "data/vault.hpp"

namespace drover::cli {
namespace {

std::string with_underscores(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

data::Dict variables_kept_by_pool(const wire::HostInventory& kept) {
  data::Vault::Plains plains;
  for (const auto& [name, plain] : kept.vaults) plains[name] = from_base64(plain);
  const data::Value variables = data::read_yaml(
      kept.variables,
      {.file = fmt::format("<the pool's host {}>", kept.name),
       .trusts_strings = true,
       .vault = std::make_shared<const data::Vault>(data::Vault::of_opened(std::move(plains)))});
  return variables.is_dict() ? variables.as_dict() : data::Dict();
}

data::Dict variables_of_machine(const std::string& model, const wire::MachineStatus& machine) {
  const auto& [inside, outside] = machine.addresses;
  data::Dict variables{{"drover_model", model},
                       {"drover_machine", machine.id},
                       {"drover_units", data::List()},
                       {"drover_leads", data::List()}};
  if (!inside.empty()) variables.set("drover_private_address", inside);
  if (!outside.empty()) variables.set("drover_public_address", outside);
  if (const std::string& address = outside.empty() ? inside : outside; !address.empty()) {
    variables.set("ansible_host", address);
  }
  return variables;
}

}  // namespace

ModelHosts hosts_of_model(const wire::ModelStatus& model,
                          const wire::client::AllMachineDetails& details) {
  ModelHosts found;
  std::map<std::string, std::size_t> positions;  // By machine.
  for (const wire::MachineStatus& machine : model.machines) {
    if (machine.life == wire::Life::dead) continue;
    ModelHost host{.name = fmt::format("{}-{}", model.name, machine.id), .machine = machine.id};
    if (const auto more = details.find(machine.id); more != details.end()) {
      if (const std::optional<wire::HostInventory>& kept = more->second.inventory) {
        host.name = kept->name;
        host.variables = variables_kept_by_pool(*kept);
        for (const std::string& group : kept->groups) found.groups[group].push_back(host.name);
      }
    }
    host.variables.update(variables_of_machine(model.name, machine));
    positions[machine.id] = found.hosts.size();
    found.hosts.push_back(std::move(host));
  }

  for (const wire::ApplicationStatus& application : model.applications) {
    std::vector<std::string> members;
    std::set<std::string> machines;
    for (const wire::UnitStatus& unit : application.units) {
      if (unit.life == wire::Life::dead || !positions.contains(unit.machine)) continue;
      const ModelHost& host = found.hosts[positions.at(unit.machine)];
      host.variables.get("drover_units").as_list().emplace_back(unit.name);
      if (unit.is_leader)
        host.variables.get("drover_leads").as_list().emplace_back(application.name);
      if (machines.insert(unit.machine).second) members.push_back(host.name);
    }
    // It takes the place of a pool's group, so that a play for `web` reaches only where web runs.
    found.groups[application.name] = members;
    found.groups[with_underscores(application.name)] = members;
  }
  return found;
}

}  // namespace drover::cli
