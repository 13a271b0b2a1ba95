#pragma once

#include <vector>

#include "async/http.hpp"
#include "provider/site.hpp"

namespace drover::provider {

struct LxdImage {
  std::string name;    ///< An alias, or the start of a fingerprint.
  std::string server;  ///< Empty for an image that LXD has itself.
  std::string protocol;
  std::string certificate;  ///< The server's in PEM, if no authority of LXD's host vouches for it.
};

struct LxdSettings {
  std::string url;  ///< With no path.
  async::HttpSettings http;
  std::string project;
  std::vector<std::string> profiles;
  LxdImage image;

  bool is_on_this_host() const { return !http.unix_socket.empty(); }
};

/// Throws `invalid`, naming the option. With neither `socket` nor `url`, it takes `known_socket`,
/// or else looks where the `lxc` command does.
LxdSettings read_lxd_settings(Options options, const std::string& known_socket = "");

/// How agents reach the controller.
struct LxdRoute {
  std::string dialled;     ///< What the agent dials, as "IP:port".
  std::string proxied_to;  ///< If not empty, LXD carries that to this address on its own host.

  bool operator==(const LxdRoute&) const = default;
};

/// Throws `invalid`, saying what to change, if no agent could reach a controller at `listening`.
LxdRoute choose_lxd_route(Options options, const std::string& listening);

}  // namespace drover::provider
