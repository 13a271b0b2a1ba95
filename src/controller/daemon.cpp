#include "controller/daemon.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "api/websocket.hpp"
#include "async/descriptors.hpp"
#include "base/log.hpp"
#include "controller/controller.hpp"
#include "controller/home/shared_store.hpp"
#include "controller/home/site.hpp"
#include "controller/models/protection.hpp"
#include "controller/ownership/lease.hpp"
#include "model/format.hpp"
#include "provider/pool/pool.hpp"
#include "provider/registry.hpp"
#include "store/opening.hpp"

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
  home.secrets_key();  // It is made before the store is.
  const auto store = co_await open_store_of(home);
  co_await model::usable_format(*store);  // Before the first write.
  co_await claim_store(*store, home);
  co_return listening;
}

/// Lets the others take over at once. They do so in any case when the lease has run out.
Task<void> hand_over(const Surroundings& world) {
  co_await async::attempt(
      async::within(world.clock, 2s, give_up_leases(world.store, world.address)));
}

/// A full disk must not cost the lease.
void keep_peers_in(const Home& home, const std::vector<std::string>& addresses) {
  try {
    home.record_peers(addresses);
  } catch (const Error& error) {
    log_warning("cannot keep the other controllers' addresses: {}", error.message());
  }
}

Task<void> destroy_machines(std::string provider_name, provider::Site site) {
  co_await provider::destroy_all(provider_name, site);
  co_await provider::copy_pool_into_home(site);
}

/// Returns whether a user killed the controller, as opposed to a signal stopping it.
Task<bool> serve_home(const Home& home, async::Clock& clock, api::Listener& listener,
                      std::function<void()> on_ready, OpenProvider open_provider) {
  const std::string provider_name = home.settings().value().provider;
  const Access access = home.access().value();
  const std::string secrets_key = home.secrets_key();  // It is made before the store is.
  const auto store = co_await store::open_store(home.store_location());
  const auto shared = providers_part(*store, home);
  provider::Site site = site_of(home.machines_home(), clock, shared.get());
  site.controller_address = access.address;
  co_await provider::move_pool_into_store(site);
  make_private_folder(home.machines_home().model_logs_folder());
  SecureRandom random;
  if (!open_provider) {
    open_provider = [&](const std::string& uuid) {
      return provider::open(provider_name, site, uuid);
    };
  }
  const Surroundings surroundings{
      .clock = site.clock,
      .random = random,
      .store = *store,
      .provider_name = provider_name,
      .open_provider = open_provider,
      .destroy_machines = [&] { return destroy_machines(provider_name, site); },
      .address = access.address,
      .ca_certificate = access.ca_certificate,
      .user_secret = access.secret,
      .secrets_key = secrets_key,
      .log_folder = home.machines_home().model_logs_folder(),
      .pid = getpid(),
      .dashboard_folder = libexec_folder() / "dashboard",
      .web_file = home.web_file(),
      .home = home.root(),
      .agents_folder = libexec_folder(),
      .shares_store = home.store_location().is_etcd(),
      .keep_peers = std::bind_front(keep_peers_in, home)};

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
    const HomeSettings settings = home.settings().value();
    if (co_await claim_on_store(*store, home) == StoreClaim::anothers) {
      if (provider::is_hosted(settings.provider)) co_return nullptr;
      throw Error(ErrorKind::refused,
                  "the store belongs to other controllers now, and so may the machines")
          .with_hint("`drover kill-controller --leave` removes this controller alone");
    }
    check_no_peers(co_await living_peers(*store, clock, settings.listen));
  }
  co_await check_nothing_protected(*store);
  co_return store;
}

}  // namespace

Task<void> run_daemon(Home home, std::function<void()> on_ready, OpenProvider open_provider) {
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

  if (co_await serve_home(home, clock, *listening.listener, std::move(on_ready),
                          std::move(open_provider))) {
    home.erase();
  } else {
    log_info("stopped by a signal; the machines go on running");
  }
}

Task<void> destroy_without_controller(Home home) {
  const std::optional<HomeSettings> settings = home.settings();
  if (!settings) co_return home.erase();

  const HomeLock lock(home);
  async::SystemClock clock;
  auto store = co_await open_doomed_store(home, clock);
  const auto shared = store ? providers_part(*store, home) : nullptr;
  co_await destroy_machines(settings->provider, site_of(home, clock, shared.get()));
  if (store && settings->store.is_etcd()) co_await empty_store(*store);
  store.reset();
  home.erase();
}

Task<void> check_may_leave(Home home, async::Clock& clock) {
  const HomeSettings settings = home.settings().value();
  if (!settings.machines_home.empty()) co_return;
  if (settings.store.is_etcd() && provider::is_hosted(settings.provider)) {
    throw Error(ErrorKind::refused, "the machines are in this home, so it is the last to go");
  }
  if (settings.store.is_etcd()) {
    const auto store = co_await open_store_of(home);
    if (co_await claim_on_store(*store, home) != StoreClaim::own) co_return;
    if (!(co_await living_peers(*store, clock, settings.listen)).empty()) co_return;
  }
  throw Error(ErrorKind::refused, "no other controller runs, so the models would be left with none")
      .with_hint("start another first; or leave out --leave, to remove every machine too");
}

}  // namespace drover::controller
