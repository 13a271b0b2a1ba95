#include "base/text.hpp"
#include "provider/server/shell_step.hpp"
#include "provider/server/ssh_server.hpp"
#include "remote/operations.hpp"
#include "remote/scripts.hpp"
#include "remote/ssh_communicator.hpp"

namespace drover::provider {
namespace {

/// sudo would drop the variable that tells which of the machine's addresses and ports is in use.
std::string under_sudo(const std::string& command) {
  return fmt::format(
      "set -- /bin/sh -c -- {}\n"
      "[ \"$(id -u)\" = 0 ] || set -- sudo -n -H -- env \"SSH_CONNECTION=$SSH_CONNECTION\" \"$@\"\n"
      "exec \"$@\"",
      shell_quote(command));
}

class RootCommunicator final : public remote::Communicator {
 public:
  RootCommunicator(remote::SshTarget target, RootAccess access)
      : ssh_(std::move(target), access.timeout), precondition_(std::move(access.precondition)) {}

  Task<void> connect() override {
    std::string complaint;
    const int status = co_await ssh_.run(
        under_sudo("true"), {.error = [&](std::string_view more) { complaint += more; }});
    if (status == 0) co_return;
    throw Error(ErrorKind::denied,
                "cannot become root there ({}): log in as root, or let this user run sudo with "
                "NOPASSWD",
                valid_utf8(trim(complaint)));
  }

  Task<void> disconnect() override { return ssh_.disconnect(); }
  Duration timeout() const override { return ssh_.timeout(); }
  std::string script_path() override { return ssh_.script_path(); }

  Task<int> run(std::string command, async::Streams streams) override {
    return ssh_.run(under_sudo(precondition_ + "\n" + command), std::move(streams));
  }

  /// Durable, since what is sent here must outlast a power cut.
  Task<void> upload(std::string path, std::function<std::string()> content, mode_t mode) override {
    std::string bytes = remote::whole_input(content);
    // `cat` also ends when the connection is lost, so only the size shows that all came.
    std::string script = fmt::format(
        "set -e; umask 077; path={}; partial=$path.drover-{}\n"
        "trap 'rm -f -- \"$partial\"' EXIT\n"
        "cat >\"$partial\"\n"
        "[ \"$(wc -c <\"$partial\")\" -eq {} ]\n"
        "chmod -- {:o} \"$partial\"\n"
        "sync -- \"$partial\"\n"
        "mv -f -T -- \"$partial\" \"$path\"\n"
        "sync -- \"$(dirname -- \"$path\")\"",
        shell_quote(path), random_.token(), bytes.size(), mode);
    co_await run_shell_step(*this, "upload " + path, std::move(script), std::move(bytes));
  }

  Task<void> upload_script(std::string path, std::string script) override {
    return upload(std::move(path), async::input_of(remote::with_interpreter(std::move(script))),
                  0700);
  }

  Task<void> upload_folder(std::string destination, std::string source) override {
    return remote::upload_folder_with_tar(*this, std::move(destination), std::move(source));
  }

 private:
  remote::SshCommunicator ssh_;
  std::string precondition_;
  SecureRandom random_;
};

}  // namespace

std::unique_ptr<remote::Communicator> reach_as_root(remote::SshTarget target, RootAccess access) {
  return std::make_unique<RootCommunicator>(std::move(target), std::move(access));
}

}  // namespace drover::provider
