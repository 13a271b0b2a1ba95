#include "agent/tools/tool.hpp"
#include "wire/networks.hpp"

namespace drover::agent {
namespace {

using wire::uniter::Opening;
using wire::uniter::Openings;

/// One empty name stands for them all.
std::vector<std::string> chosen_endpoints(const HookContext& context, const ToolCall& call) {
  const auto given = call.flags.find("endpoints");
  if (given == call.flags.end() || given->second.empty()) return {""};
  std::vector<std::string> endpoints = split(given->second, ',');
  for (const std::string& endpoint : endpoints) check_endpoint(context, endpoint);
  return endpoints;
}

/// The range that the call names, which must match any open one that it touches.
wire::PortRange chosen_range(const HookContext& context, const ToolCall& call) {
  const wire::PortRange range = wire::parse_port_range(call.operands.at(0));
  for (const Opening& open : context.openings()) {
    if (open.range == range || !wire::overlap(open.range, range)) continue;
    throw Error(ErrorKind::refused, "{} overlaps {}, which this unit has opened",
                wire::to_string(range), wire::to_string(open.range))
        .with_hint("a range is closed as it was opened");
  }
  return range;
}

Task<Json> open_port(HookContext& context, const ToolCall& call) {
  const wire::PortRange range = chosen_range(context, call);
  Openings openings = context.openings();
  for (const std::string& endpoint : chosen_endpoints(context, call)) {
    openings.insert({range, endpoint});
  }
  context.set_openings(std::move(openings));
  co_return Json();
}

Task<Json> close_port(HookContext& context, const ToolCall& call) {
  const wire::PortRange range = chosen_range(context, call);
  Openings openings = context.openings();
  for (const std::string& endpoint : chosen_endpoints(context, call)) {
    if (!endpoint.empty() && openings.erase({range, ""}) > 0) {
      for (const std::string& each : context.remote().view.endpoints)
        openings.insert({range, each});
    }
    std::erase_if(openings, [&](const Opening& open) {
      return open.range == range && (endpoint.empty() || open.endpoint == endpoint);
    });
  }
  context.set_openings(std::move(openings));
  co_return Json();
}

Task<Json> opened_ports(HookContext& context, const ToolCall& call) {
  std::map<wire::PortRange, std::vector<std::string>> endpoints;
  for (const Opening& open : context.openings()) {
    endpoints[open.range].push_back(open.endpoint.empty() ? "*" : open.endpoint);
  }
  JsonArray lines;
  for (const auto& [range, names] : endpoints) {
    const bool with_endpoints = call.flags.contains("endpoints");
    lines.emplace_back(wire::to_string(range) +
                       (with_endpoints ? fmt::format(" ({})", join(names, ",")) : ""));
  }
  co_return lines;
}

Task<Json> unit_get(HookContext& context, const ToolCall& call) {
  const wire::Addresses& addresses = context.remote().view.addresses;
  const std::string& which = call.operands.at(0);
  if (which == "private-address") co_return Json(addresses.private_address);
  if (which == "public-address") co_return Json(addresses.public_address);
  throw Error(ErrorKind::invalid, "a unit has no '{}'", which)
      .with_nearest(which, {"private-address", "public-address"});
}

Task<Json> network_get(HookContext& context, const ToolCall& call) {
  if (call.flags.contains("relation")) chosen_relation(context, call);
  check_endpoint(context, call.operands.at(0));
  const std::string& address = context.remote().view.addresses.private_address;
  const JsonArray egress{Json(address + (wire::is_ipv6(address) ? "/128" : "/32"))};

  JsonObject picked;
  for (const char* flag : {"bind-address", "ingress-address", "primary-address"}) {
    if (call.flags.contains(flag)) picked[flag] = address;
  }
  if (call.flags.contains("egress-subnets")) picked["egress-subnets"] = egress;
  if (picked.size() == 1) co_return picked.begin()->value();
  if (!picked.empty()) co_return picked;

  const Interface interface = context.station().host.interface_of(address);
  const JsonObject bound{{"hostname", ""}, {"value", address}, {"cidr", interface.cidr}};
  const JsonObject device{{"mac-address", interface.mac_address},
                          {"interface-name", interface.name},
                          {"addresses", JsonArray(1, bound)}};
  co_return JsonObject{{"bind-addresses", JsonArray(1, device)},
                       {"egress-subnets", egress},
                       {"ingress-addresses", JsonArray(1, Json(address))}};
}

}  // namespace

std::vector<Tool> network_tools() {
  const ToolFlag endpoints{"endpoints", "", "NAME,...", "only for these endpoints"};
  const std::string port = "PORT[-PORT][/tcp|/udp] | icmp";
  return {
      {.name = "open-port",
       .operands = port,
       .summary = "Let a port answer from the outside while the application is exposed",
       .fewest_operands = 1,
       .most_operands = 1,
       .flags = {endpoints},
       .run = open_port},
      {.name = "close-port",
       .operands = port,
       .summary = "Undo open-port",
       .fewest_operands = 1,
       .most_operands = 1,
       .flags = {endpoints},
       .run = close_port},
      {.name = "opened-ports",
       .summary = "List the ports that this unit has opened",
       .flags = {{"endpoints", "", "", "with the endpoints of each"}},
       .prints = true,
       .run = opened_ports},
      {.name = "unit-get",
       .operands = "private-address|public-address",
       .summary = "Print one of this unit's addresses",
       .fewest_operands = 1,
       .most_operands = 1,
       .prints = true,
       .run = unit_get},
      {.name = "network-get",
       .operands = "ENDPOINT",
       .summary = "Print the addresses to use for an endpoint",
       .fewest_operands = 1,
       .most_operands = 1,
       .flags = {{"relation", "r", "ID", "for this relation"},
                 {"bind-address", "", "", "only the address to listen on"},
                 {"ingress-address", "", "", "only the address that others connect to"},
                 {"primary-address", "", "", "an older name for --bind-address"},
                 {"egress-subnets", "", "", "only the subnets that connections come from"}},
       .prints = true,
       .run = network_get},
  };
}

}  // namespace drover::agent
