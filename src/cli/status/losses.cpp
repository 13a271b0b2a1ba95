#include "cli/status/losses.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/status/lookup.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

Error protection_error(const std::string& application, const char* detail) {
  return Error(ErrorKind::refused, "application '{}' is protected{}, so nothing was changed",
               application, detail)
      .with_hint("if it really is to go, run `drover unprotect {}` first", application);
}

}  // namespace

std::string storage_loss(const wire::ModelStatus& model, const std::string& name, bool destroys) {
  std::vector<std::string> ids;
  for (const wire::StorageStatus& storage : model.storage) {
    if (name == storage.machine || name == storage.unit ||
        name == wire::application_of(storage.unit))
      ids.push_back(storage.id);
  }
  if (ids.empty()) return "";
  if (destroys || wire::is_machine_id(name)) return ", and the storage " + join(ids, ", ");
  return fmt::format(" (the storage {} stays, with its machine)", join(ids, ", "));
}

std::string application_with_units(const wire::ApplicationStatus& application) {
  return fmt::format("application {}, with {}", application.name,
                     counted(application.units.size(), "unit"));
}

void check_unprotected(const wire::ApplicationStatus& application) {
  if (application.is_protected) throw protection_error(application.name, "");
}

void check_leaves_a_unit(const wire::ModelStatus& model, const wire::UnitStatus& unit,
                         const std::vector<std::string>& going) {
  if (unit.life != wire::Life::alive || !unit.principal.empty()) return;
  const auto stays = [&](const wire::UnitStatus& other) {
    return other.life == wire::Life::alive && std::ranges::count(going, other.name) == 0 &&
           std::ranges::count(going, other.machine) == 0;
  };
  const auto& application = find_application(model, wire::application_of(unit.name));
  if (!application.is_protected || std::ranges::any_of(application.units, stays)) return;
  throw protection_error(application.name, " and would be left no unit");
}

std::vector<std::string> contents_to_lose(const wire::ModelStatus& model) {
  std::vector<std::string> losses;
  for (const wire::ApplicationStatus& application : model.applications) {
    check_unprotected(application);
    losses.push_back(application_with_units(application));
  }
  if (!model.machines.empty()) {
    losses.push_back(
        fmt::format("{} of model {}", counted(model.machines.size(), "machine"), model.name));
  }
  for (const wire::StorageStatus& storage : model.storage)
    losses.push_back("storage " + storage.id);
  return losses;
}

}  // namespace drover::cli
