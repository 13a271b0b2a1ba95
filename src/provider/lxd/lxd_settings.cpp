#include "provider/lxd/lxd_settings.hpp"

#include <openssl/pem.h>
#include <sys/un.h>

#include "base/digest.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "provider/hosted/controller_address.hpp"
#include "wire/networks.hpp"

namespace drover::provider {
namespace {

constexpr const char* default_lxd_image = "ubuntu:24.04";

/// On each container's own loopback.
constexpr const char* lxd_proxy_address = "127.0.0.1:17070";

Error bad_lxd_option(const std::string& option, const std::string& fault) {
  return {ErrorKind::invalid, "the provider option '{}' {}", option, fault};
}

std::string read_lxd_option_file(const std::string& option, const std::string& path) {
  try {
    return read_file(path);
  } catch (const Error& error) {
    throw bad_lxd_option(option, "must name a file: " + error.message());
  }
}

/// LXD's own certificate seldom names the address that it is reached at, so its key is pinned.
std::string lxd_pin_from(const std::string& path) {
  const std::string text = read_lxd_option_file("server-cert", path);
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(BIO_new_mem_buf(text.c_str(), -1),
                                                         BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      PEM_read_bio_X509(source.get(), nullptr, nullptr, nullptr), X509_free);
  if (!certificate) {
    throw bad_lxd_option("server-cert", fmt::format("names {}, which is no PEM certificate", path));
  }
  const X509_PUBKEY* key = X509_get_X509_PUBKEY(certificate.get());
  std::vector<unsigned char> encoded(i2d_X509_PUBKEY(key, nullptr));
  unsigned char* end = encoded.data();
  i2d_X509_PUBKEY(key, &end);
  std::vector<unsigned char> digest(SHA256_DIGEST_LENGTH);
  SHA256(encoded.data(), encoded.size(), digest.data());
  return "sha256//" + to_base64(std::string(digest.begin(), digest.end()));
}

std::string find_lxd_socket() {
  Environment environment = current_environment();
  if (!environment["LXD_SOCKET"].empty()) return fs::absolute(environment["LXD_SOCKET"]);
  if (!environment["LXD_DIR"].empty()) return fs::absolute(environment["LXD_DIR"]) / "unix.socket";
  const std::vector<std::string> usual{"/var/snap/lxd/common/lxd/unix.socket",
                                       "/var/lib/lxd/unix.socket"};
  for (const std::string& path : usual) {
    if (fs::exists(path)) return path;
  }
  throw Error(ErrorKind::not_supported,
              "there is no LXD at {}; install it and run `lxd init`, or give the provider option "
              "'socket' or 'url'",
              join(usual, " or "));
}

void reach_lxd_by_socket(LxdSettings& settings, Options& options, const std::string& known_socket) {
  for (const char* option : {"client-cert", "client-key", "server-cert", "ca-cert"}) {
    if (!options[option].empty()) throw bad_lxd_option(option, "is only for use with 'url'");
  }
  std::string socket = options["socket"].empty() ? known_socket : options["socket"];
  if (socket.empty()) socket = find_lxd_socket();
  if (socket.size() >= sizeof(sockaddr_un::sun_path)) {
    throw Error(ErrorKind::invalid, "the path of LXD's socket is too long for Linux: {}", socket);
  }
  settings.url = "http://lxd";
  settings.http.unix_socket = socket;
}

std::string checked_lxd_url(const std::string& given) {
  constexpr std::string_view scheme = "https://";
  std::string host = given.starts_with(scheme) ? given.substr(scheme.size()) : "";
  if (host.ends_with('/')) host.pop_back();
  if (host.empty() || host.find_first_of("/?#@ ") != std::string::npos) {
    throw bad_lxd_option("url", "is written https://HOST or https://HOST:PORT");
  }
  const bool has_port = !host.ends_with(']') && host.find(':') != std::string::npos;
  return fmt::format("{}{}{}", scheme, host, has_port ? "" : ":8443");
}

void reach_lxd_by_tls(LxdSettings& settings, Options& options) {
  if (!options["socket"].empty()) throw bad_lxd_option("socket", "cannot be given with 'url'");
  settings.url = checked_lxd_url(options["url"]);
  for (const char* option : {"client-cert", "client-key"}) {
    if (options[option].empty()) throw bad_lxd_option(option, "is needed with 'url'");
    read_lxd_option_file(option, options[option]);
  }
  async::HttpSettings& http = settings.http;
  http.client_certificate_file = options["client-cert"];
  http.client_key_file = options["client-key"];
  http.ca_file = options["ca-cert"];
  if (options["server-cert"].empty()) return;
  http.pinned_key = lxd_pin_from(options["server-cert"]);
  http.checks_certificate = !http.ca_file.empty();
}

/// Reads "ubuntu:24.04", with the image servers that every `lxc` knows.
LxdImage lxd_image_on_usual_server(const std::string& given) {
  static const std::map<std::string, std::string> servers{
      {"images", "https://images.lxd.canonical.com"},
      {"ubuntu", "https://cloud-images.ubuntu.com/releases/"},
      {"ubuntu-minimal", "https://cloud-images.ubuntu.com/minimal/releases/"}};
  const std::vector<std::string> parts = split(given, ':');
  if (parts.size() != 2 || !servers.contains(parts[0]) || parts[1].empty()) {
    throw bad_lxd_option("image", fmt::format("is NAME or SERVER:NAME, where SERVER is one of {}; "
                                              "give another server's URL as 'image-server'",
                                              join(keys_of(servers), ", ")));
  }
  return {.name = parts[1], .server = servers.at(parts[0]), .protocol = "simplestreams"};
}

LxdImage read_lxd_image(Options& options) {
  LxdImage image{.name = options["image"],
                 .server = options["image-server"],
                 .protocol = options["image-protocol"]};
  if (image.server.empty()) {
    for (const char* option : {"image-protocol", "image-server-cert"}) {
      if (options[option].empty()) continue;
      throw bad_lxd_option(option, "is only for use with 'image-server'");
    }
    if (image.name.empty()) image.name = default_lxd_image;
    return image.name.find(':') == std::string::npos ? image
                                                     : lxd_image_on_usual_server(image.name);
  }
  if (!image.server.starts_with("https://")) {
    throw bad_lxd_option("image-server", "must start with https://");
  }
  if (image.name.empty()) throw bad_lxd_option("image", "is needed with 'image-server'");
  if (image.protocol.empty()) image.protocol = "simplestreams";
  if (image.protocol != "simplestreams" && image.protocol != "lxd") {
    throw bad_lxd_option("image-protocol", "is simplestreams or lxd");
  }
  if (const std::string& path = options["image-server-cert"]; !path.empty()) {
    image.certificate = read_lxd_option_file("image-server-cert", path);
  }
  return image;
}

}  // namespace

LxdSettings read_lxd_settings(Options options, const std::string& known_socket) {
  LxdSettings settings{.project = options["project"].empty() ? "default" : options["project"],
                       .image = read_lxd_image(options)};
  for (const std::string& profile : split(options["profiles"], ',')) {
    if (!trim(profile).empty()) settings.profiles.push_back(trim(profile));
  }
  if (settings.profiles.empty()) settings.profiles = {"default"};
  if (options["url"].empty()) {
    reach_lxd_by_socket(settings, options, known_socket);
  } else {
    reach_lxd_by_tls(settings, options);
  }
  return settings;
}

LxdRoute choose_lxd_route(Options options, const std::string& listening) {
  const ControllerAddress controller(listening);
  const bool is_loopback = controller.is_loopback();

  // One that has a port may be the user's own forwarder, which can lead anywhere.
  const std::string& stated = options["controller-address"];
  if (!stated.empty() && !(is_loopback && wire::is_ip_address(stated))) {
    return {.dialled = controller.as_stated(stated)};
  }
  if (!is_loopback && !controller.is_wildcard()) return {.dialled = listening};
  if (stated.empty() && options["url"].empty()) {
    const char* loopback = controller.host == "[::]" ? "[::1]" : "127.0.0.1";
    return {lxd_proxy_address, is_loopback ? listening : controller.with_host(loopback)};
  }
  if (is_loopback) {
    throw Error(ErrorKind::invalid,
                "the controller listens only on {}, which LXD's containers cannot reach; bootstrap "
                "with `--listen IP:PORT`, at an address of this host that they can",
                controller.host);
  }
  throw Error(ErrorKind::invalid,
              "the controller listens on every address; say which of them LXD's containers can "
              "reach, with `--provider-option controller-address=IP`");
}

}  // namespace drover::provider
