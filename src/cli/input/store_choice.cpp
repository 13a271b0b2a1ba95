#include "cli/input/store_choice.hpp"

#include "cli/input/model_choice.hpp"
#include "provider/hosted/controller_address.hpp"
#include "store/etcd/url.hpp"

namespace drover::cli {
namespace {

/// Absolute, since the controller reads it later, from another folder.
std::string tls_file(const Arguments& arguments, const std::string& flag) {
  const std::optional<std::string> given = arguments.text(flag);
  if (!given) return "";
  if (!fs::is_regular_file(*given)) {
    throw Error(ErrorKind::not_found, "--{} takes a file in PEM, and '{}' is none", flag, *given);
  }
  return fs::absolute(*given).lexically_normal();
}

void check_shareable(const controller::Home& first, const controller::HomeSettings& settings) {
  if (!settings.store.is_etcd()) {
    throw Error(ErrorKind::refused,
                "the controller in {} has a SQLite store, which it cannot share",
                first.root().string())
        .with_hint("several controllers need `--store etcd://HOST:PORT/PREFIX`");
  }
  if (settings.provider == "plain" || settings.provider == "local") return;
  throw Error(ErrorKind::not_supported, "the provider '{}' works with one controller only",
              settings.provider)
      .with_hint("its agents have a way to one address; plain and local machines can be shared");
}

}  // namespace

std::vector<Flag> with_store_flags(std::vector<Flag> flags) {
  flags.insert(
      flags.end(),
      {{.names = "--store",
        .value = "URL",
        .help = "where the models are kept: sqlite (the default), or etcd://HOST:PORT,.../PREFIX"},
       {.names = "--store-ca", .value = "FILE", .help = "use TLS to etcd, and trust this CA"},
       {.names = "--store-cert", .value = "FILE", .help = "the client certificate to show etcd"},
       {.names = "--store-key", .value = "FILE", .help = "that certificate's private key"}});
  return flags;
}

std::optional<store::Location> chosen_store(const Arguments& arguments) {
  const std::optional<std::string> url = arguments.text("store");
  const store::Location location{.url = url == "sqlite" ? "" : url.value_or(""),
                                 .ca_file = tls_file(arguments, "store-ca"),
                                 .certificate_file = tls_file(arguments, "store-cert"),
                                 .key_file = tls_file(arguments, "store-key")};
  if (url && url != "sqlite") {
    store::read_etcd_url(location);
  } else if (location != store::Location()) {
    throw Error(ErrorKind::invalid,
                "--store-ca, --store-cert and --store-key go with `--store etcd://...`");
  }
  return url ? std::optional(location) : std::nullopt;
}

Flag join_flag() {
  return {.names = "--join",
          .value = "HOME",
          .help = "serve the same models as the controller of that DROVER_HOME on this host"};
}

std::optional<controller::HomeSettings> settings_to_join(const Invocation& call) {
  const std::optional<std::string> given = call.arguments.text("join");
  if (!given) return std::nullopt;
  if (given->empty()) throw Error(ErrorKind::invalid, "--join takes another controller's home");
  const controller::Home first = controller::Home(*given).first();
  if (first.root() == call.home.root()) {
    throw Error(ErrorKind::invalid, "a controller cannot join itself")
        .with_hint("give the new one a DROVER_HOME of its own, such as {}",
                   (first.root() / "second").string());
  }
  check_bootstrapped(first);
  controller::HomeSettings settings = first.settings().value();
  check_shareable(first, settings);
  settings.listen = provider::ControllerAddress(settings.listen).host + ":0";
  settings.joins = first.root();
  return settings;
}

void check_joinable(const controller::Home& home, const controller::HomeSettings& settings) {
  const controller::Home first(settings.joins);
  check_bootstrapped(first);
  check_shareable(first, settings);
  const controller::HomeSettings theirs = first.settings().value();
  const std::string host = provider::ControllerAddress(theirs.listen).host;
  if (settings.provider != theirs.provider ||
      provider::ControllerAddress(settings.listen).host != host) {
    throw Error(
        ErrorKind::refused,
        "a controller that joins {} must have the provider '{}', and listen on a port of {}",
        settings.joins, theirs.provider, host);
  }
  if (settings.provider == "local" && !home.root().string().starts_with(settings.joins + "/")) {
    throw Error(ErrorKind::refused, "local machines could read {}", home.root().string())
        .with_hint("only the first home is hidden from them, so put this one in it, such as {}",
                   (first.root() / "second").string());
  }
}

}  // namespace drover::cli
