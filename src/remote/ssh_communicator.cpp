#include "remote/ssh_communicator.hpp"

#include "base/text.hpp"
#include "remote/operations.hpp"
#include "remote/scripts.hpp"

namespace drover::remote {

Task<void> SshCommunicator::connect() {
  co_await run_checked(*this, "true");
}

Task<void> SshCommunicator::disconnect() {
  co_return;
}

std::string SshCommunicator::script_path() {
  return fill_script_path(script_path_, random_);
}

Task<int> SshCommunicator::run(std::string command, async::Streams streams) {
  // ssh's status cannot tell a lost connection from a command's end, so a mark follows that.
  const std::string mark = random_.token();
  const std::string script =
      fmt::format("/bin/sh -c -- {}; s=$?; printf {} >&2; exit $s", shell_quote(command), mark);

  // The end of the errors is held back, since it may be the mark or ssh's last words.
  constexpr std::size_t held_back = 4096;
  std::string tail;
  bool has_ended = false;
  const auto pass_on = std::exchange(streams.error, nullptr);
  streams.error = [&](std::string_view more) {
    tail += more;
    if (const std::size_t marked_at = tail.rfind(mark); marked_at != std::string::npos) {
      tail.erase(marked_at, mark.size());
      has_ended = true;
    }
    if (tail.size() <= held_back) return;
    if (pass_on) pass_on(std::string_view(tail).substr(0, tail.size() - held_back));
    tail.erase(0, tail.size() - held_back);
  };
  const int status = co_await async::run_process(ssh_command(target_, script), streams);
  if (!has_ended) throw ssh_failure(tail);
  if (pass_on && !tail.empty()) pass_on(tail);
  co_return status;
}

Task<void> SshCommunicator::upload(std::string path, std::function<std::string()> content,
                                   mode_t mode) {
  // `cat` also ends when the connection is lost, so only a second command can know that all came.
  const std::string partial = shell_quote(path + ".drover-" + random_.token());
  std::string complaint;
  const auto complain = [&](std::string_view more) { complaint += more; };
  int status = co_await run("umask 077 && cat > " + partial, {.input = content, .error = complain});
  if (status == 0) {
    status = co_await run(
        fmt::format("chmod -- {0:o} {1} && mv -f -T -- {1} {2}", mode, partial, shell_quote(path)),
        {.error = complain});
  }
  if (status == 0) co_return;
  co_await run("rm -f -- " + partial, {});
  throw Error(ErrorKind::failed, "cannot upload {}: {}", path, valid_utf8(trim(complaint)));
}

Task<void> SshCommunicator::upload_script(std::string path, std::string script) {
  return upload(std::move(path), async::input_of(with_interpreter(std::move(script))), 0700);
}

Task<void> SshCommunicator::upload_folder(std::string destination, std::string source) {
  return upload_folder_with_tar(*this, std::move(destination), std::move(source));
}

}  // namespace drover::remote
