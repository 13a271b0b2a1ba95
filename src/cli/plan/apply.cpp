#include "cli/plan/apply.hpp"

#include "base/digest.hpp"

namespace drover::cli {
namespace {

std::vector<wire::client::Remove> removals_of(const std::vector<std::string>& names) {
  std::vector<wire::client::Remove> removals;
  removals.reserve(names.size());
  for (const std::string& name : names) removals.push_back({.name = name});
  return removals;
}

}  // namespace

Task<void> upload_charm(Connection& model, const charm::Archive& charm) {
  if (co_await model.call(wire::client::has_charm, charm.id)) co_return;
  for (std::string_view rest = charm.bytes; !rest.empty();) {
    const std::string_view chunk = rest.substr(0, wire::client::charm_chunk_size);
    rest.remove_prefix(chunk.size());
    co_await model.call(wire::client::upload_charm,
                        {.data = to_base64(chunk), .last = rest.empty()});
  }
}

Task<void> apply_plan(Connection& model, const charm::Bundle& bundle, const Plan& plan) {
  for (const wire::client::Deploy& deploy : plan.deploy) {
    co_await upload_charm(model, *bundle.applications.at(deploy.application).charm);
  }
  co_await model.call_all(wire::client::deploy, plan.deploy);
  co_await model.call_all(wire::client::update, plan.configure);
  co_await model.call_all(wire::client::add_relation, plan.relate);
  co_await model.call_all(wire::client::add_units, plan.grow);
  co_await model.call_all(wire::client::update, plan.adjust);
  co_await model.call_all(wire::client::remove_relation, plan.remove.relations);
  co_await model.call_all(wire::client::remove_unit, removals_of(plan.remove.units));
  co_await model.call_all(wire::client::remove_application, removals_of(plan.remove.applications));
}

}  // namespace drover::cli
