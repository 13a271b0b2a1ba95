#include "cli/input/remote_words.hpp"

#include "base/text.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {

std::vector<Flag> remote_flags() {
  return {model_flag(),
          {.names = "--no-host-key-checks",
           .help = "changes nothing, since the agent's connection carries it"},
          unsupported("--container,--remote", "drover runs no Kubernetes charms"),
          unsupported("--proxy", "the controller always carries it"),
          unsupported("--pty", "there is no terminal at the other end")};
}

bool take_ssh_options(std::vector<std::string>& words) {
  bool recurses = false;
  while (!words.empty() && words.front().starts_with('-')) {
    const std::string option = words.front();
    words.erase(words.begin());
    if (option == "--") break;
    const bool is_about_keys =
        !words.empty() &&
        (option == "-i" || (option == "-o" && (words.front().starts_with("StrictHostKeyChecking") ||
                                               words.front().starts_with("UserKnownHostsFile"))));
    if (is_about_keys) {
      words.erase(words.begin());
    } else if (option == "-r") {
      recurses = true;
    } else if (option != "-q" && option != "-T" && option != "-p") {
      throw Error(ErrorKind::not_supported, "the option {} is not supported", option)
          .with_hint("the machine's agent runs the command, with no OpenSSH and no terminal");
    }
  }
  return recurses;
}

RemoteLogin::RemoteLogin(const std::string& text) : target(text.substr(text.find('@') + 1)) {
  if (target != text) user = text.substr(0, text.find('@'));
}

std::string RemoteLogin::wrap(const std::string& command) const {
  if (user.empty()) return command;
  return fmt::format("exec runuser -u {} -- bash -c {}", shell_quote(user), shell_quote(command));
}

}  // namespace drover::cli
