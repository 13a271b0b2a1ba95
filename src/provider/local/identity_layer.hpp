#pragma once

// A machine's files are three layers: the host's system, this one, and what the machine wrote.
// This one turns the host into another, fresh machine. It is made anew at each boot.

#include <string>
#include <vector>

#include "base/files.hpp"

namespace drover::provider {

// Where a machine has its agent.
constexpr const char* local_agent_program = "/var/lib/drover/drover-agent";
constexpr const char* local_agent_folder = "/var/lib/drover/agent";

struct Identity {
  std::string hostname;
  std::string address;
  std::string machine_id;        ///< 32 hex digits.
  std::vector<fs::path> hidden;  ///< The host's folders that the machine must not see.
};

/// Fills an empty folder on a file system that takes overlayfs's attributes.
void write_identity_layer(const fs::path& layer, const Identity& identity);

/// Where the people of a passwd file keep their files: /root, /home, and any home elsewhere.
std::vector<fs::path> home_folders(const std::string& passwd);

/// The host's resolv.conf with slirp4netns as its only server, which passes queries on to the
/// host's, be that on a loopback address or not.
std::string resolver_config(const std::string& hosts_own);

}  // namespace drover::provider
