// The Client facade's methods that change or remove what is in the model.

#include "controller/facades/facades.hpp"
#include "model/model_config.hpp"
#include "model/rules/applications.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/removal.hpp"
#include "model/rules/units.hpp"

namespace drover::controller {
namespace {

template <typename Destroy>
auto by_removal(Destroy destroy) {
  return by_rule([destroy](model::Draft& draft, const wire::client::Remove& request) {
    destroy(draft, request.name, request.force);
  });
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
  add_for_user(facades, wire::client::set_model_config, by_rule(model::set_model_config));
  add_for_user(facades, wire::client::update, by_rule(model::update_application));
  add_for_user(facades, wire::client::resolve, resolve_units);
  add_for_user(facades, wire::client::accept_rewind, [](Session& session, Nothing /*item*/) {
    return session.model().change(model::accept_rewind);
  });

  add_for_user(facades, wire::client::remove_unit, by_removal(model::destroy_unit));
  add_for_user(facades, wire::client::remove_application, by_removal(model::destroy_application));
  add_for_user(facades, wire::client::remove_machine, by_removal(model::destroy_machine));
  add_for_user(facades, wire::client::remove_all, by_rule(model::destroy_contents));
  add_for_user(facades, wire::client::remove_relation,
               by_rule([](model::Draft& draft, const wire::client::Relate& request) {
                 model::destroy_relation(draft, request.first, request.second, request.force);
               }));
}

}  // namespace drover::controller
