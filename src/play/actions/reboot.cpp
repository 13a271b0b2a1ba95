#include <climits>

#include "async/retry.hpp"
#include "base/text.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"
#include "play/connection/dialer.hpp"

namespace drover::play::actions {

namespace {

/// Each command has a connection of its own and needs no helper, as the host is going or coming.
class HostReboot {
 public:
  HostReboot(Step& step, modules::Arguments args)
      : step_(step),
        clock_(step.run.options.clock),
        args_(std::move(args)),
        where_(step.destination()),
        patience_(seconds_in("reboot_timeout")) {
    if (args_.has("connect_timeout")) {
      where_.route.timeout_seconds =
          static_cast<int>(std::clamp<std::int64_t>(args_.integer("connect_timeout"), 1, INT_MAX));
    }
  }

  Task<data::Dict> run() {
    std::string command = co_await reboot_command();
    old_boot_ = co_await boot_mark();
    co_await step_.run.connections.reset(where_.route.host);

    const Duration start = clock_.elapsed();
    const auto outcome = co_await async::attempt(reboot_and_wait(std::move(command)));
    data::Dict result{{"changed", outcome.ok()},
                      {"rebooted", has_asked_},
                      {"elapsed", (clock_.elapsed() - start) / 1s}};
    if (!outcome.ok()) result.update({{"failed", true}, {"msg", outcome.error().message()}});
    co_return result;
  }

 private:
  struct Answer {
    int status = 0;
    std::string output;
    std::string errors;
  };

  Duration seconds_in(std::string_view option) const {
    return duration_of(static_cast<double>(args_.integer(option)));
  }

  Task<Answer> ask(std::string command) const {
    Answer answer;
    const std::shared_ptr<Remote> remote = step_.run.connections.to(where_.route, where_.become);
    answer.status = co_await remote->run_raw(
        std::move(command), {.output = [&](std::string_view piece) { answer.output += piece; },
                             .error = [&](std::string_view piece) { answer.errors += piece; }});
    co_return answer;
  }

  /// Gives the output of the command in this option, which must succeed.
  Task<std::string> run_option(const char* option) const {
    const Answer answer = co_await ask(args_.text(option));
    if (answer.status == 0) co_return trim(answer.output);
    throw Error(ErrorKind::failed, "{} ended with status {}: {}", option, answer.status,
                trim(answer.output + answer.errors));
  }

  Task<std::string> boot_mark() const { return run_option("boot_time_command"); }

  /// `name` is shell text.
  Task<std::string> find_in_search_paths(std::string name) const {
    const std::vector<std::string> folders = args_.texts("search_paths");
    std::string script = "name=" + name + "; for folder in";
    for (const std::string& folder : folders) script += " " + shell_quote(folder);
    script += R"(; do [ -x "$folder/$name" ] && echo "$folder/$name" && exit; done; )"
              R"(echo "$name"; exit 1)";
    // The login shell may be no sh.
    const Answer answer = co_await ask("/bin/sh -c " + shell_quote(script));
    if (answer.status == 0) co_return trim(answer.output);
    throw Error(ErrorKind::not_found, R"(Unable to find command "{}" in search paths: {})",
                trim(answer.output), join(folders, ", "));
  }

  Task<std::string> reboot_command() const {
    if (const std::string given = trim(args_.text("reboot_command")); !given.empty()) {
      if (given.starts_with('/')) co_return given;
      const std::size_t end = std::min(given.find_first_of(" \t\n;&|"), given.size());
      const std::string path = co_await find_in_search_paths(shell_quote(given.substr(0, end)));
      co_return shell_quote(path) + given.substr(end);
    }
    // Alpine has no `shutdown`, and its `reboot` takes no delay or message.
    const std::string path = co_await find_in_search_paths(
        "$([ -e /etc/alpine-release ] && echo reboot || echo shutdown)");
    if (path.ends_with("/reboot")) co_return shell_quote(path);
    // Under systemd only "now" works without logind.
    const auto minutes = seconds_in("pre_reboot_delay") / 1min;
    const std::string when = minutes > 0 ? fmt::format("+{}", minutes) : "now";
    co_return fmt::format("{} -r -- {} {}", shell_quote(path), when,
                          shell_quote(args_.text("msg")));
  }

