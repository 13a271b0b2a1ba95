#include "cli/plan/plan.hpp"

#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "cli/plan/hosts.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

using SidePair = std::array<wire::Side, 2>;

Error still_dying(const std::string& what) {
  return Error(ErrorKind::refused, "{} is still being removed, so nothing was changed", what)
      .with_hint("run `drover wait` to see it go, then `drover up` again");
}

bool same_value(const Json& left, const Json& right) {
  if (!left.is_double() || !right.is_double()) return left == right;
  // Boost.JSON reads a float's last digit inexactly, so one may return from the store a hair off.
  constexpr double tolerance = 1e-14;
  return std::abs(left.get_double() - right.get_double()) <=
         tolerance * std::abs(left.get_double());
}

JsonObject config_difference(const JsonObject& wanted, const JsonObject& present) {
  JsonObject changes;
  for (const auto& option : wanted) {
    const Json* value = present.if_contains(option.key());
    if (!same_value(option.value(), value != nullptr ? *value : Json())) changes.insert(option);
  }
  for (const auto& option : present) {
    if (!wanted.contains(option.key())) changes[option.key()] = nullptr;
  }
  return changes;
}

template <typename T>
std::optional<T> if_different(T wanted, T present) {
  return wanted == present ? std::nullopt : std::optional(wanted);
}

int units_wanted(const charm::BundleApplication& application) {
  return std::max(application.units, application.min_units);
}

void plan_units(const charm::BundleApplication& wanted, const wire::ApplicationStatus& present,
                Plan& plan) {
  if (wanted.charm->metadata.subordinate) return;  // Its units follow its principals'.
  std::vector<std::string> living;
  for (const wire::UnitStatus& unit : present.units) {
    if (unit.life == wire::Life::alive) living.push_back(unit.name);
  }
  const int count = units_wanted(wanted);
  if (std::ssize(living) < count) {
    const std::vector<std::string>& places = wanted.placements;
    plan.grow.push_back(
        {.application = present.name,
         .count = count,
         .machines = {places.begin() + std::min(std::ssize(living), std::ssize(places)),
                      places.end()},
         .up_to = true});
  }
  for (; std::ssize(living) > count; living.pop_back()) plan.keep.units.push_back(living.back());
}

void add_machine_constraints(const charm::Bundle& bundle, wire::client::AddUnits& growth) {
  for (const std::string& placement : growth.machines) {
    const auto machine = bundle.machines.find(label_in(placement));
    if (machine != bundle.machines.end()) growth.constraints[placement] = machine->second;
  }
}

void plan_release(const charm::BundleApplication& wanted, const wire::ApplicationStatus& present,
                  Plan& plan) {
  bool refreshes = wanted.charm->id != present.charm_id;
  for (const auto& [name, resource] : wanted.resources) {
    if (present.resources.contains(name) && present.resources.at(name) == resource.digest) continue;
    plan.attach.emplace_back(present.name, name);
    refreshes = refreshes || !present.units.empty();
  }
  // A refresh drops the options that the new charm lacks, or has in another type.
  JsonObject kept;
  for (const auto& option : present.config) {
    if (wanted.charm->metadata.options.contains(option.key())) kept.insert(option);
  }
  const wire::client::UpdateApplication change{
      .application = present.name,
      .config = config_difference(wanted.options, kept),
      .is_trusted = if_different(wanted.is_trusted, present.is_trusted),
      .constraints = if_different(wanted.constraints, present.constraints),
      .storage = if_different(wanted.storage, present.storage),
      .charm_id = refreshes ? std::optional(wanted.charm->id) : std::nullopt,
      .batch = if_different(wanted.batch, present.batch)};
  if (!change.config.empty() || change.is_trusted || change.constraints || change.storage ||
      change.charm_id || change.batch) {
    plan.configure.push_back(change);
  }
}

void plan_application(const charm::BundleApplication& wanted,
                      const wire::ApplicationStatus& present, Plan& plan) {
  if (present.life != wire::Life::alive)
    throw still_dying(fmt::format("application '{}'", present.name));
  plan_release(wanted, present, plan);
  plan_units(wanted, present, plan);
  const bool moves_networks = !wanted.exposed_to.empty() && wanted.exposed_to != present.exposed_to;
  const wire::client::UpdateApplication change{
      .application = present.name,
      .exposed =
          moves_networks ? std::optional(true) : if_different(wanted.exposed, present.exposed),
      .exposed_to = moves_networks ? std::vector(wanted.exposed_to.begin(), wanted.exposed_to.end())
                                   : std::vector<std::string>(),
      .min_units = if_different(wanted.min_units, present.min_units),
      .is_protected = if_different(wanted.is_protected, present.is_protected)};
  if (change.exposed || change.min_units || change.is_protected) plan.adjust.push_back(change);
}

