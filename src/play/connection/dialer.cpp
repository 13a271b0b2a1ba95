#include "play/connection/dialer.hpp"

#include <algorithm>

#include "async/retry.hpp"
#include "base/text.hpp"
#include "data/collections.hpp"
#include "data/python.hpp"
#include "modules/serve/server.hpp"
#include "play/connection/raw_command.hpp"
#include "remote/ssh.hpp"

namespace drover::play {
namespace {

fs::path folder_of_helpers() {
  return own_program().parent_path().parent_path() / "libexec/drover";
}

HelperProgram helper_within(const RunReach& reach) {
  if (reach.is_confined) return HelperProgram::this_program(modules::serving_flag);
  return {folder_of_helpers(), "drover-helper"};
}

bool goes_through_jump_host(const Route& route) {
  return std::ranges::any_of(route.ssh_arguments, [](const std::string& argument) {
    return argument.starts_with("-J") || to_lower(argument).find("proxy") != std::string::npos;
  });
}

/// Trying a wrong password again could lock the account.
bool is_worth_retrying(const Route& route, const Error& error) {
  if (remote::ssh_failure(error.message()).kind() == ErrorKind::denied) return false;
  return route.password.empty() || error.message().find("Permission denied") == std::string::npos;
}

Error refusal_to_become(const Become& become, const std::string& complaint) {
  if (complaint.find("a password is required") != std::string::npos) {
    return Error(ErrorKind::denied, "Missing {} password", become.method)
        .with_hint("give it with --ask-become-pass, or as ansible_become_password");
  }
  if (complaint.find("Authentication failure") != std::string::npos) {
    return {ErrorKind::denied, "Incorrect {} password", become.method};
  }
  return {ErrorKind::denied, "cannot become {}: {}", become.user, complaint};
}

}  // namespace

void check_connection_type(std::string_view name) {
  const std::string_view type = data::without_core_collection(name);
  if (type.empty() || type == "ssh" || type == "smart" || type == "local" || type == "winrm")
    return;
  throw Error(ErrorKind::not_supported, "the connection type '{}' is not supported", name)
      .with_hint("drover has ssh, local and winrm");
}

bool is_local_connection(const data::Value& name) {
  return name.is_string() && data::without_core_collection(name.as_string()) == "local";
}

bool is_local_route(const Route& route) {
  check_connection_type(route.type);
  return is_local_connection(route.type);
}

Dialer::Dialer(async::Clock& clock, const RunReach& reach)
    : clock_(clock),
      reach_(reach),
      mark_("drover-" + SecureRandom().token()),
      helper_(helper_within(reach)),
      agent_(folder_of_helpers(), "drover-agent", modules::serving_flag) {}

Command Dialer::command_on(const Route& route, const std::string& script) const {
  if (is_local_route(route)) return {.argv = {"/bin/sh", "-c", script}, .directory = route.folder};
  return remote::ssh_command({.address = route.address.empty() ? route.host : route.address,
                              .port = route.port,
                              .user = route.user,
                              .password = route.password,
                              .private_key_file = route.private_key_file,
                              .checks_host_key = route.checks_host_key,
                              .program = route.ssh_executable,
                              .arguments = route.ssh_arguments,
                              .timeout_seconds = route.timeout_seconds,
                              .askpass_program = own_program()},
                             script);
}

Dialer::Dial Dialer::dial_for(const Route& route, const std::string& script, bool is_helper) {
  if (route.is_through_agent) {
    return [door = reach_.door_of(route.host), user = route.user, script, is_helper] {
      return door->open(user, script, is_helper);
    };
  }
  Command command = command_on(route, script);
  // A raw command's input is closed early, so it would not notice that drover was killed.
  if (!is_helper) command.dies_with_parent = true;
  const auto input = is_local_route(route) ? remote::Input::pipe : remote::Input::socket;
  return [command, farewells = is_helper ? &farewells_ : nullptr, input] {
    return remote::converse_with(command, farewells, input);
  };
}

Dialer::Dial Dialer::dial_for_local_helper(const Route& route) {
  const Command command{.argv = helper_.native_words(mark_, fs::temp_directory_path()),
                        .directory = route.folder};
  return [this, command] { return remote::converse_with(command, &farewells_); };
}

Task<Dialer::Opened> Dialer::greet(const Route& route, std::unique_ptr<remote::Conversation> shell,
                                   std::optional<Become> become) {
  auto greeting = std::make_unique<Greeting>(*shell, mark_, become);
  // ssh keeps the same time for its own part, and has the better message.
  const Duration limit = std::chrono::seconds(route.timeout_seconds) + (become ? 5s : 1s);
  const auto line = co_await async::within(clock_, limit, greeting->next_line());
  if (!line) {
    throw Error(ErrorKind::disconnected, "timed out after {} s, waiting for {}: {}",
                route.timeout_seconds, become ? become->method : "the host's shell",
                greeting->complaint());
  }
  if (*line) co_return Opened{std::move(shell), std::move(greeting), **line};
  if (greeting->status() == remote::ssh_failure_status) {
    // To a play, a changed host key makes a host unreachable like any other cause.
    const Error failure = remote::ssh_failure(greeting->complaint());
    throw Error(ErrorKind::disconnected, "{}", failure.message())
        .with_hint("{}{}", failure.hint(),
                   failure.hint().empty() ? "" : " in ansible_ssh_common_args");
  }
  if (become) throw refusal_to_become(*become, greeting->complaint());
  throw Error(ErrorKind::disconnected, "the host's shell ended with status {}: {}",
              greeting->status(), greeting->complaint());
}

/// Trying again is safe, since neither the helper nor a raw command does anything until told to.
Task<Dialer::Opened> Dialer::open(const Route& route, Dial dial, std::optional<Become> become) {
  constexpr async::Backoff while_busy{.first = 100ms, .longest = 2s};
  async::Semaphore& handshakes =
      goes_through_jump_host(route) ? handshakes_through_jump_ : handshakes_;
  Duration waited = 0ms;
  for (int failures = 0, times_turned_away = 0;;) {
    async::Semaphore::Permit turn = co_await handshakes.acquire();
    auto opened = co_await async::attempt(greet(route, dial(), become));
    turn.reset();
    if (!opened.failed_with(ErrorKind::disconnected)) co_return std::move(opened.value());

    Duration delay = while_busy.after(++times_turned_away);
    waited += delay;
    if (!remote::was_turned_away(opened.error()) ||
        waited > std::chrono::seconds(route.timeout_seconds)) {
      if (++failures > route.retries || !is_worth_retrying(route, opened.error())) {
        throw Error(opened.error());
      }
      delay = async::Backoff{}.after(failures);
    }
    co_await clock_.sleep(delay);
  }
}

Task<std::shared_ptr<HelperSession>> Dialer::finish_bootstrap(HelperProgram& program,
                                                              Opened opened) {
  if (opened.line.starts_with("send ")) {
    opened.shell->write_shared(program.bytes(opened.line.substr(opened.line.find(' ') + 1)));
    // Enough for a slow link. Without a limit, a few silent hosts would hold every turn to send.
    const auto line = co_await async::within(clock_, 10min, opened.greeting->next_line());
    opened.line = !line ? "failed the host did not take it within 10 minutes"
                        : line->value_or("failed " + opened.greeting->complaint());
  }
  const std::string rest = opened.line.substr(opened.line.find(' ') + 1);
  if (opened.line.starts_with("lacking ")) throw program.refusal(rest);
  if (!opened.line.starts_with("ready ")) {
    throw Error(ErrorKind::disconnected, "cannot start {}: {}", program.name(), valid_utf8(rest))
        .with_hint("`raw` and `script` need no helper; ansible_remote_tmp names its folder");
  }
  co_return std::make_shared<HelperSession>(std::move(opened.shell), rest,
                                            opened.greeting->take_rest());
}

Task<void> Dialer::announce(const Route& route, std::vector<std::string> words) {
  for (std::string& word : words) word = data::quote_like_shell(word);
  co_await show_(fmt::format("<{}> EXEC {}", route.host, join(words, " ")));
}

Task<std::shared_ptr<HelperSession>> Dialer::start_helper(Route route) {
  if (without_helper_.contains(route)) throw Error(without_helper_.at(route));
  if (show_ && route.is_through_agent) {
    co_await show_(fmt::format("<{}> THROUGH ITS AGENT, as {}", route.host, route.user));
  } else if (show_ && !is_local_route(route)) {
    co_await announce(route, command_on(route, "...").argv);
  }
  Dial dial = is_local_route(route)
                  ? dial_for_local_helper(route)
                  : dial_for(route, helper_.preamble(mark_, route.remote_tmp), true);
  Opened opened = co_await open(route, std::move(dial), std::nullopt);
  auto helper = co_await async::attempt(finish_bootstrap(helper_, std::move(opened)));
  if (lacks_helper(helper)) without_helper_.emplace(route, helper.error());
  co_return helper.value();
}

Task<std::shared_ptr<HelperSession>> Dialer::start_helper_as(Become become, Route route,
                                                             std::shared_ptr<HelperSession> first) {
  if (show_) co_await announce(route, become_words(become, mark_));
  const std::string preamble = helper_.preamble(mark_, route.remote_tmp, first->path());
  auto shell = converse_through(first, "exec " + as_other_user(become, mark_, preamble));
  co_return co_await finish_bootstrap(helper_, co_await greet(route, std::move(shell), become));
}

Task<std::shared_ptr<HelperSession>> Dialer::bootstrap_agent(
    const Route& route, std::shared_ptr<HelperSession> helper) {
  // The installed helper has the installed agent beside it, which need not be read for its hash.
  const bool is_installed = is_local_route(route) && helper->path() == helper_.native();
  const std::string script =
      is_installed ? fmt::format("exec {} {} {} /tmp", shell_quote(agent_.native().string()),
                                 modules::serving_flag, mark_)
                   : agent_.preamble(mark_, route.remote_tmp, helper->path());
  Opened opened = co_await greet(route, converse_through(helper, script), std::nullopt);
  async::Semaphore::Permit turn;
  if (opened.line.starts_with("send ")) turn = co_await agent_sendings_.acquire();
  co_return co_await finish_bootstrap(agent_, std::move(opened));
}

Task<std::shared_ptr<HelperSession>> Dialer::start_agent(Route route,
                                                         std::shared_ptr<HelperSession> helper) {
  auto agent = co_await async::attempt(bootstrap_agent(route, helper));
  if (agent.ok() || helper->is_lost()) co_return agent.value();
  // The host still answers, so only the task fails.
  throw Error(ErrorKind::failed, "{}", agent.error().message())
      .with_hint("downloads and archives need drover-agent; ansible_remote_tmp names its folder");
}

Task<int> Dialer::run_raw(Route route, std::optional<Become> become, std::string command,
                          async::Streams streams) {
  const bool has_login_shell = !become && !is_local_route(route);
  const std::string script = raw_command_script(mark_, command, has_login_shell);
  std::string text =
      become ? as_other_user(*become, mark_, script, "$PPID") : "set -- $PPID; " + script;
  // The outer shell stands for sshd: it alone is killed, and the script then stops the command.
  if (is_local_route(route) || route.is_through_agent) {
    text = fmt::format("setsid /bin/sh -c {}; exit", shell_quote(text));
  }
  const Opened opened = co_await open(route, dial_for(route, text, false), become);
  co_return co_await carry_raw_command(clock_, *opened.shell, mark_, std::move(streams));
}

}  // namespace drover::play
