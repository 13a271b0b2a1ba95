#include "cli/input/store_choice.hpp"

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

}  // namespace drover::cli