void plan_applications(const charm::Bundle& bundle, const wire::ModelStatus& model, Plan& plan) {
  for (const auto& [name, wanted] : bundle.applications) {
    const auto present =
        std::ranges::find(model.applications, name, &wire::ApplicationStatus::name);
    if (present != model.applications.end()) {
      plan_application(wanted, *present, plan);
      continue;
    }
    plan.deploy.push_back(
        {.application = name, .charm_id = wanted.charm->id, .config = wanted.options});
    plan_application(wanted, {.name = name, .charm_id = wanted.charm->id, .config = wanted.options},
                     plan);
  }
  for (const wire::ApplicationStatus& present : model.applications) {
    if (present.life == wire::Life::alive && !bundle.applications.contains(present.name)) {
      plan.keep.applications.push_back(present.name);
    }
  }
  std::ranges::sort(plan.grow, {}, [&](const wire::client::AddUnits& growth) {
    return std::pair(bundle.applications.at(growth.application).rank, growth.application);
  });
}

bool has_side(const wire::RelationStatus& relation, const wire::Side& side) {
  return std::ranges::any_of(relation.sides, [&](const wire::Side& own) {
    return own.application == side.application && own.endpoint.name == side.endpoint.name;
  });
}

bool joins(const wire::RelationStatus& relation, const SidePair& sides) {
  return has_side(relation, sides[0]) && has_side(relation, sides[1]);
}

/// Removals come last, so an endpoint's limit must allow for the old relations and the new.
void check_has_room(const wire::Side& side, const wire::ModelStatus& model, const Plan& plan) {
  if (side.endpoint.limit == 0) return;
  const auto present = std::ranges::count_if(
      model.relations, [&](const auto& relation) { return has_side(relation, side); });
  const auto planned = std::ranges::count_if(plan.relate, [&](const auto& relation) {
    return relation.first == side.label() || relation.second == side.label();
  });
  if (present + planned <= side.endpoint.limit) return;
  throw Error(ErrorKind::refused, "{} takes at most {}, so nothing was changed", side.label(),
              counted(side.endpoint.limit, "relation"))
      .with_hint("make room with `drover remove-relation` and `drover wait` first");
}

void plan_new_relations(const charm::Bundle& bundle, const wire::ModelStatus& model, Plan& plan) {
  for (const SidePair& sides : bundle.relations) {
    const auto present = std::ranges::find_if(
        model.relations, [&](const auto& relation) { return joins(relation, sides); });
    if (present == model.relations.end()) {
      plan.relate.push_back({.first = sides[0].label(), .second = sides[1].label()});
      for (const wire::Side& side : sides) check_has_room(side, model, plan);
    } else if (present->life != wire::Life::alive) {
      throw still_dying(fmt::format("relation {} {}", sides[0].label(), sides[1].label()));
    }
  }
}

void plan_surplus_relations(const charm::Bundle& bundle, const wire::ModelStatus& model,
                            Plan& plan) {
  const auto stays = [&](const wire::Side& side) {
    return bundle.applications.contains(side.application);
  };
  for (const wire::RelationStatus& relation : model.relations) {
    const bool is_peer = relation.sides.size() == 1;
    const bool is_wanted = std::ranges::any_of(
        bundle.relations, [&](const SidePair& sides) { return joins(relation, sides); });
    if (is_peer || is_wanted || relation.life != wire::Life::alive) continue;
    if (!std::ranges::all_of(relation.sides, stays)) continue;
    plan.keep.relations.push_back(
        {.first = relation.sides[0].label(), .second = relation.sides[1].label()});
  }
}

/// The controller would refuse these too, but only after the rest of the plan was applied.
void check_spares_the_protected(const charm::Bundle& bundle, const wire::ModelStatus& model,
                                const Surplus& removals) {
  for (const std::string& name : removals.applications) {
    check_unprotected(find_application(model, name));
  }
  for (const std::string& unit : removals.units) {
    const std::string name = wire::application_of(unit);
    const charm::BundleApplication& wanted = bundle.applications.at(name);
    if (!wanted.is_protected || units_wanted(wanted) > 0) continue;
    throw Error(ErrorKind::refused,
                "application '{}' is protected and would be left no unit, so nothing was changed",
                name)
        .at(wanted.place)
        .with_hint("give it `num_units`, or take `protected` away");
  }
}

}  // namespace

bool Plan::changes_nothing() const {
  return deploy.empty() && attach.empty() && configure.empty() && relate.empty() && grow.empty() &&
         adjust.empty() && remove.empty();
}

Plan make_plan(const charm::Bundle& bundle, const wire::ModelStatus& model, bool prune,
               const std::optional<provider::PoolHosts>& pool) {
  if (model.life != wire::Life::alive) throw still_dying(fmt::format("model '{}'", model.name));
  Plan plan;
  for (const auto& [name, application] : bundle.applications) {
    if (application.charm->metadata.is_role) plan.roles.insert(name);
  }
  plan_applications(bundle, model, plan);
  if (pool) plan_hosts(bundle, model, *pool, plan);
  for (wire::client::AddUnits& growth : plan.grow) add_machine_constraints(bundle, growth);
  plan_new_relations(bundle, model, plan);
  plan_surplus_relations(bundle, model, plan);
  if (prune) std::swap(plan.keep, plan.remove);
  check_spares_the_protected(bundle, model, plan.remove);
  return plan;
}

}  // namespace drover::cli
