#include "cli/input/remote_target.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "cli/input/secret_prompt.hpp"

namespace drover::cli {
namespace {

constexpr const char* remote_password_variable = "DROVER_REMOTE_PASSWORD";

void refuse_target_flags(const Arguments& arguments, const std::vector<std::string>& flags,
                         std::string_view reason) {
  for (const std::string& flag : flags) {
    if (arguments.has(flag)) throw Error(ErrorKind::invalid, "--{} is only for {}", flag, reason);
  }
}

std::string readable_file_of_flag(const Arguments& arguments, const std::string& flag) {
  const std::optional<std::string> path = arguments.text(flag);
  if (path) open_file(*path, O_RDONLY);
  return path.value_or("");
}

/// Empty if the user gave none.
std::string given_remote_password(const Arguments& arguments) {
  arguments.allow_one_of({"ask-pass", "password-file"});
  if (arguments.has("ask-pass")) return ask_for_secret("Password: ");
  const std::optional<std::string> file = arguments.text("password-file");
  if (!file) return current_environment()[remote_password_variable];
  const std::string text = read_file(*file);
  std::string password(without_bom(text));
  password.erase(password.find_last_not_of("\r\n") + 1);
  if (password.empty()) throw Error(ErrorKind::invalid, "{} holds no password", *file);
  return password;
}

void complete_ssh_target(const Arguments& arguments, remote::SshTarget& target) {
  target.private_key_file = readable_file_of_flag(arguments, "identity");
  if (const auto config = arguments.text("ssh-config")) target.arguments = {"-F", *config};
  for (const std::string& option : arguments.values("ssh-option")) {
    target.arguments.insert(target.arguments.end(), {"-o", option});
  }
  target.password = given_remote_password(arguments);
  target.askpass_program = own_program();
}

remote::WinrmLogin winrm_login_named(const std::string& name) {
  if (name == "ntlm") return remote::WinrmLogin::ntlm;
  if (name == "basic") return remote::WinrmLogin::basic;
  if (name == "negotiate") return remote::WinrmLogin::negotiate;
  throw Error(ErrorKind::invalid, "--auth takes ntlm, basic or negotiate, not '{}'", name);
}

void complete_winrm_target(const Invocation& call, remote::WinrmTarget& target) {
  const Arguments& arguments = call.arguments;
  if (!target.uses_https) refuse_target_flags(arguments, {"ca-file", "insecure"}, "HTTPS");
  arguments.allow_one_of({"ca-file", "insecure"});
  target.ca_file = readable_file_of_flag(arguments, "ca-file");
  target.checks_certificate = !arguments.has("insecure");
  target.login = winrm_login_named(arguments.text("auth").value_or("ntlm"));

  if (target.login == remote::WinrmLogin::negotiate) {
    refuse_target_flags(arguments, {"ask-pass", "password-file"}, "--auth ntlm and basic");
    if (target.user.empty()) return;
    throw Error(ErrorKind::invalid, "--auth negotiate logs in as the owner of your ticket")
        .with_hint("leave the user out of the target, and choose it with kinit");
  }
  if (target.user.empty()) {
    throw Error(ErrorKind::invalid, "the target names no user")
        .with_hint("write it as USER@{}", target.address);
  }
  target.password = given_remote_password(arguments);
  if (target.password.empty() && call.console.input_is_terminal() && !arguments.has("ask-pass")) {
    target.password = ask_for_secret("Password: ");
  }
  if (target.password.empty()) {
    throw Error(ErrorKind::invalid, "{} needs a password", target.user)
        .with_hint("give --password-file FILE or --ask-pass, or set {}", remote_password_variable);
  }
}

}  // namespace

std::vector<Flag> remote_target_flags() {
  return {
      {.names = "--timeout",
       .value = "DURATION",
       .help = "how long to keep trying to connect (default: 5m)"},
      {.names = "--password-file", .value = "FILE", .help = "read the password from this file"},
      {.names = "-k,--ask-pass", .help = "ask for the password"},
      {.names = "-i,--identity", .value = "FILE", .help = "ssh: the private key"},
      {.names = "-F,--ssh-config", .value = "FILE", .help = "ssh: in place of ~/.ssh/config"},
      {.names = "-o,--ssh-option",
       .value = "NAME=VALUE",
       .help = "ssh: an option, such as ProxyJump=bastion",
       .repeats = true},
      {.names = "--auth", .value = "METHOD", .help = "winrm: ntlm (default), basic or negotiate"},
      {.names = "--ca-file",
       .value = "FILE",
       .help = "winrm: trust these certificates, in place of the system's"},
      {.names = "--insecure", .help = "winrm: do not check the host's certificate"}};
}

remote::Target remote_target_of(const Invocation& call, const std::string& text) {
  using enum remote::CommunicatorType;
  const Arguments& arguments = call.arguments;
  remote::Target target = remote::parse_target(text);
  target.timeout = arguments.duration("timeout").value_or(target.timeout);
  if (target.timeout <= 0s) throw Error(ErrorKind::invalid, "--timeout must be more than 0");

  if (target.type != ssh) {
    refuse_target_flags(arguments, {"identity", "ssh-config", "ssh-option"}, "ssh:// targets");
  }
  if (target.type != winrm) {
    refuse_target_flags(arguments, {"auth", "ca-file", "insecure"}, "winrm:// targets");
  }
  if (target.type == local) {
    refuse_target_flags(arguments, {"ask-pass", "password-file"}, "other hosts");
  }
  if (target.type == ssh) complete_ssh_target(arguments, target.ssh);
  if (target.type == winrm) complete_winrm_target(call, target.winrm);
  return target;
}

}  // namespace drover::cli
