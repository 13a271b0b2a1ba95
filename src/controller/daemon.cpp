#include "controller/daemon.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "api/websocket.hpp"
#include "async/descriptors.hpp"
#include "base/log.hpp"
#include "base/process.hpp"
#include "controller/controller.hpp"
#include "provider/registry.hpp"
#include "store/sqlite_store.hpp"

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
  co_return api::listen_websocket(settings.listen, api::make_controller_identity(home.authority()));
}

/// Returns whether a user killed the controller, as opposed to a signal stopping it.
Task<bool> serve_home(const Home& home, provider::Site site, api::Listener& listener,
                      std::function<void()> on_ready) {
  const std::string provider_name = home.settings().value().provider;
  const Access access = home.access().value();
  site.controller_address = access.address;
  const std::string secrets_key = home.secrets_key();  // It is made before the store is.
  const auto store = store::open_sqlite(home.store_file());
  make_private_folder(home.model_logs_folder());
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
      .log_folder = home.model_logs_folder(),
      .pid = getpid(),
      .dashboard_folder = libexec_folder() / "dashboard",
      .web_file = home.web_file()};

  bool killed = false;
  const auto serve = [&]() -> Task<void> {
    co_await run_controller(surroundings, listener, on_ready);
    killed = true;
  };
  log_info("drover {} listens on {}, with the provider {}", DROVER_VERSION, access.address,
           provider_name);
  co_await async::race(async::interruption(), serve());
  co_return killed;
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
  const provider::Site site = site_of(home, clock);

  const bool first_start = !home.access();
  auto opening = co_await async::attempt(open_for_clients(home, site));
  // Nothing depends on the settings yet, so the next bootstrap is free to choose others.
  if (first_start && !opening.ok()) home.erase_state();
  const api::Listening listening = std::move(opening.value());
  if (first_start) home.record_listening(listening.address);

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
  if (fs::exists(home.store_file())) {
    const auto store = store::open_sqlite(home.store_file());
    co_await check_nothing_protected(*store);
  }
  async::SystemClock clock;
  co_await provider::destroy_all(settings->provider, site_of(home, clock));
  home.erase();
}

}  // namespace drover::controller
