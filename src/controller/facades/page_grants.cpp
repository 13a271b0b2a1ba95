#include "controller/facades/page_grants.hpp"

#include <algorithm>

#include "api/methods.hpp"
#include "wire/events.hpp"

namespace drover::controller {
namespace {

/// Whether it calls this method, and leaves every field but `fields` out or at its default.
template <typename Method>
bool is_call_with_only(const wire::Request& request, Method method,
                       const std::set<std::string_view>& fields) {
  if (!api::is_call_of(request, method)) return false;
  const JsonObject defaults = to_json(typename Method::In{}).as_object();
  const auto is_granted = [&](const auto& field) {
    const Json* usual = defaults.if_contains(field.key());
    return fields.contains(field.key()) || (usual != nullptr && *usual == field.value());
  };
  return std::ranges::all_of(request.items, [&](const Json& item) {
    return item.is_object() && std::ranges::all_of(item.get_object(), is_granted);
  });
}

bool is_watch_of_events(const wire::Request& request) {
  return is_call_with_only(request, wire::client::watch, {"kind"}) &&
         std::ranges::all_of(request.items, [](const Json& item) {
           const Json* kind = item.get_object().if_contains("kind");
           return kind != nullptr && *kind == Json(wire::client::events_kind);
         });
}

}  // namespace

bool is_granted_to_page(const wire::Request& request) {
  namespace client = wire::client;
  return api::is_call_of(request, wire::login, wire::next, wire::stop, client::status,
                         client::config, client::why, client::history, client::read_log,
                         client::resolve) ||
         is_watch_of_events(request) ||
         is_call_with_only(request, client::add_units, {"application", "count", "up_to"}) ||
         is_call_with_only(request, client::remove_unit, {"name"}) ||
         is_call_with_only(request, client::update,
                           {"application", "config", "exposed", "exposed_to"});
}

}  // namespace drover::controller
