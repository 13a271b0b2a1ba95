// The Uniter facade's methods that only hook tools call.

#include "base/digest.hpp"
#include "controller/facades/facades.hpp"
#include "controller/views/status.hpp"
#include "controller/views/unit_view.hpp"
#include "model/rules/allowances.hpp"
#include "model/rules/leadership.hpp"
#include "model/rules/reports.hpp"
#include "model/rules/secrets.hpp"
#include "wire/allowances.hpp"
#include "wire/names.hpp"

namespace drover::controller {
namespace {

/// A rule, though it writes nothing: so it cannot fall between a move's decision and its commit.
Task<std::int64_t> term_led_by(Session& session, std::string unit) {
  co_return co_await session.decide([&](model::Draft& draft) -> std::int64_t {
    const auto& leadership = draft->get<model::Leadership>(wire::application_of(unit));
    if (leadership.unit != unit) return 0;
    session.host().renew_lease(leadership.application);
    return leadership.term;
  });
}

wire::Bag settings_of_leader(Session& session, const std::string& unit) {
  return session.state().get<model::Leadership>(wire::application_of(unit)).settings;
}

Task<void> change_settings_of_leader(Session& session, wire::uniter::SetLeaderSettings request) {
  co_await session.host().change(
      session.host().activity_of(request.unit),
      [&](model::Draft& draft) { model::set_leader_settings(draft, request); });
}

wire::uniter::ApplicationStatuses statuses_for_leader(Session& session, const std::string& unit) {
  model::check_is_leader(session.state(), unit);
  const wire::ApplicationStatus whole = status_of(
      session.host().scene(), session.state().get<model::Application>(wire::application_of(unit)));
  wire::uniter::ApplicationStatuses statuses{.application = whole.status};
  for (const wire::UnitStatus& each : whole.units) statuses.units[each.name] = each.workload;
  return statuses;
}

wire::Bag state_of_unit(Session& session, const std::string& unit) {
  const auto record = session.state().find<model::UnitState>(unit);
  return record ? record->values : wire::Bag();
}

Task<wire::Bag> read_secret_as_unit(Session& session, wire::uniter::ReadSecret request) {
  co_return co_await session.decide([&](model::Draft& draft) {
    return model::read_secret(draft, request, session.lobby().world.secrets_key);
  });
}

std::vector<wire::SecretInfo> secrets_owned_by(Session& session, const std::string& unit) {
  const std::string application = wire::application_of(unit);
  std::vector<wire::SecretInfo> owned;
  for (const auto& secret :
       session.state().records<model::Secret>(model::group::secrets_for(application))) {
    if (secret->info.owner == unit || secret->info.owner == application)
      owned.push_back(secret->info);
  }
  return owned;
}

Task<wire::uniter::Piece> read_resource_piece(Session& session, wire::uniter::ReadPiece request) {
  const model::State& state = session.state();
  const auto& unit = state.get<model::Unit>(request.unit);
  const std::map<std::string, std::string> declared = state.charm_of(unit).resources;
  if (!declared.contains(request.name)) {
    throw Error(ErrorKind::invalid, "the charm has no resource '{}'", request.name)
        .with_nearest(request.name, keys_of(declared));
  }
  const auto resource = state.find<model::Resource>(unit.application + "/" + request.name);
  if (!resource) {
    throw Error(ErrorKind::not_found, "resource '{}' not found", request.name)
        .with_hint("run `drover attach-resource {} {}=FILE`", unit.application, request.name);
  }
  const std::string bytes = co_await session.model().read_chunk(resource->blob, request.chunk);
  co_return wire::uniter::Piece{resource->digest, declared.at(request.name), to_base64(bytes),
                                request.chunk == resource->chunks - 1};
}

Task<wire::ExecResult> exec_from_machine(Session& session, wire::uniter::About request) {
  return session.host().commands().run(
      request.unit, {.id = session.lobby().world.random.token(), .command = request.text});
}

}  // namespace

void add_charm_services(Facades& facades) {
  namespace uniter = wire::uniter;
  add_for_agent(facades, uniter::leading_term, its_unit, term_led_by);
  add_for_agent(facades, uniter::leader_settings, its_unit, settings_of_leader);
  add_for_agent(facades, uniter::set_leader_settings, about_its_unit, change_settings_of_leader);
  add_for_agent(facades, uniter::statuses, its_unit, statuses_for_leader);
  add_for_agent(facades, uniter::set_version, about_its_unit, by_rule(model::set_workload_version));
  add_for_agent(facades, uniter::read_state, its_unit, state_of_unit);
  add_for_agent(facades, uniter::goal_state, its_unit,
                [](Session& session, const std::string& unit) {
                  return goal_state_of(session.state(), unit);
                });
  add_for_agent(facades, uniter::read_secret, about_its_unit, read_secret_as_unit);
  add_for_agent(facades, uniter::owned_secrets, its_unit, secrets_owned_by);
  add_for_agent(facades, uniter::check_secrets, about_its_unit,
                [](Session& session, const uniter::Commit& commit) {
                  model::check_secrets_fit(session.state(), commit);
                });
  add_for_agent(facades, uniter::read_resource, about_its_unit, read_resource_piece);
  add_for_agent(facades, uniter::exec, about_its_unit, exec_from_machine);
}

}  // namespace drover::controller