  /// The host may go before it answers, in silence or by killing the command.
  Task<void> request_reboot(std::string command) {
    constexpr int killed_by_signal = 128;
    auto outcome =
        co_await async::attempt(async::within(clock_, patience_, ask(std::move(command))));
    if (!outcome.failed_with(ErrorKind::disconnected)) {
      const std::optional<Answer>& answer = outcome.value();
      if (answer && answer->status != 0 && answer->status <= killed_by_signal) {
        throw Error(ErrorKind::failed, "Reboot command failed. Error was: '{}, {}'",
                    trim(answer->output), trim(answer->errors));
      }
    }
    has_asked_ = true;
  }

  Task<void> expect_new_boot() const {
    // A host that goes down in the middle of this says nothing more.
    const Duration limit = duration_of(where_.route.timeout_seconds) + 20s;
    const std::optional<std::string> mark = co_await async::within(clock_, limit, boot_mark());
    if (!mark) throw Error(ErrorKind::timed_out, "the host does not answer");
    if (mark->empty() || *mark == old_boot_) {
      throw Error(ErrorKind::failed, "boot_time_command gives the same as before");
    }
  }

  Task<void> expect_readiness() const { co_await run_option("test_command"); }

  Task<void> wait_for(const char* what, std::function<Task<void>()> check) const {
    const async::RetryRule rule{.backoff = {.first = 500ms, .longest = 2s}, .timeout = patience_};
    const auto outcome = co_await async::attempt(async::retry(clock_, rule, std::move(check)));
    if (outcome.ok()) co_return;
    throw Error(ErrorKind::timed_out, "Timed out waiting for {} (timeout={}): {}", what,
                patience_ / 1s, outcome.error().message());
  }

  Task<void> reboot_and_wait(std::string command) {
    co_await request_reboot(std::move(command));
    co_await clock_.sleep(seconds_in("post_reboot_delay"));
    co_await wait_for("last boot time check", [this] { return expect_new_boot(); });
    // A task of another host may have been delegated to this one before it went down.
    co_await step_.run.connections.reset(where_.route.host);
    co_await wait_for("post-reboot test command", [this] { return expect_readiness(); });
  }

  Step& step_;
  async::Clock& clock_;
  modules::Arguments args_;
  tasks::Destination where_;
  Duration patience_;
  std::string old_boot_;
  bool has_asked_ = false;
};

Task<data::Dict> run_reboot(Step& step, modules::Arguments args) {
  HostReboot host(step, std::move(args));
  co_return co_await host.run();
}

}  // namespace

const modules::ArgumentSpec& reboot_spec() {
  using enum modules::OptionType;
  // For Linux, the BSDs and macOS, in words that csh takes too.
  constexpr const char* boot_time_command =
      "cat /proc/sys/kernel/random/boot_id || env PATH=/sbin:/usr/sbin sysctl -n kern.boottime";
  static const modules::ArgumentSpec spec{
      .options = {{.name = "boot_time_command", .fallback = boot_time_command},
                  {.name = "test_command", .fallback = "whoami"},
                  {.name = "reboot_command"},
                  {.name = "msg", .fallback = "Reboot initiated by Ansible"},
                  {.name = "search_paths",
                   .type = list,
                   .fallback = "/sbin,/bin,/usr/sbin,/usr/bin,/usr/local/sbin",
                   .elements = string},
                  {.name = "pre_reboot_delay", .type = integer},
                  {.name = "post_reboot_delay", .type = integer},
                  {.name = "connect_timeout", .type = integer, .aliases = {"connect_timeout_sec"}},
                  {.name = "reboot_timeout",
                   .type = integer,
                   .fallback = 600,
                   .aliases = {"reboot_timeout_sec"}}}};
  return spec;
}

Work reboot(Step& step) {
  const modules::Arguments args = step.checked_by(reboot_spec());
  if (is_local_route(step.destination().route)) {
    return data::Dict{
        {"changed", false},
        {"elapsed", 0},
        {"rebooted", false},
        {"failed", true},
        {"msg", "Running reboot with local connection would reboot the control node."}};
  }
  if (step.check_mode) return data::Dict{{"changed", true}, {"elapsed", 0}, {"rebooted", true}};
  return Exchange([&step, args] { return run_reboot(step, args); });
}

}  // namespace drover::play::actions
