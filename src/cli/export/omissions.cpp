#include "cli/export/omissions.hpp"

namespace drover::cli {
namespace {

using Omitted = std::vector<std::string>;

Omitted machines_without_units(const wire::ModelStatus& model) {
  std::set<std::string> used;
  for (const wire::ApplicationStatus& application : model.applications) {
    for (const wire::UnitStatus& unit : application.units) used.insert(unit.machine);
  }
  Omitted empty;
  for (const wire::MachineStatus& machine : model.machines) {
    if (!used.contains(machine.id)) empty.push_back(machine.id);
  }
  return empty;
}

Omitted all_that_is_paused(const wire::ModelStatus& model) {
  Omitted paused;
  if (model.is_paused) paused.emplace_back("the model");
  for (const wire::ApplicationStatus& application : model.applications) {
    if (application.is_paused) paused.push_back(application.name);
    for (const wire::UnitStatus& unit : application.units) {
      if (unit.is_paused) paused.push_back(unit.name);
    }
  }
  return paused;
}

Omitted units_behind_rollouts(const wire::ModelStatus& model) {
  Omitted behind;
  for (const wire::ApplicationStatus& application : model.applications) {
    for (const wire::UnitStatus& unit : application.units) {
      if (unit.is_behind) behind.push_back(unit.name);
    }
  }
  return behind;
}

}  // namespace

std::vector<std::string> omissions_of(const ModelToExport& model) {
  const wire::ModelStatus& status = model.status;
  Omitted secrets;
  for (const wire::SecretInfo& secret : model.secrets) {
    if (secret.owner.empty()) secrets.push_back(secret.label.empty() ? secret.id : secret.label);
  }
  Omitted settings;
  for (const auto& [name, setting] : model.config) {
    if (setting.is_set) settings.push_back(name);
  }
  Omitted constraints;
  if (status.constraints != wire::Constraints())
    constraints.push_back(wire::to_string(status.constraints));
  Omitted storage;
  for (const wire::StorageStatus& store : status.storage) storage.push_back(store.id);

  std::vector<std::string> sentences;
  const auto tell = [&](const char* what, const Omitted& names, const char* sequel) {
    if (names.empty()) return;
    sentences.push_back(
        fmt::format("the bundle lacks {} ({}): {}", what, join(names, ", "), sequel));
  };
  tell("your secrets", secrets,
       "`drover add-secret` and `drover grant-secret` make them again, with new ids");
  tell("the model's config", settings, "`drover model-config` sets it");
  tell("the model's constraints", constraints, "`drover set-model-constraints` sets them");
  tell("machines with no unit", machines_without_units(status), "`drover add-machine` adds one");
  tell("the storage itself", storage, "new units get empty storage, as their application asks");
  tell("pauses", all_that_is_paused(status), "`drover pause` makes one");
  tell("what units run until their rollout ends", units_behind_rollouts(status),
       "it has the newest charm and options");
  return sentences;
}

}  // namespace drover::cli
