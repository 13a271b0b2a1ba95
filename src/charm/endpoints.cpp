#include "charm/endpoints.hpp"

#include <algorithm>
#include <vector>

#include "wire/names.hpp"

namespace drover::charm {
namespace {

using Pairing = std::array<wire::Side, 2>;

/// The sides that a name can mean.
std::vector<wire::Side> sides_named(const EndpointName& name, const Metadata& charm) {
  std::vector<wire::Side> sides;
  std::vector<std::string> names;
  for (const wire::Endpoint& endpoint : charm.endpoints) {
    if (endpoint.role == wire::Role::peer) {
      if (endpoint.name != name.endpoint) continue;
      throw Error(ErrorKind::invalid, "{}:{} is a peer endpoint", name.application, endpoint.name)
          .with_hint("an application's units are related to their peers by themselves");
    }
    names.push_back(endpoint.name);
    if (name.endpoint.empty() || name.endpoint == endpoint.name) {
      sides.push_back({name.application, endpoint});
    }
  }
  if (!sides.empty() || name.endpoint.empty()) return sides;
  throw Error(ErrorKind::invalid, "{} has no endpoint '{}'", name.application, name.endpoint)
      .with_nearest(name.endpoint, names);
}

std::vector<Pairing> matching_sides(const std::vector<wire::Side>& firsts,
                                    const std::vector<wire::Side>& seconds) {
  std::vector<Pairing> pairings;
  for (const wire::Side& first : firsts) {
    for (const wire::Side& second : seconds) {
      if (first.endpoint.interface != second.endpoint.interface) continue;
      if (first.endpoint.role == second.endpoint.role) continue;
      const bool in_order = first.endpoint.role == wire::Role::provider;
      pairings.push_back(in_order ? Pairing{first, second} : Pairing{second, first});
    }
  }
  return pairings;
}

std::string describe_sides(const std::vector<wire::Side>& sides) {
  std::vector<std::string> lines;
  for (const wire::Side& side : sides) {
    if (side.endpoint.implicit && sides.size() > 1) continue;
    const char* verb = side.endpoint.role == wire::Role::provider ? "provides" : "requires";
    lines.push_back(fmt::format("{} {} '{}'", side.label(), verb, side.endpoint.interface));
  }
  return lines.empty() ? "the other has no endpoints" : join(lines, ", ");
}

std::string pairing_label(const Pairing& pairing) {
  return pairing[0].label() + " " + pairing[1].label();
}

bool is_container_scoped(const Pairing& pairing) {
  return pairing[0].endpoint.scope == wire::Scope::container ||
         pairing[1].endpoint.scope == wire::Scope::container;
}

bool is_implicit(const Pairing& pairing) {
  return pairing[0].endpoint.implicit;
}

}  // namespace

EndpointName parse_endpoint_name(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() > 2 || parts.back().empty()) {
    throw Error(ErrorKind::invalid, "'{}' is not APPLICATION or APPLICATION:ENDPOINT", text);
  }
  wire::check_application_name(parts[0]);
  return {parts[0], parts.size() == 2 ? parts[1] : ""};
}

std::array<wire::Side, 2> infer_relation(const EndpointName& first, const Metadata& first_charm,
                                         const EndpointName& second, const Metadata& second_charm) {
  if (first.application == second.application) {
    throw Error(ErrorKind::invalid, "{} cannot be related to itself", first.application)
        .with_hint("an endpoint under 'peers' relates an application's own units");
  }
  const std::vector<wire::Side> firsts = sides_named(first, first_charm);
  const std::vector<wire::Side> seconds = sides_named(second, second_charm);
  std::vector<Pairing> pairings = matching_sides(firsts, seconds);
  if (pairings.empty()) {
    throw Error(ErrorKind::invalid, "{} and {} have no endpoints that match", first.application,
                second.application)
        .with_hint("one must provide the interface that the other requires, but {}; and {}",
                   describe_sides(firsts), describe_sides(seconds));
  }

  if (!first_charm.subordinate && !second_charm.subordinate) {
    const std::string label = pairing_label(pairings.front());
    std::erase_if(pairings, is_container_scoped);
    if (pairings.empty()) {
      throw Error(ErrorKind::invalid,
                  "the relation {} has container scope, but neither side is a subordinate", label);
    }
  }
  if (!std::ranges::all_of(pairings, is_implicit)) std::erase_if(pairings, is_implicit);
  if (pairings.size() == 1) return pairings.front();

  std::vector<std::string> labels;
  std::ranges::transform(pairings, std::back_inserter(labels), pairing_label);
  throw Error(ErrorKind::invalid, "the relation of {} and {} is ambiguous: it could be '{}'",
              first.application, second.application, join(labels, "' or '"))
      .with_hint("name the endpoints");
}

}  // namespace drover::charm
