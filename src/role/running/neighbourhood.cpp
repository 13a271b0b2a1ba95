#include "role/running/neighbourhood.hpp"

#include <algorithm>

#include "wire/names.hpp"

namespace drover::role {
namespace {

using wire::uniter::Acquaintance;
using wire::uniter::Neighbour;
using wire::uniter::Outlook;

bool has_published(const Neighbour& unit) {
  return !std::ranges::all_of(unit.settings, is_automatic, &wire::Bag::value_type::first);
}

/// Some charms speak only through their application's settings, and `juju-info` says nothing.
bool speaks_by_units(const Acquaintance& relation) {
  if (relation.endpoint.interface == "juju-info") return false;
  return relation.application_settings.empty() ||
         std::ranges::any_of(relation.units, has_published);
}

/// Ansible gives such names a meaning, which another application must not choose.
bool is_reserved(const std::string& name) {
  return name.starts_with("ansible_") || name.starts_with("drover_") ||
         name.starts_with("inventory_") || name.starts_with('_') || name == "groups" ||
         name == "group_names" || name == "hostvars";
}

void join_group(NeighbourHost& host, std::string group) {
  host.groups.push_back(group);
  std::ranges::replace(group, '-', '_');
  host.groups.push_back(group);
}

class Surveyor {
 public:
  Surveyor(const Outlook& outlook, const Manifest& manifest, const ReadPublished& read)
      : outlook_(outlook), manifest_(manifest), read_(read) {}

  Neighbourhood survey() {
    NeighbourHost& own = host_of(outlook_.self);
    join_own_groups(own);
    if (outlook_.inventory) {
      for (const std::string& group : outlook_.inventory->groups) own.groups.push_back(group);
    }
    for (const std::string& endpoint : manifest_.endpoints) relations_.set(endpoint, data::List());
    for (const Acquaintance& relation : outlook_.relations) add(relation);

    Neighbourhood all{.own_host = own.name, .variables = own.variables};
    all.variables.erase("ansible_host");
    all.variables.set("drover_leader", outlook_.leader);
    all.variables.set("drover_is_leader", outlook_.leader == outlook_.self.unit);
    all.variables.set("relations", relations_);
    data::List peers;
    for (auto& [unit, host] : hosts_) {
      if (host.is_peer) {
        peers.emplace_back(
            data::Dict{{"name", unit}, {"address", host.variables.get("ansible_host")}});
      }
      all.hosts.push_back(std::move(host));
    }
    all.variables.set("drover_peers", std::move(peers));
    return all;
  }

 private:
  /// A host goes by its address, so that a template may use its name as one.
  NeighbourHost& host_of(const Neighbour& unit) {
    const auto [entry, is_new] = hosts_.try_emplace(unit.unit);
    NeighbourHost& host = entry->second;
    if (!is_new) return host;
    const std::string& address = unit.addresses.private_address;
    host.name = unit.inventory_name.empty() ? address : unit.inventory_name;
    if (host.name.empty() || !names_.insert(host.name).second)
      host.name = wire::flat_name(unit.unit);
    host.variables = {{"ansible_host", address},
                      {"drover_unit", unit.unit},
                      {"drover_application", wire::application_of(unit.unit)},
                      {"drover_address", address},
                      {"drover_public_address", unit.addresses.public_address}};
    const std::string family = address.find(':') == std::string::npos ? "ipv4" : "ipv6";
    host.facts = {{"ansible_hostname", split(unit.hostname, '.').front()},
                  {"ansible_nodename", unit.hostname},
                  {"ansible_default_" + family, data::Dict{{"address", address}}},
                  {"ansible_all_" + family + "_addresses", data::List{address}}};
    return host;
  }

  void join_own_groups(NeighbourHost& host) const {
    join_group(host, wire::application_of(outlook_.self.unit));
    for (const std::string& group : manifest_.groups) host.groups.push_back(group);
  }

  data::Dict values_in(const wire::Bag& settings) const {
    data::Dict values;
    for (const auto& [key, text] : settings) {
      if (key != presence_key) values.set(key, read_(text));
    }
    return values;
  }

  void add(const Acquaintance& relation) {
    const std::string& endpoint = relation.endpoint.name;
    const bool is_peer = relation.endpoint.role == wire::Role::peer;
    const bool is_declared = manifest_.endpoints.contains(endpoint);
    const data::Value shared = values_in(relation.application_settings);
    if (is_peer && is_declared) join_group(host_of(outlook_.self), endpoint);

    for (const Neighbour& unit : relation.units) {
      NeighbourHost& host = host_of(unit);
      if (is_peer && !std::exchange(host.is_peer, true)) join_own_groups(host);
      if (!is_declared) continue;
      join_group(host, relation.application);
      join_group(host, endpoint);
      if (is_peer && !has_published(unit)) continue;

      const data::Dict values = values_in(unit.settings);
      for (const auto& [key, value] : values) {
        if (!is_reserved(key.as_string())) host.variables.set(key, value);
      }
      relations_.get(endpoint).as_list().emplace_back(
          data::Dict{{"name", unit.unit},
                     {"address", unit.addresses.private_address},
                     {"data", values},
                     {"application", relation.application},
                     {"app_data", shared}});
    }
  }

  const Outlook& outlook_;
  const Manifest& manifest_;
  const ReadPublished& read_;
  std::map<std::string, NeighbourHost, NaturalOrder> hosts_;  ///< By unit.
  std::set<std::string> names_;
  data::Dict relations_;
};

}  // namespace

bool is_automatic(const std::string& key) {
  return key == "private-address" || key == "ingress-address" || key == "egress-subnets";
}

Outlook without_silent_units(Outlook outlook) {
  for (Acquaintance& relation : outlook.relations) {
    if (relation.endpoint.role == wire::Role::peer || !speaks_by_units(relation)) continue;
    std::erase_if(relation.units, std::not_fn(has_published));
  }
  return outlook;
}

std::optional<wire::Status> lack_in(const Outlook& outlook, const Manifest& manifest) {
  std::set<std::string> unrelated = manifest.needed_endpoints;
  std::set<std::string> silent = manifest.needed_endpoints;
  for (const Acquaintance& relation : outlook.relations) {
    unrelated.erase(relation.endpoint.name);
    if (!relation.units.empty()) silent.erase(relation.endpoint.name);
  }
  std::set<std::string> unset = manifest.needed_options;
  std::erase_if(unset, [&](const std::string& name) { return outlook.config.contains(name); });

  const std::string application = wire::application_of(outlook.self.unit);
  if (!unrelated.empty()) {
    return wire::Status{"blocked",
                        fmt::format("needs a relation on {}: `drover integrate {}:{} APPLICATION`",
                                    join(unrelated, ", "), application, *unrelated.begin())};
  }
  if (!unset.empty()) {
    return wire::Status{"blocked", fmt::format("needs a value for {}: `drover config {} {}=VALUE`",
                                               join(unset, ", "), application, *unset.begin())};
  }
  if (silent.empty()) return std::nullopt;
  return wire::Status{"waiting", fmt::format("no unit has published on {}", join(silent, ", "))};
}

Neighbourhood neighbourhood_of(const Outlook& outlook, const Manifest& manifest,
                               const ReadPublished& read) {
  return Surveyor(outlook, manifest, read).survey();
}

}  // namespace drover::role
