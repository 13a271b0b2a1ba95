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

void ControllerProcess::kill() const {
  if (!found() || syscall(SYS_pidfd_send_signal, handle_.get(), SIGKILL, nullptr, 0) == 0) return;
  if (errno != ESRCH) throw errno_error("kill the controller");
}

Task<void> tear_down_by_force(controller::Home home) {
  const ControllerProcess process(home);
  process.kill();
  co_await process.until_ended();
  co_await controller::destroy_without_controller(home);
}

}  // namespace drover::cli
