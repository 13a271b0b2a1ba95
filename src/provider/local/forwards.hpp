#pragma once

// A machine's open ports, as forwards of its slirp4netns.

#include "provider/hosted/machine_folder.hpp"

namespace drover::provider {

/// In the machine's folder.
constexpr const char* slirp_socket_file = "slirp.sock";

/// Each port is a socket that slirp4netns looks at for every packet.
constexpr std::size_t most_forwards = 4000;

/// Each port that the ranges hold, as a range of its own. ICMP has none, and needs none: a
/// loopback address always answers it. Throws `limit` for more than `most_forwards`.
wire::Ports single_ports(const wire::Ports& ranges);

/// Makes exactly these ports answer at the machine's public address. Does nothing while
/// slirp4netns is down, since the keeper calls this whenever it has started it. Blocks.
void forward_exactly(const MachineFolder& machine, const wire::Ports& ranges);

}  // namespace drover::provider
