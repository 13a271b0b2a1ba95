#include "remote/ssh_communicator.hpp"

#include "base/text.hpp"
#include "remote/cleanup.hpp"
#include "remote/operations.hpp"
#include "remote/scripts.hpp"

namespace drover::remote {
namespace {

/// Takes the marks out of ssh's errors. What comes before the first is held until that one comes,
/// since without it, it is the reason why the login failed.
class MarkedErrors {
 public:
  MarkedErrors(std::string mark, std::function<void(std::string_view)> sink)
      : mark_(std::move(mark)), sink_(std::move(sink)) {}

  void add(std::string_view more) {
    held_ += more;
    for (auto at = held_.find(mark_); at != std::string::npos; at = held_.find(mark_, at)) {
      held_.erase(at, mark_.size());
      ++marks_;
    }
    const std::size_t last_start = held_.rfind(mark_.front());
    const bool may_end_in_mark =
        last_start != std::string::npos && mark_.starts_with(held_.substr(last_start));
    pass_on(may_end_in_mark ? last_start : held_.size());
  }

  void finish() { pass_on(held_.size()); }

  int marks() const { return marks_; }
  const std::string& held() const { return held_; }

 private:
  void pass_on(std::size_t count) {
    if (marks_ == 0 || count == 0) return;
    if (sink_) sink_(std::string_view(held_).substr(0, count));
    held_.erase(0, count);
  }

  std::string mark_;
  std::function<void(std::string_view)> sink_;
  std::string held_;
  int marks_ = 0;
};

/// A refused key is worth another try, since a new machine gets its keys while it boots. A refused
/// password is not: that could lock the account.
Error failure_to_log_in(const SshTarget& target, const std::string& complaint) {
  const auto says = [&](std::string_view words) {
    return complaint.find(words) != std::string::npos;
  };
  Error failure = ssh_failure(complaint);
  const bool is_misconfigured = says("command-line") || says("bad configuration options") ||
                                says("Can't open user config file");
  if (is_misconfigured || (!target.password.empty() && says("Permission denied"))) {
    return {ErrorKind::denied, "{}", failure.message()};
  }
  return failure;
}

}  // namespace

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
  // ssh's status cannot tell a lost connection from a command's end, so marks surround the command.
  const std::string token = random_.token();
  const std::string script =
      fmt::format(R"(printf '\001{0}' >&2; /bin/sh -c -- {1}; s=$?; printf '\001{0}' >&2; exit $s)",
                  token, shell_quote(command));
  MarkedErrors errors('\001' + token, std::move(streams.error));
  streams.error = [&](std::string_view more) { errors.add(more); };
  const int status = co_await async::run_process(ssh_command(target_, script), streams);
  errors.finish();
  if (errors.marks() == 0) throw failure_to_log_in(target_, errors.held());
  if (errors.marks() == 1) {
    throw Error(ErrorKind::disconnected, "the connection to {} was lost while the command ran",
                target_.address);
  }
  co_return status;
}

Task<void> SshCommunicator::upload(std::string path, std::function<std::string()> content,
                                   mode_t mode) {
  // `cat` also ends when the connection is lost, so only a second command can know that all came.
  const std::string partial = shell_quote(path + ".drover-" + random_.token());
  const auto send = [&]() -> Task<void> {
    std::string complaint;
    const auto complain = [&](std::string_view more) { complaint += more; };
    int status =
        co_await run("umask 077 && cat > " + partial, {.input = content, .error = complain});
    if (status == 0) {
      status = co_await run(fmt::format("chmod -- {0:o} {1} && mv -f -T -- {1} {2}", mode, partial,
                                        shell_quote(path)),
                            {.error = complain});
    }
    if (status == 0) co_return;
    throw Error(ErrorKind::failed, "cannot upload {}: {}", path, valid_utf8(trim(complaint)));
  };
  co_await cleaning_up_on_failure(send(),
                                  [&]() -> Task<void> { co_await run("rm -f -- " + partial, {}); });
}

Task<void> SshCommunicator::upload_script(std::string path, std::string script) {
  return upload(std::move(path), async::input_of(with_interpreter(std::move(script))), 0700);
}

Task<void> SshCommunicator::upload_folder(std::string destination, std::string source) {
  return upload_folder_with_tar(*this, std::move(destination), std::move(source));
}

}  // namespace drover::remote
