#include "play/assignment/winrm_route.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/system/paths.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::tasks {

using remote::WinrmLogin;
using remote::WinrmTarget;

namespace {

/// Ansible hands every variable with this prefix to its library, so each means something there.
void refuse_other_winrm_variables(const ConnectionVariables& variables) {
  constexpr std::string_view prefix = "ansible_winrm_";
  static const std::vector<std::string> honoured = split(
      "ca_trust_path connection_timeout host kinit_mode message_encryption operation_timeout_sec "
      "pass password path port read_timeout_sec scheme server_cert_validation transport user",
      ' ');
  // drover does as these say when they are off.
  static const std::vector<std::string> off{"kerberos_delegation", "send_cbt"};

  for (const std::string& name : variables.all_names()) {
    if (!name.starts_with(prefix)) continue;
    const std::string option = name.substr(prefix.size());
    if (std::ranges::count(honoured, option) > 0) continue;
    const data::Value value = variables.value({name}, modules::OptionType::raw);
    if (value.is_none() || (std::ranges::count(off, option) > 0 && data::to_flag(value) == false))
      continue;
    const std::optional<std::string> nearest = closest_match(option, honoured);
    throw Error(ErrorKind::not_supported, "drover does not support '{}'", name)
        .with_hint("{}", nearest ? fmt::format("did you mean '{}{}'?", prefix, *nearest)
                                 : "remove it; docs/reference/windows.md lists the variables");
  }
}

/// Empty if the variable is not set.
std::string winrm_choice(const ConnectionVariables& variables, std::string_view name,
                         const std::vector<std::string>& choices) {
  const std::optional<std::string> given = variables.text({name});
  if (!given || std::ranges::count(choices, *given) > 0) return given.value_or("");
  throw Error(ErrorKind::invalid, "'{}' must be {}, not '{}'", name, join(choices, " or "), *given);
}

WinrmLogin winrm_login(const ConnectionVariables& variables, const WinrmTarget& target) {
  const data::Value given = variables.value({"ansible_winrm_transport"}, modules::OptionType::list);
  std::vector<std::string> names;
  for (const data::Value& name : playbook::as_items(given))
    names.push_back(trim(data::to_str(name)));
  if (names.empty()) names = {target.user.find('@') == std::string::npos ? "basic" : "kerberos"};
  const std::string mode =
      winrm_choice(variables, "ansible_winrm_kinit_mode", {"managed", "manual"});
  const bool has_own_ticket = mode == "manual" || (mode.empty() && target.password.empty());

  for (const std::string& name : names) {
    if (name == "basic" || name == "plaintext" || name == "ssl") return WinrmLogin::basic;
    if (name == "ntlm") return WinrmLogin::ntlm;
    if (name == "kerberos" && has_own_ticket) return WinrmLogin::negotiate;
  }
  if (std::ranges::count(names, "kerberos") > 0) {
    throw Error(ErrorKind::not_supported, "drover does not get a Kerberos ticket for '{}'",
                target.user)
        .with_hint(
            "set 'ansible_winrm_transport: ntlm', or run kinit and set "
            "'ansible_winrm_kinit_mode: manual'");
  }
  throw Error(ErrorKind::not_supported, "drover does not support 'ansible_winrm_transport: {}'",
              join(names, ","))
      .with_hint("it has basic, ntlm and kerberos");
}

/// drover encrypts the messages themselves with NTLM over HTTP, and only then.
void check_message_encryption(const ConnectionVariables& variables, const WinrmTarget& target) {
  std::string wish =
      winrm_choice(variables, "ansible_winrm_message_encryption", {"auto", "always", "never"});
  if (wish.empty()) wish = "auto";
  const bool is_wanted = wish == "always" || (wish == "auto" && !target.uses_https &&
                                              target.login != WinrmLogin::basic);
  if (is_wanted == (!target.uses_https && target.login == WinrmLogin::ntlm)) return;
  throw Error(ErrorKind::not_supported,
              "drover cannot honour 'ansible_winrm_message_encryption: {}' for this host", wish)
      .with_hint(
          "it encrypts messages with ntlm over http, and only then; use that or https, with "
          "'auto'");
}

void set_winrm_timeouts(const ConnectionVariables& variables, WinrmTarget& target) {
  const auto seconds = [&](std::string_view name) -> std::optional<Duration> {
    const std::optional<int> given = variables.integer({name});
    if (!given) return std::nullopt;
    if (*given < 1) throw Error(ErrorKind::invalid, "'{}' must be at least 1", name);
    return std::chrono::seconds(*given);
  };
  const std::optional<Duration> both = seconds("ansible_winrm_connection_timeout");
  target.operation_timeout =
      both.value_or(seconds("ansible_winrm_operation_timeout_sec").value_or(20s));
  target.connect_timeout =
      both ? *both + 10s
           : seconds("ansible_winrm_read_timeout_sec").value_or(target.operation_timeout + 10s);
}

}  // namespace

Route winrm_route(const std::string& host, const ConnectionVariables& variables,
                  const Keywords& keywords, const settings::Settings& settings) {
  refuse_other_winrm_variables(variables);
  winrm_choice(variables, "ansible_shell_type", {"powershell"});

  WinrmTarget target;
  target.address = variables.text({"ansible_winrm_host", "ansible_host"}).value_or(host);
  target.port = variables.integer({"ansible_winrm_port", "ansible_port"});
  if (!target.port) target.port = keywords.integer("port");
  // As in Ansible, the port chooses the scheme, and not the other way round.
  constexpr int http_port = 5985;
  constexpr int https_port = 5986;
  target.port = target.port.value_or(https_port);
  const std::string scheme = winrm_choice(variables, "ansible_winrm_scheme", {"http", "https"});
  target.uses_https = scheme.empty() ? target.port != http_port : scheme == "https";
  target.path = variables.text({"ansible_winrm_path"}).value_or(target.path);
  if (!target.path.starts_with('/')) target.path.insert(0, "/");

  const auto user = variables.text({"ansible_winrm_user", "ansible_user"});
  target.user = user ? *user : keywords.text("remote_user", settings.remote_user);
  target.password =
      variables.text({"ansible_winrm_password", "ansible_winrm_pass", "ansible_password"})
          .value_or(settings.connection_password);
  target.login = winrm_login(variables, target);
  if (target.login != WinrmLogin::negotiate && (target.user.empty() || target.password.empty())) {
    throw Error(ErrorKind::invalid, "WinRM needs a user and a password for '{}'", host)
        .with_hint("set ansible_user, and ansible_password or --ask-pass");
  }
  check_message_encryption(variables, target);

  target.checks_certificate = winrm_choice(variables, "ansible_winrm_server_cert_validation",
                                           {"validate", "ignore"}) != "ignore";
  if (const auto file = variables.text({"ansible_winrm_ca_trust_path"}))
    target.ca_file = modules::expand_path(*file);
  set_winrm_timeouts(variables, target);

  return {.host = host,
          .type = "winrm",
          .address = target.address,
          .port = target.port,
          .user = target.user,
          .remote_tmp = variables.text({"ansible_remote_tmp"}).value_or(""),
          .winrm = target};
}

}  // namespace drover::play::tasks
