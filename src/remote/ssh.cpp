#include "remote/ssh.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace drover::remote {
namespace {

/// Unlike a command line, a process's environment is hidden from other users.
constexpr const char* ssh_password_variable = "DROVER_SSH_PASSWORD";

bool mentions(const std::string& text, std::string_view words) {
  return text.find(words) != std::string::npos;
}

}  // namespace

Command ssh_command(const SshTarget& target, const std::string& script) {
  Command command{.argv = {target.program}};
  std::vector<std::string>& argv = command.argv;
  const auto option = [&](const std::string& setting) { argv.insert(argv.end(), {"-o", setting}); };

  // ssh keeps the first value that it is given for each option.
  // A shared connection would outlive a reset, and keep to its own timeouts in place of these.
  option("ControlPath=none");
  if (target.port) option(fmt::format("Port={}", *target.port));
  if (!target.user.empty()) argv.insert(argv.end(), {"-l", target.user});
  if (!target.private_key_file.empty()) argv.insert(argv.end(), {"-i", target.private_key_file});
  if (!target.checks_host_key) option("StrictHostKeyChecking=no");
  argv.insert(argv.end(), target.arguments.begin(), target.arguments.end());
  option(fmt::format("ConnectTimeout={}", target.timeout_seconds));
  // It gives up one interval after the last probe.
  option(fmt::format("ServerAliveInterval={}", std::max(1, target.timeout_seconds / 4)));
  option("ServerAliveCountMax=3");

  if (target.password.empty()) {
    option("BatchMode=yes");
  } else {
    option("NumberOfPasswordPrompts=1");
    command.environment = current_environment();
    (*command.environment)["SSH_ASKPASS"] = target.askpass_program;
    (*command.environment)["SSH_ASKPASS_REQUIRE"] = "force";
    (*command.environment)[ssh_password_variable] = target.password;
  }
  // A terminal would mangle the bytes that follow.
  argv.insert(argv.end(), {"-T", "--", target.address, "exec /bin/sh -c " + shell_quote(script)});
  return command;
}

Error ssh_failure(const std::string& complaint) {
  const std::string said = valid_utf8(trim(complaint));
  const auto failure = [&](ErrorKind kind) {
    return Error(kind, "Failed to connect to the host via ssh: {}", said);
  };
  if (mentions(said, "REMOTE HOST IDENTIFICATION HAS CHANGED")) return failure(ErrorKind::denied);
  if (mentions(said, "Host key verification failed")) {
    return failure(ErrorKind::denied)
        .with_hint(
            "connect once with ssh to check and accept the host's key, or give ssh the option "
            "`-o StrictHostKeyChecking=accept-new`");
  }
  return failure(ErrorKind::disconnected);
}

bool was_turned_away(const Error& error) {
  const auto says = [&](std::string_view words) { return mentions(error.message(), words); };
  // ssh says the same when its jump host fails, but then after the true cause.
  constexpr std::array other_causes{"Permission denied", "verification failed", "open failed",
                                    "connect to host", "Could not resolve"};
  return says("kex_exchange_identification") && std::ranges::none_of(other_causes, says);
}

std::optional<int> answer_as_askpass(const std::vector<std::string>& argv) {
  const char* password = std::getenv(ssh_password_variable);
  if (password == nullptr || argv.size() != 2) return std::nullopt;
  // ssh also asks here whether to trust a new host, and for a key's passphrase.
  if (!mentions(to_lower(split(argv[1], '\n').back()), "password")) return 1;
  write_all(STDOUT_FILENO, std::string(password) + "\n");
  return 0;
}

}  // namespace drover::remote
