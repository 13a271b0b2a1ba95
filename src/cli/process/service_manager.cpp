#include "cli/process/service_manager.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstdlib>

#include "base/files.hpp"
#include "base/log.hpp"
#include "base/process.hpp"

namespace drover::cli {

ServiceManager::ServiceManager() : socket_(current_environment()["NOTIFY_SOCKET"]) {
  unsetenv("NOTIFY_SOCKET");
}

void ServiceManager::tell_ready() const {
  if (socket_.empty()) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = socket_.copy(address.sun_path, sizeof address.sun_path);
  if (socket_.starts_with('@')) address.sun_path[0] = '\0';  // An abstract name.

  constexpr std::string_view message = "READY=1";
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (sendto(sender.get(), message.data(), message.size(), 0, reinterpret_cast<sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + length) < 0) {
    log_warning("{}", errno_error("tell systemd that the controller is ready").message());
  }
}

}  // namespace drover::cli
