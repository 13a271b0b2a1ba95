#include "cli/status/filter.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "cli/status/lookup.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

/// The three kinds of name cannot be mistaken for one another, so one set holds them all.
std::set<std::string> names_matching(const wire::ModelStatus& model,
                                     const std::vector<std::string>& patterns) {
  std::vector<std::string> names;
  for (const auto& application : model.applications) names.push_back(application.name);
  for (const wire::UnitStatus* unit : all_units(model)) names.push_back(unit->name);
  for (const wire::MachineStatus& machine : model.machines) names.push_back(machine.id);

  std::set<std::string> matched;
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const std::string& name) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    if (std::ranges::none_of(names, matches)) {
      throw Error(ErrorKind::not_found, "nothing in model '{}' matches '{}'", model.name, pattern)
          .with_nearest(pattern, names);
    }
    std::ranges::copy_if(names, std::inserter(matched, matched.end()), matches);
  }
  return matched;
}

}  // namespace

wire::ModelStatus filter_status(wire::ModelStatus model, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return model;
  const std::set<std::string> matched = names_matching(model, patterns);
  std::set<std::string> shown = matched;
  for (const wire::UnitStatus* unit : all_units(model)) {
    const std::string application = wire::application_of(unit->name);
    if (matched.contains(unit->name) || matched.contains(application) ||
        matched.contains(unit->machine)) {
      shown.insert({unit->name, application, unit->machine, unit->principal,
                    wire::application_of(unit->principal)});
    }
  }

  const auto is_hidden = [&](const auto& entity) { return !shown.contains(entity.name); };
  std::erase_if(model.applications, is_hidden);
  for (auto& application : model.applications) std::erase_if(application.units, is_hidden);
  std::erase_if(model.machines, [&](const auto& machine) { return !shown.contains(machine.id); });
  std::erase_if(model.relations, [&](const wire::RelationStatus& relation) {
    return !shown.contains(relation.sides.front().application) &&
           !shown.contains(relation.sides.back().application);
  });
  return model;
}

}  // namespace drover::cli
