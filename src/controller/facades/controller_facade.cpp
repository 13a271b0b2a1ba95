#include "controller/facades/facades.hpp"
#include "controller/models/protection.hpp"
#include "model/rules/guards.hpp"
#include "model/rules/removal.hpp"

namespace drover::controller {
namespace {

Task<wire::controller::Overview> describe_controller(Session& session, Nothing /*item*/) {
  const Surroundings& world = session.lobby().world;
  wire::controller::Overview overview{.pid = world.pid,
                                      .version = DROVER_VERSION,
                                      .provider = world.provider_name,
                                      .models = co_await session.lobby().models.summaries()};
  std::erase_if(overview.models,
                [&](const auto& model) { return session.level_in(model.uuid) == Level::none; });
  if (world.shares_store) {
    overview.controllers = co_await stored_peers(world);
    overview.controllers.insert(overview.controllers.begin(), world.address);
  }
  co_return overview;
}

Task<wire::controller::ModelSummary> add_one_model(Session& session,
                                                   wire::controller::AddModel request) {
  return session.lobby().models.add(std::move(request));
}

Task<void> destroy_one_model(Session& session, wire::controller::DestroyModel request) {
  co_await session.model_held_at(Level::admin, request.name);
  const auto host = co_await session.lobby().models.find(request.name);
  co_await host->change(session.cause_for("drover destroy-model"), [&](model::Draft& draft) {
    model::destroy_model(draft, request.force, request.destroys_storage);
  });
}

/// To a user who has no access to it, a model is not there.
Task<void> await_model_removal(Session& session, std::string name) {
  const std::optional<std::string> uuid = session.lobby().models.uuid_of(name);
  if (!uuid || session.level_in(*uuid) == Level::none) co_return;
  co_await session.lobby().models.await_removal(name);
}

Task<void> check_all_may_go(Lobby& lobby) {
  if (lobby.world.shares_store) {
    check_no_peers(co_await stored_peers(lobby.world));
    co_return co_await check_nothing_protected(lobby.world.store);  // Some may have no owner yet.
  }
  for (const auto& host : co_await lobby.models.hosts()) model::check_none_protected(host->state());
}

/// The controller itself does the work, so that a caller who leaves does not stop it halfway.
Task<void> kill_controller(Session& session, Nothing /*item*/) {
  Killing& killing = session.lobby().killing;
  if (!killing.requested) co_await check_all_may_go(session.lobby());
  session.listen_to_killing();
  killing.requested = true;
  killing.changed.notify();
  while (!killing.outcome) co_await killing.changed.wait();
  killing.outcome->value();
}

}  // namespace

void add_controller_facade(Facades& facades) {
  add_for_any_user(facades, wire::controller::describe, describe_controller);
  add_for_any_user(facades, wire::controller::destroy_model, destroy_one_model);
  add_for_any_user(facades, wire::controller::await_removal, await_model_removal);
  add_for_admin(facades, wire::controller::add_model, add_one_model);
  add_for_admin(facades, wire::controller::kill, kill_controller);
}

}  // namespace drover::controller
