// The Client facade's methods that change or remove what is in the model.

#include "controller/facades/facades.hpp"
#include "controller/workers/firewall_rules.hpp"
#include "model/model_config.hpp"
#include "model/rules/applications.hpp"
#include "model/rules/healing.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/pausing.hpp"
#include "model/rules/releases.hpp"
#include "model/rules/removal.hpp"
#include "model/rules/ssh_keys.hpp"
#include "model/rules/storage.hpp"
#include "model/rules/units.hpp"

namespace drover::controller {
namespace {

template <typename Destroy>
auto by_removal(Destroy destroy) {
  return by_rule([destroy](model::Draft& draft, const wire::client::Remove& request) {
    destroy(draft, request.name, request.force, request.destroys_storage);
  });
}

Task<void> update_one_application(Session& session, wire::client::UpdateApplication request) {
  if (request.constraints) session.host().provider().check_constraints(*request.constraints);
  co_await session.change([&](model::Draft& draft) { model::update_application(draft, request); });
}

Task<void> change_model_config(Session& session, JsonObject changes) {
  check_firewall_choice(changes, session.host().provider().guard());
  co_await session.change([&](model::Draft& draft) { model::set_model_config(draft, changes); });
}

Task<void> constrain_model(Session& session, wire::Constraints constraints) {
  co_await session.change([&](model::Draft& draft) {
    draft.edit<model::Info>(model::only,
                            [&](model::Info& info) { info.constraints = constraints; });
  });
}

Task<std::string> replace_one_machine(Session& session, wire::client::Remove request) {
  co_return co_await session.decide(
      [&](model::Draft& draft) { return model::replace_machine(draft, request); });
}

Task<wire::client::Names> resolve_units(Session& session, wire::client::Resolve request) {
  const bool takes_all = request.unit.empty();
  const model::Keys units =
      takes_all ? session.state().keys(model::group::failed_units) : model::Keys{request.unit};
  const auto resolution = request.retry ? wire::Resolution::retry : wire::Resolution::skip;
  wire::client::Names resolved;
  for (const std::string& unit : units) {
    const bool was_in_error = co_await session.model().decide([&](model::Draft& draft) {
      if (takes_all && !draft->find<model::Unit>(unit)) return false;
      return model::resolve_unit(draft, unit, resolution);
    });
    if (was_in_error) resolved.push_back(unit);
  }
  co_return resolved;
}

}  // namespace

void add_client_changes(Facades& facades) {
  add_for_user(facades, Level::write, wire::client::set_model_config, change_model_config);
  add_for_user(facades, Level::admin, wire::client::change_ssh_keys,
               by_rule(model::change_ssh_keys));
  add_for_user(facades, Level::write, wire::client::update, update_one_application);
  add_for_user(facades, Level::write, wire::client::constrain_model, constrain_model);
  add_for_user(facades, Level::write, wire::client::rollback, by_rule(model::roll_back));
  add_for_user(facades, Level::write, wire::client::pause, by_rule(model::set_paused));
  add_for_user(facades, Level::write, wire::client::replace_machine, replace_one_machine);
  add_for_user(facades, Level::write, wire::client::change_storage, by_rule(model::change_storage));
  add_for_user(facades, Level::write, wire::client::resolve, resolve_units);
  add_for_user(facades, Level::admin, wire::client::accept_rewind,
               [](Session& session, Nothing /*item*/) {
                 return session.model().change(model::accept_rewind);
               });

  add_for_user(facades, Level::write, wire::client::remove_unit, by_removal(model::destroy_unit));
  add_for_user(facades, Level::write, wire::client::remove_application,
               by_removal(model::destroy_application));
  add_for_user(facades, Level::write, wire::client::remove_machine,
               by_removal(model::destroy_machine));
  facades.let_items_overlap(wire::client::remove_unit);
  facades.let_items_overlap(wire::client::remove_machine);
  add_for_user(facades, Level::write, wire::client::remove_all,
               by_rule([](model::Draft& draft, const wire::client::Remove& request) {
                 model::destroy_contents(draft, request.force, request.destroys_storage);
               }));
  add_for_user(facades, Level::write, wire::client::remove_storage,
               by_rule([](model::Draft& draft, const wire::client::Remove& request) {
                 model::destroy_storage(draft, request.name, request.force);
               }));
  add_for_user(facades, Level::write, wire::client::remove_relation,
               by_rule([](model::Draft& draft, const wire::client::Relate& request) {
                 model::destroy_relation(draft, request.first, request.second, request.force);
               }));
}

}  // namespace drover::controller
