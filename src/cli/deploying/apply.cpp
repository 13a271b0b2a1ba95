#include "cli/deploying/apply.hpp"

#include "cli/deploying/upload.hpp"

namespace drover::cli {
namespace {

std::vector<wire::client::Remove> removals_of(const std::vector<std::string>& names) {
  std::vector<wire::client::Remove> removals;
  removals.reserve(names.size());
  for (const std::string& name : names) removals.push_back({.name = name});
  return removals;
}

}  // namespace

Task<void> apply_plan(Connection& model, const charm::Bundle& bundle, const Plan& plan) {
  std::vector<wire::Constraints> constraints;
  for (const auto& [id, wanted] : bundle.machines) constraints.push_back(wanted);
  for (const auto& [name, wanted] : bundle.applications) constraints.push_back(wanted.constraints);
  std::erase(constraints, wire::Constraints());
  co_await model.call_all(wire::client::check_constraints, constraints);

  for (const wire::client::Deploy& deploy : plan.deploy) {
    co_await upload_charm(model, *bundle.applications.at(deploy.application).charm);
  }
  for (const wire::client::UpdateApplication& change : plan.configure) {
    if (change.charm_id)
      co_await upload_charm(model, *bundle.applications.at(change.application).charm);
  }
  co_await model.call_all(wire::client::deploy, plan.deploy);
  for (const auto& [application, name] : plan.attach) {
    co_await upload_resources(
        model, application, {{name, bundle.applications.at(application).resources.at(name).file}});
  }
  co_await model.call_all(wire::client::update, plan.configure);
  co_await model.call_all(wire::client::add_relation, plan.relate);
  co_await model.call_all(wire::client::add_units, plan.grow);
  co_await model.call_all(wire::client::update, plan.adjust);
  co_await model.call_all(wire::client::remove_relation, plan.remove.relations);
  co_await model.call_all(wire::client::remove_unit, removals_of(plan.remove.units));
  co_await model.call_all(wire::client::remove_application, removals_of(plan.remove.applications));
}

}  // namespace drover::cli
