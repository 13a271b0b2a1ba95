#include "cli/pool/choice.hpp"

#include <algorithm>

#include "cli/input/pass.hpp"
#include "cli/plan/hosts.hpp"
#include "controller/home/shared_store.hpp"
#include "controller/home/site.hpp"
#include "settings/config_file.hpp"
#include "store/opening.hpp"

namespace drover::cli {

Task<OpenPool> open_pool(const Invocation& call) {
  check_not_logged_in(call.home);
  OpenPool opened;
  if (!call.home.access() || !call.home.store_location().is_etcd()) {
    opened.pool = provider::pool_at({.clock = call.clock, .home = call.home.root()});
    co_return opened;
  }
  opened.store = co_await controller::open_store_of(call.home);
  co_await controller::check_store_is_own(*opened.store, call.home);
  opened.providers_part = controller::providers_part(*opened.store, call.home);
  opened.pool =
      provider::pool_at(controller::site_of(call.home, call.clock, opened.providers_part.get()));
  co_return opened;
}

bool has_pool(const Invocation& call) {
  const std::string provider = call.home.access() ? call.home.settings().value().provider
                                                  : call.arguments.text("provider").value_or("");
  return provider == provider::pool_provider_name;
}

Task<std::optional<provider::PoolHosts>> pool_of(const Invocation& call) {
  if (!has_pool(call)) co_return std::nullopt;
  const OpenPool opened = co_await open_pool(call);
  co_return co_await opened.pool->read();
}

Task<charm::PoolNames> names_to_place_on(const Invocation& call) {
  if (!call.arguments.has("to")) co_return charm::PoolNames();
  co_return names_of(co_await pool_of(call));
}

void check_home_may_have_pool(const controller::Home& home) {
  if (!home.access()) return;
  const std::string provider = home.settings().value().provider;
  if (provider == provider::pool_provider_name) return;
  throw Error(ErrorKind::refused,
              "this home's controller has the provider '{}', which makes its own machines",
              provider)
      .with_hint(
          "for your own hosts, use another DROVER_HOME and `drover bootstrap --provider pool`");
}

charm::PoolNames names_of(const std::optional<provider::PoolHosts>& pool) {
  charm::PoolNames names;
  if (!pool) return names;
  for (const provider::PoolHost& host : *pool) {
    names.hosts.insert(host.name);
    names.groups.insert("all");
    names.groups.insert(host.groups.begin(), host.groups.end());
  }
  return names;
}

Task<std::vector<std::string>> with_used_hosts_as_machines(const Invocation& call,
                                                           Connection& model,
                                                           std::vector<std::string> placements) {
  const auto names_a_host = [](const std::string& placement) { return placement.starts_with('@'); };
  if (std::ranges::none_of(placements, names_a_host)) co_return placements;
  const wire::ModelStatus status = co_await model.status();
  const provider::PoolHosts pool = (co_await pool_of(call)).value();
  for (std::string& placement : placements) {
    placement = with_used_host_as_machine(placement, pool, status);
  }
  co_return placements;
}

Flag private_key_flag() {
  return {.names = "--private-key", .value = "FILE", .help = "log in to the host with this key"};
}

std::string key_file_for_pool(const std::string& given) {
  // ssh fills in its own % tokens.
  if (given.empty() || given.starts_with('%')) return given;
  std::string path = settings::resolve_path(given, current_environment(), fs::current_path());
  if (fs::exists(path) || path.find('%') != std::string::npos) return path;
  throw Error(ErrorKind::not_found, "there is no key file {}", path);
}

}  // namespace drover::cli
