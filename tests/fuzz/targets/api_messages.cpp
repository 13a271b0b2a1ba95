// The input is a message, which is tried as a request and as a reply. Its "facade" and "method"
// choose the types of both its items and its results.

#include <map>

#include "fuzz/targets.hpp"
#include "fuzz/wire_methods.hpp"

namespace drover::fuzz {
namespace {

/// What was read can be written, and is then read as the same.
template <typename Item>
void check_item(const Json& json) {
  const std::optional<Item> item = unless_refused([&] { return from_json<Item>(json); });
  if (!item) return;
  const Json written = to_json(*item);
  require(to_json(from_json<Item>(written)) == written);
}

/// The small languages in items' strings. Those that can be written are read back as the same.
void check_text(const std::string& text) {
  if (const auto range = unless_refused([&] { return wire::parse_port_range(text); })) {
    require(wire::parse_port_range(to_string(*range)) == *range);
  }
  if (const auto network = unless_refused([&] { return wire::parse_network(text); })) {
    require(wire::parse_network(*network) == *network);
  }
  if (const auto wanted = unless_refused([&] { return wire::parse_constraints(text); })) {
    require(wire::parse_constraints(to_string(*wanted)) == *wanted);
  }
  is_accepted([&] { wire::parse_storage_request(text); });
  is_accepted([&] {
    for (const wire::SshKey& key : wire::parse_ssh_keys(text)) key.fingerprint();
  });
  wire::secret_id_in(text);
  wire::secret_reference_in(text);
  if (wire::is_unit_name(text)) require(wire::is_application_name(wire::application_of(text)));
}

struct ItemChecks {
  void (*given)(const Json&) = nullptr;
  void (*returned)(const Json&) = nullptr;
};

using ChecksByMethod = std::map<std::pair<std::string, std::string>, ItemChecks>;

template <typename... Methods>
ChecksByMethod checks_of(Methods... methods) {
  return {{{methods.facade, methods.name},
           {check_item<typename Methods::In>, check_item<typename Methods::Out>}}...};
}

}  // namespace

void api_messages(std::string_view input) {
  static const ChecksByMethod methods = checks_of(DROVER_WIRE_METHODS);

  const std::optional<Json> json = unless_refused([&] { return parse_json(input); });
  if (!json) return;
  parse_json(dump_json(*json));
  check_item<wire::Request>(*json);
  check_item<wire::Reply>(*json);

  const auto request = unless_refused([&] { return from_json<wire::Request>(*json); });
  if (!request) return;
  for (const Json& item : request->items) {
    if (item.is_string()) check_text(from_json<std::string>(item));
  }
  const auto method = methods.find({request->facade, request->method});
  if (method == methods.end()) return;
  for (const Json& item : request->items) method->second.given(item);

  const auto reply = unless_refused([&] { return from_json<wire::Reply>(*json); });
  if (!reply) return;
  for (const wire::ItemResult& item : reply->results) method->second.returned(item.result);
}

}  // namespace drover::fuzz
