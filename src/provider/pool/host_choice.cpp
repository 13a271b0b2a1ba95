#include "provider/pool/host_choice.hpp"

#include <algorithm>

#include "base/sorting.hpp"
#include "provider/hardware.hpp"

namespace drover::provider {
namespace {

bool host_may_fit(const PoolHost& host, const wire::Constraints& wanted) {
  return !host.hardware || meets_constraints(*host.hardware, wanted);
}

/// A host's name means that host alone, even if a group has the same.
std::vector<const PoolHost*> hosts_going_by(const PoolHosts& hosts, const std::string& name) {
  if (const PoolHost* host = find_pool_host(hosts, name)) return {host};
  std::vector<const PoolHost*> found;
  for (const PoolHost& host : hosts) {
    if (host.goes_by(name)) found.push_back(&host);
  }
  return found;
}

std::string why_host_is_passed_over(const PoolHost& host, const wire::Constraints& wanted) {
  if (!host_may_fit(host, wanted)) {
    return fmt::format("{} has only {}", host.name, wire::to_string(*host.hardware));
  }
  if (host.state == PoolState::used) return host.name + " is in use";
  return fmt::format("{0} was released, and waits for `drover pool reuse {0}`", host.name);
}

std::string why_hosts_are_passed_over(std::vector<const PoolHost*> hosts,
                                      const wire::Constraints& wanted) {
  constexpr std::size_t most_named = 4;
  // Those in use say least about what can be done.
  sort_stably(hosts, [](const PoolHost* host) { return host->state == PoolState::used; });
  std::vector<std::string> reasons;
  for (std::size_t index = 0; index < std::min(hosts.size(), most_named); ++index) {
    reasons.push_back(why_host_is_passed_over(*hosts[index], wanted));
  }
  if (hosts.size() > most_named) {
    reasons.push_back(fmt::format("`drover pool` shows {} more", hosts.size() - most_named));
  }
  return join(reasons, "; ");
}

Error no_host_for(const PoolHosts& hosts, const std::string& name,
                  const wire::Constraints& wanted) {
  if (hosts.empty()) {
    return Error(ErrorKind::refused, "the pool is empty: enrol hosts with `drover pool add`");
  }
  const std::vector<const PoolHost*> named = hosts_going_by(hosts, name);
  if (named.empty()) {
    return Error(ErrorKind::refused,
                 "the pool has no host or group '{}': enrol it with `drover pool add`", name);
  }
  const std::string reasons = why_hosts_are_passed_over(named, wanted);
  if (find_pool_host(hosts, name) != nullptr) return Error(ErrorKind::refused, "host {}", reasons);
  return Error(ErrorKind::refused, "{} has no free host{} ({}): enrol more with `drover pool add`",
               name == "all" ? "the pool" : "the group " + name,
               wanted == wire::Constraints() ? "" : " with " + wire::to_string(wanted), reasons);
}

}  // namespace

const PoolHost& choose_host(const PoolHosts& hosts, const Demand& demand) {
  const std::vector<std::string> names =
      split(demand.placement.empty() ? "all" : demand.placement, ',');
  for (const std::string& name : names) {
    for (const PoolHost* host : hosts_going_by(hosts, name)) {
      if (host->state == PoolState::free && host_may_fit(*host, demand.constraints)) return *host;
    }
  }
  throw no_host_for(hosts, names.back(), demand.constraints);
}

void check_some_host_may_fit(const PoolHosts& hosts, const wire::Constraints& wanted) {
  const auto may_fit = [&](const PoolHost& host) { return host_may_fit(host, wanted); };
  if (hosts.empty() || std::ranges::any_of(hosts, may_fit)) return;
  throw Error(ErrorKind::refused, "no host of the pool meets the constraints {}: {}",
              wire::to_string(wanted),
              why_hosts_are_passed_over(hosts_going_by(hosts, "all"), wanted));
}

}  // namespace drover::provider
