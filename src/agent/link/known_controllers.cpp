#include "agent/link/known_controllers.hpp"

#include "api/websocket.hpp"
#include "base/log.hpp"

namespace drover::agent {
namespace {

/// Loopback and wildcards mean the controllers' host, and the provider has said how that is
/// reached from this machine.
std::string as_reached_from_here(const std::string& first, const std::string& address) {
  const bool means_their_host = address.starts_with("127.") || address.starts_with("0.0.0.0:") ||
                                address.starts_with("[::]:") || address.starts_with("[::1]:");
  if (!means_their_host) return address;
  return first.substr(0, first.rfind(':')) + address.substr(address.rfind(':'));
}

std::vector<std::string> load_addresses(const fs::path& file) {
  try {
    if (fs::exists(file)) return decode<std::vector<std::string>>(read_file(file));
  } catch (const Error& error) {
    log_warning("passing over {}: {}", file.string(), error.message());
  }
  return {};
}

/// A full disk must not cost the connection.
void keep_addresses(const fs::path& file, const std::vector<std::string>& addresses) {
  try {
    replace_file(file, encode(addresses));
  } catch (const Error& error) {
    log_warning("cannot keep the controllers' addresses: {}", error.message());
  }
}

}  // namespace

api::Roster known_controllers(async::Clock& clock, const fs::path& folder,
                              const wire::AgentConfig& config) {
  const fs::path file = folder / "controllers.json";
  const api::Roster::Ways ways{
      .dialer_for = [ca = config.ca_certificate](
                        const std::string& address) { return api::websocket_dialer(address, ca); },
      .as_reached = std::bind_front(as_reached_from_here, config.controller),
      .keep = std::bind_front(keep_addresses, file)};
  ways.dialer_for(config.controller);  // A malformed config is refused now, and not retried.

  std::vector<std::string> addresses{config.controller};
  for (const std::string& peer : config.peers) addresses.push_back(ways.as_reached(peer));
  std::ranges::copy(load_addresses(file), std::back_inserter(addresses));
  return {clock, addresses, ways};
}

}  // namespace drover::agent
