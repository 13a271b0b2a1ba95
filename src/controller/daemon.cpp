#include "controller/daemon.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "api/websocket.hpp"
#include "async/descriptors.hpp"
#include "base/log.hpp"
#include "base/process.hpp"
#include "controller/controller.hpp"
#include "controller/models/lease.hpp"
#include "controller/shared_store.hpp"
#include "model/format.hpp"
#include "provider/registry.hpp"

namespace drover::controller {
namespace {

/// Every agent holds a connection, and the usual limit is 1024. Children inherit the new one, and
/// some programs are slow to start under the billion that a host may allow.
void raise_open_files_limit() {
  constexpr rlim_t enough = 65536;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::clamp(enough, limit.rlim_cur, limit.rlim_max);
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) throw errno_error("raise the limit of open files");
}

fs::path libexec_folder() {
  return own_program().parent_path().parent_path() / "libexec/drover";
}

provider::Site site_of(const Home& home, async::Clock& clock) {
  utsname host{};
  uname(&host);
  return {.clock = clock,
          .home = home.root(),
          .machines_folder = home.machines_folder(),
          .agent_program = libexec_folder() / host.machine / "drover-agent",
          .options = home.settings().value().provider_options};
}

/// Does what may fail because of this host or of the settings, and starts to listen.
Task<api::Listening> open_for_clients(const Home& home, provider::Site site) {
  if (!fs::exists(site.agent_program)) {
    throw Error(ErrorKind::not_found, "the agent {} is missing", site.agent_program.string())
        .with_hint("keep drover's bin and libexec folders side by side");
  }
  const HomeSettings settings = home.settings().value();
  site.controller_address = settings.listen;  // At the first start, its port may be 0.
  co_await provider::check_usable(settings.provider, site);
  co_return api::listen_websocket(settings.listen,
                                  api::renewing_identity(home.authority(), site.clock));
}

/// Last, since a first start that fails forgets the mark that this leaves in the store.
Task<api::Listening> open_and_claim(const Home& home, provider::Site site) {
  api::Listening listening = co_await open_for_clients(home, std::move(site));
  if (!home.store_location().is_etcd()) co_return listening;
  home.first().secrets_key();  // It is made before the store is.
  auto store = co_await async::attempt(store::open_store(home.store_location()));
  if (store.failed_with(ErrorKind::disconnected)) {
    // Commands would take that kind for a controller that is still starting, and wait.
    throw Error(ErrorKind::failed, "{}", store.error().message())
        .with_hint("{}", store.error().hint());
  }
  co_await model::usable_format(*store.value());  // Before the first write.
  co_await claim_store(*store.value(), home);
  co_return listening;
}

/// Lets the others take over at once. They do so in any case when the lease has run out.
Task<void> hand_over(const Surroundings& world) {
  co_await async::attempt(
      async::within(world.clock, 2s, give_up_leases(world.store, world.address)));
}

/// Returns whether a user killed the controller, as opposed to a signal stopping it.
Task<bool> serve_home(const Home& home, provider::Site site, api::Listener& listener,
                      std::function<void()> on_ready) {
  const std::string provider_name = home.settings().value().provider;
  const Access access = home.access().value();
  site.controller_address = access.address;
  const std::string secrets_key = home.first().secrets_key();  // It is made before the store is.
  const auto store = co_await store::open_store(home.store_location());
  make_private_folder(home.first().model_logs_folder());
  SecureRandom random;
  const Surroundings surroundings{
      .clock = site.clock,
      .random = random,
      .store = *store,
      .provider_name = provider_name,
      .open_provider =
          [&](const std::string& uuid) { return provider::open(provider_name, site, uuid); },
      .destroy_machines = [&] { return provider::destroy_all(provider_name, site); },
      .address = access.address,
      .ca_certificate = access.ca_certificate,
      .user_secret = access.secret,
      .secrets_key = secrets_key,
      .log_folder = home.first().model_logs_folder(),
      .pid = getpid(),
      .dashboard_folder = libexec_folder() / "dashboard",
      .web_file = home.web_file(),
      .home = home.first().root(),
      .agents_folder = libexec_folder(),
      .shares_store = home.store_location().is_etcd()};

  bool killed = false;
  const auto serve = [&]() -> Task<void> {
    co_await run_controller(surroundings, listener, on_ready);
    killed = true;
  };
  log_info("drover {} listens on {}, with the provider {}", DROVER_VERSION, access.address,
           provider_name);
  co_await async::race(async::interruption(), serve());
  if (surroundings.shares_store) co_await (killed ? empty_store(*store) : hand_over(surroundings));
  co_return killed;
}

/// None for a store in etcd that another home has taken since.
Task<std::unique_ptr<store::Store>> open_doomed_store(const Home& home, async::Clock& clock) {
  const store::Location location = home.store_location();
  if (!location.is_etcd() && !fs::exists(home.store_file())) co_return nullptr;
  auto store = co_await store::open_store(location);
  if (location.is_etcd()) {
    if (co_await is_anothers(*store, home)) co_return nullptr;
    check_no_peers(co_await living_controllers(*store, clock));
  }
  co_await check_nothing_protected(*store);
  co_return store;
}

}  // namespace

Task<void> run_daemon(Home home, std::function<void()> on_ready) {
  if (!home.settings()) {
    throw Error(ErrorKind::not_found, "{} has no controller", home.root().string())
        .with_hint("`drover bootstrap` makes one");
  }
  const HomeLock lock(home);
  raise_open_files_limit();
  async::SystemClock clock;

  const bool first_start = !home.access();
  auto opening = co_await async::attempt(open_and_claim(home, site_of(home, clock)));
  // Nothing depends on the settings yet, so the next bootstrap is free to choose others.
  if (first_start && !opening.ok()) home.erase_state();
  const api::Listening listening = std::move(opening.value());
  if (first_start) home.record_listening(listening.address);

  const provider::Site site = site_of(home.first(), clock);
  if (co_await serve_home(home, site, *listening.listener, std::move(on_ready))) {
    home.erase();
  } else {
    log_info("stopped by a signal; the machines go on running");
  }
}

Task<void> destroy_without_controller(Home home) {
  const std::optional<HomeSettings> settings = home.settings();
  if (!settings) co_return home.erase();

  const HomeLock lock(home);
  if (home.has_joined()) co_return home.leave();
  async::SystemClock clock;
  auto store = co_await open_doomed_store(home, clock);
  co_await provider::destroy_all(settings->provider, site_of(home, clock));
  if (store && settings->store.is_etcd()) co_await empty_store(*store);
  store.reset();
  home.erase();
}

}  // namespace drover::controller
