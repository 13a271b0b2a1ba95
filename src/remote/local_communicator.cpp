#include "remote/local_communicator.hpp"

#include <fcntl.h>
#include <sched.h>

#include "async/descriptors.hpp"
#include "base/text.hpp"
#include "remote/operations.hpp"
#include "remote/scripts.hpp"

namespace drover::remote {
namespace {

Command shell_inside(pid_t init, const std::string& text) {
  return {.argv = {"nsenter", "--target", std::to_string(init), "--mount", "--uts", "--ipc",
                   "--net", "--pid", "--cgroup", "/bin/sh", "-c", "--", text},
          .environment = Environment{
              {"HOME", "/root"},
              {"PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}}};
}

/// For this thread only. Going through /proc/PID/root instead would let a symlink in the machine
/// lead a write to the host's files.
void see_files_as(pid_t init) {
  const Descriptor mounts(open(fmt::format("/proc/{}/ns/mnt", init).c_str(), O_RDONLY | O_CLOEXEC));
  if (!mounts && errno == ENOENT) throw Error(ErrorKind::disconnected, "the machine has stopped");
  if (!mounts || unshare(CLONE_FS) != 0 || setns(mounts.get(), CLONE_NEWNS) != 0) {
    throw errno_error("enter the machine");
  }
}

}  // namespace

Task<void> LocalCommunicator::connect() {
  if (target_.find_init) target_.find_init();
  co_return;
}

Task<void> LocalCommunicator::disconnect() {
  co_return;
}

std::string LocalCommunicator::script_path() {
  return fill_script_path(target_.script_path, random_);
}

Task<int> LocalCommunicator::run(std::string command, async::Streams streams) {
  if (!target_.find_init) {
    co_return co_await async::run_process({.argv = {"/bin/sh", "-c", "--", command}}, streams);
  }
  const pid_t init = target_.find_init();
  const int status = co_await async::run_process(shell_inside(init, command), streams);
  // A machine that goes down kills the command, and that is no exit status of the command's own.
  if (status != 0 && target_.find_init() != init) {
    throw Error(ErrorKind::disconnected, "the machine restarted while the command ran");
  }
  co_return status;
}

Task<void> LocalCommunicator::upload(std::string path, std::function<std::string()> content,
                                     mode_t mode) {
  const std::string bytes = whole_input(content);
  const std::optional<pid_t> init =
      target_.find_init ? std::optional(target_.find_init()) : std::nullopt;
  co_await async::off_loop([&] {
    if (init) see_files_as(*init);
    replace_file(path, bytes, mode);
  });
}

Task<void> LocalCommunicator::upload_script(std::string path, std::string script) {
  return upload(std::move(path), async::input_of(with_interpreter(std::move(script))), 0700);
}

Task<void> LocalCommunicator::upload_folder(std::string destination, std::string source) {
  return upload_folder_with_tar(*this, std::move(destination), std::move(source));
}

}  // namespace drover::remote
