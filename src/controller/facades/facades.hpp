#pragma once

#include "api/dispatcher.hpp"
#include "controller/facades/session.hpp"

namespace drover::controller {

using Facades = api::Dispatcher<Session>;

// Each adds its methods, with who may call them and on what. docs/reference/api.md describes them.
void add_session_facades(Facades& facades);
void add_controller_facade(Facades& facades);
void add_client_queries(Facades& facades);
void add_client_additions(Facades& facades);
void add_client_changes(Facades& facades);
void add_client_exports(Facades& facades);
void add_machiner_facade(Facades& facades);
void add_deployer_facade(Facades& facades);
void add_uniter_facade(Facades& facades);
void add_charm_services(Facades& facades);
void add_role_services(Facades& facades);
void add_client_secrets(Facades& facades);
void add_backup_facade(Facades& facades);
void add_upgrader_facade(Facades& facades);
void add_users_facade(Facades& facades);

/// The grant of a method that names no entity, or whose caller may touch them all.
inline constexpr auto any_item = [](const Session& /*session*/, const auto& /*item*/) {
  return true;
};

/// Adds a method of the Client facade, for users with at least this access to their model.
template <typename Method, typename Handle>
void add_for_user(Facades& facades, Level needed, Method method, Handle handle) {
  const auto admits = [needed](const Session& session) { return session.admits_at(needed); };
  facades.add(method, admits, any_item, handle);
}

/// Adds a method that concerns no single model. It must itself keep to what its caller may see.
template <typename Method, typename Handle>
void add_for_any_user(Facades& facades, Method method, Handle handle) {
  facades.add(method, std::mem_fn(&Session::is_user), any_item, handle);
}

/// Adds a method for the user `admin` alone.
template <typename Method, typename Handle>
void add_for_admin(Facades& facades, Method method, Handle handle) {
  facades.add(method, std::mem_fn(&Session::admits_as_admin), any_item, handle);
}

/// Adds a method for agents, who may touch only what `grant` allows.
template <typename Method, typename Grant, typename Handle>
void add_for_agent(Facades& facades, Method method, Grant grant, Handle handle) {
  facades.add(method, [](const Session& session) { return session.is_agent(); }, grant, handle);
}

/// The grants of the Uniter facade, for a unit's name and for an item that has one.
inline constexpr auto its_unit = std::mem_fn(&Session::owns_unit);
inline constexpr auto about_its_unit = [](const Session& session, const auto& item) {
  return session.owns_unit(item.unit);
};

/// The handler of a method that is one rule of the model: `rule(draft, item)`.
template <typename Rule>
auto by_rule(Rule rule) {
  return [rule](Session& session, auto item) {
    return session.change(
        [rule, item = std::move(item)](model::Draft& draft) { rule(draft, item); });
  };
}

/// Opens a watcher that the caller was granted, whose work `party` owes.
wire::WatchEvent open_for_agent(Session& session, const wire::WatchRequest& request,
                                const std::string& party, wire::Life life_of_owner);

/// Whether an agent may watch a kind must not hide that there is no such kind.
bool is_unknown_kind(const std::string& kind);

}  // namespace drover::controller
