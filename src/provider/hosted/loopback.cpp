#include "provider/hosted/loopback.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.hpp"

namespace drover::provider {

Descriptor claim_loopback_address(const std::string& address) {
  sockaddr_un name{.sun_family = AF_UNIX};
  const std::size_t length =
      ("drover/address/" + address).copy(&name.sun_path[1], sizeof name.sun_path - 1);
  Descriptor claim(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (claim && bind(claim.get(), reinterpret_cast<sockaddr*>(&name),
                    offsetof(sockaddr_un, sun_path) + 1 + length) == 0) {
    return claim;
  }
  if (errno != EADDRINUSE) throw errno_error("claim the address " + address);
  return {};
}

std::string free_loopback_address(Random& random) {
  for (;;) {
    const std::string bytes = random.bytes(3);
    const auto octet = [&](int index) { return static_cast<unsigned char>(bytes[index]); };
    // Hosts use the start of the range themselves, and some programs refuse a last 0 or 255.
    if (octet(0) < 16 || octet(2) == 0 || octet(2) == 255) continue;
    std::string address = fmt::format("127.{}.{}.{}", octet(0), octet(1), octet(2));
    if (claim_loopback_address(address)) return address;
  }
}

}  // namespace drover::provider
