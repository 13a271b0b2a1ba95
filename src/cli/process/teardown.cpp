#include "cli/process/teardown.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "async/descriptors.hpp"
#include "controller/daemon.hpp"

namespace drover::cli {

ControllerProcess::ControllerProcess(const controller::Home& home) {
  const std::optional<int> pid = home.controller_pid();
  if (!pid) return;
  Descriptor handle = watch_process(*pid);
  if (home.controller_pid() == pid) handle_ = std::move(handle);
}

Task<void> ControllerProcess::until_ended() const {
  if (found()) co_await async::readable(handle_.get());
}

void ControllerProcess::send(int signal) const {
  if (!found() || syscall(SYS_pidfd_send_signal, handle_.get(), signal, nullptr, 0) == 0) return;
  if (errno != ESRCH) throw errno_error("kill the controller");
}

Task<void> tear_down_by_force(controller::Home home) {
  const ControllerProcess process(home);
  process.send(SIGKILL);
  co_await process.until_ended();
  co_await controller::destroy_without_controller(home);
}

Task<void> remove_controller_alone(controller::Home home) {
  const ControllerProcess process(home);
  process.send(SIGTERM);  // It then hands its models over at once.
  async::SystemClock clock;
  co_await async::within(clock, 5s, process.until_ended());
  process.send(SIGKILL);
  co_await process.until_ended();
  const controller::HomeLock lock(home);
  home.erase();
}

}  // namespace drover::cli
