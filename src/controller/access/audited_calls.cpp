#include "controller/access/audited_calls.hpp"

#include <algorithm>
#include <set>

#include "api/methods.hpp"
#include "wire/backup_facade.hpp"
#include "wire/client_facade.hpp"
#include "wire/controller_facade.hpp"
#include "wire/exporting.hpp"

namespace drover::controller {
namespace {

constexpr std::size_t longest_audited_items = 2000;
constexpr std::size_t longest_audited_name = 80;

/// Maps whose keys tell what changed, and whose values may be passwords.
const std::set<std::string_view> fields_with_secret_values{"config", "content", "parameters"};
const std::set<std::string_view> fields_left_out{"data", "input", "vaults"};

Json value_at(const Json& item, std::string_view pointer) {
  boost::system::error_code missing;
  const Json* value = item.find_pointer(pointer, missing);
  return value == nullptr ? Json() : *value;
}

bool only_looks(const wire::Request& request) {
  namespace client = wire::client;
  return api::is_call_of(request, wire::login, wire::peers, wire::next, wire::stop,
                         wire::controller::describe, wire::controller::await_removal,
                         wire::users::list, wire::users::audit, client::status, client::watch,
                         client::wait, client::read_log, client::model_config, client::config,
                         client::has_charm, client::actions, client::check_constraints,
                         client::secrets, client::secret_revisions, client::relations_of,
                         client::why, client::history, client::download);
}

/// One of the many calls that carry a backup, an upload or a session, of which one other is kept.
bool only_carries_bytes(const wire::Request& request) {
  if (api::is_call_of(request, wire::client::upload)) {
    return std::ranges::none_of(request.items,
                                [](const Json& item) { return value_at(item, "/last") == true; });
  }
  if (api::is_call_of(request, wire::client::exec)) {
    return std::ranges::all_of(request.items, [](const Json& item) {
      const Json kind = value_at(item, "/command/kind");
      return kind == to_json(wire::CommandKind::write_session) ||
             kind == to_json(wire::CommandKind::read_session);
    });
  }
  return api::is_call_of(request, wire::backup::read);
}

bool says_nothing(const Json& value) {
  return value.is_null() || value == "" || value == JsonArray() || value == JsonObject();
}

Json without_secrets(const Json& value) {
  if (!value.is_object()) return value;
  JsonObject shown;
  for (const auto& [name, field] : value.get_object()) {
    if (fields_left_out.contains(name) || says_nothing(field)) continue;
    if (!fields_with_secret_values.contains(name)) {
      shown[name] = without_secrets(field);
    } else if (field.is_object()) {
      shown[name] = to_json(keys_of(field.get_object()));
    }
  }
  return shown;
}

std::string cut_to(std::size_t length, const std::string& text) {
  return text.size() <= length ? text : valid_utf8(text.substr(0, length)) + "...";
}

}  // namespace

bool is_audited(const wire::Request& request) {
  return !request.items.empty() && !only_looks(request) && !only_carries_bytes(request);
}

wire::users::AuditRecord audit_record_of(const wire::Request& request) {
  // In the model's config, which holds no secrets, null says that a key is reset.
  const bool is_kept_whole = api::is_call_of(request, wire::client::set_model_config);
  std::string items;
  for (const Json& item : request.items) {
    if (items.size() > longest_audited_items) break;
    if (!items.empty()) items += ' ';
    items += dump_json(is_kept_whole ? item : without_secrets(item));
  }
  items = cut_to(longest_audited_items, items);
  if (request.items.size() > 1) items += fmt::format(" ({} items)", request.items.size());
  return {.method = cut_to(longest_audited_name, request.facade + "." + request.method),
          .items = items};
}

std::string model_named_in(const wire::Request& request) {
  if (request.items.size() != 1) return "";
  const bool is_about_a_model =
      api::is_call_of(request, wire::controller::add_model, wire::controller::destroy_model);
  const Json name = value_at(request.items[0], is_about_a_model ? "/name" : "/model");
  return name.is_string() ? cut_to(longest_audited_name, std::string(name.get_string())) : "";
}

wire::users::Ending ending_of(const wire::Reply& reply) {
  std::optional<wire::Fault> fault = reply.error;
  for (const wire::ItemResult& result : reply.results) {
    if (!fault) fault = result.error;
  }
  using wire::users::Ending;
  if (!fault) return Ending::done;
  if (fault->kind == ErrorKind::disconnected) return Ending::unknown;  // The store did not answer.
  return fault->kind == ErrorKind::denied ? Ending::denied : Ending::failed;
}

}  // namespace drover::controller
