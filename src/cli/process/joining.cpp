#include "cli/process/joining.hpp"

#include "cli/input/controller_flags.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/pass.hpp"
#include "provider/hosted/controller_address.hpp"
#include "provider/pool/pool_file.hpp"
#include "provider/registry.hpp"

namespace drover::cli {
namespace {

void check_provider_kept(const controller::HomeSettings& settings,
                         const controller::Invitation& invitation) {
  const provider::Options theirs =
      provider::common_options(invitation.provider, invitation.provider_options);
  if (settings.provider == invitation.provider &&
      provider::common_options(settings.provider, settings.provider_options) == theirs) {
    return;
  }
  throw Error(ErrorKind::refused,
              "a controller that joins has the provider '{}', with the options {}",
              invitation.provider, encode(theirs))
      .with_hint("only the options that name files may differ from host to host");
}

/// Agents of hosted machines know one way to the host, and take only a port from each controller.
void check_fits_beside_machines(const controller::Home& home,
                                const controller::HomeSettings& settings,
                                const controller::Invitation& invitation) {
  const fs::path theirs = invitation.machines_home;
  check_machines_home(theirs, invitation.mark);
  const std::string host = provider::ControllerAddress(invitation.controllers.front()).host;
  if (provider::ControllerAddress(settings.listen).host != host) {
    throw Error(ErrorKind::refused,
                "with the provider '{}', every controller listens on a port of {}",
                settings.provider, host);
  }
  if (settings.provider == "local" && !home.root().string().starts_with(theirs.string() + "/")) {
    throw Error(ErrorKind::refused, "local machines could read {}", home.root().string())
        .with_hint("only their own home is hidden from them, so put this one in it, such as {}",
                   (theirs / "second").string());
  }
}

void check_fits_on_any_host(const Invocation& call, const controller::HomeSettings& settings) {
  if (!call.arguments.has("listen")) {
    throw Error(ErrorKind::invalid, "a controller that joins needs --listen IP:PORT")
        .with_hint("give an address of this host that the machines and the other hosts can dial");
  }
  provider::check_shareable(settings.provider, settings.provider_options, settings.listen);
  const provider::PoolFile pool(call.home.root());
  if (settings.provider != provider::pool_provider_name || pool.read().empty()) return;
  throw Error(ErrorKind::refused, "this home has a pool of its own, and controllers share one")
      .with_hint("move {} away, and enrol its hosts after joining", pool.path().string());
}

}  // namespace

controller::Invitation invitation_from(const controller::Home& home) {
  check_not_logged_in(home);
  check_bootstrapped(home);
  const controller::HomeSettings settings = home.settings().value();
  if (!settings.store.is_etcd()) {
    throw Error(ErrorKind::refused, "this controller has a SQLite store, which it cannot share")
        .with_hint(
            "`drover backup`, and then `drover restore --store etcd://...`, move it to etcd");
  }
  try {
    provider::check_shareable(settings.provider, settings.provider_options, settings.listen);
  } catch (Error& error) {
    throw std::move(error).with_hint(
        "`drover backup`, and then `drover restore` with --listen or --provider-option, change "
        "that");
  }
  controller::Invitation invitation = home.invitation();
  if (provider::is_hosted(settings.provider))
    invitation.machines_home = home.machines_home().root();
  return invitation;
}

Flag join_flag() {
  return {.names = "--join",
          .value = "FILE",
          .help = "serve the same models as the controller whose `drover invite` wrote FILE"};
}

std::optional<controller::Invitation> given_invitation(const Invocation& call) {
  const std::optional<std::string> file = call.arguments.text("join");
  if (!file) return std::nullopt;
  controller::Invitation invitation = controller::read_invitation(*file);
  if (call.home.access() && !(call.home.has_joined() && call.home.mark() == invitation.mark)) {
    throw Error(ErrorKind::refused, "{} has a controller already, which did not join with {}",
                call.home.root().string(), *file)
        .with_hint("give the new one a DROVER_HOME of its own");
  }
  return invitation;
}

controller::HomeSettings settings_to_join(const Invocation& call,
                                          const controller::Invitation& invitation) {
  const store::Location invited = call.home.store_location_for(invitation);
  controller::HomeSettings settings = with_flags_applied(
      call, {.provider = invitation.provider,
             .listen = provider::ControllerAddress(invitation.controllers.front()).host + ":0",
             .provider_options = invitation.provider_options,
             .store = invited,
             .has_joined = true,
             .machines_home = invitation.machines_home});
  if (!settings.store.is_etcd()) {
    throw Error(ErrorKind::invalid, "a controller that joins has the store {}, and not SQLite",
                invited.url);
  }
  // Other addresses of the members are no reason to do without TLS.
  if (const std::string url = settings.store.url; settings.store == store::Location{.url = url}) {
    settings.store = invited;
    settings.store.url = url;
  }
  check_provider_kept(settings, invitation);
  if (provider::is_hosted(settings.provider)) {
    check_fits_beside_machines(call.home, settings, invitation);
  } else {
    check_fits_on_any_host(call, settings);
  }
  return settings;
}

void check_machines_home(const fs::path& root, const std::string& mark) {
  const controller::Home home(root);
  if (home.access() && home.store_location().is_etcd() && home.mark() == mark) return;
  throw Error(ErrorKind::not_supported,
              "these controllers' machines are in the home {}, which this host does not have",
              root.string())
      .with_hint(
          "local and plain machines have controllers only on their own host; pool, lxd and "
          "ec2 machines can have them on several");
}

}  // namespace drover::cli
