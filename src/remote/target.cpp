#include "remote/target.hpp"

#include "base/text.hpp"
#include "remote/local_communicator.hpp"
#include "remote/ssh_communicator.hpp"
#include "remote/winrm/winrm_communicator.hpp"

namespace drover::remote {
namespace {

constexpr std::string_view target_forms =
    "write ssh://[USER@]HOST[:PORT], or winrm://USER@HOST[:PORT]";

struct TargetAuthority {
  std::string user;
  std::string host;
  std::optional<int> port;
  std::string path;
};

int port_of_target(const std::string& text) {
  const std::optional<long long> port = parse_integer(text);
  if (!port || *port < 1 || *port > 65535) {
    throw Error(ErrorKind::invalid, "the target's port must be a number from 1 to 65535")
        .with_hint("{}, with an IPv6 address in square brackets", target_forms);
  }
  return static_cast<int>(*port);
}

/// Errors quote none of the text before the host, which might hold a password.
TargetAuthority parse_target_authority(std::string text) {
  TargetAuthority parts;
  // The last one, since a Windows account may be "name@domain".
  if (const std::size_t at = text.rfind('@'); at != std::string::npos) {
    parts.user = text.substr(0, at);
    text.erase(0, at + 1);
  }
  if (parts.user.find(':') != std::string::npos) {
    throw Error(ErrorKind::invalid, "a target cannot hold a password, which others could see");
  }
  if (const std::size_t slash = text.find('/'); slash != std::string::npos) {
    if (slash + 1 < text.size()) parts.path = text.substr(slash);
    text.erase(slash);
  }
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  if (colon != std::string::npos) parts.port = port_of_target(text.substr(colon + 1));
  parts.host = text.substr(0, colon);
  if (parts.host.starts_with('[') && parts.host.ends_with(']')) {
    parts.host = parts.host.substr(1, parts.host.size() - 2);
  }
  if (parts.host.empty() || parts.host.find_first_of("[]?# \t\r\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "'{}' is no host's name or address", parts.host)
        .with_hint("{}", target_forms);
  }
  return parts;
}

WinrmTarget winrm_target_from(const TargetAuthority& parts, bool uses_https) {
  if (parts.port == (uses_https ? 5985 : 5986)) {
    throw Error(ErrorKind::invalid, "port {} is WinRM's port for {}", *parts.port,
                uses_https ? "HTTP" : "HTTPS")
        .with_hint("begin the target with {}", uses_https ? "winrm+http://" : "winrm://");
  }
  WinrmTarget target{
      .address = parts.host, .uses_https = uses_https, .port = parts.port, .user = parts.user};
  if (!parts.path.empty()) target.path = parts.path;
  return target;
}

}  // namespace

CommunicatorType communicator_type(const std::string& name) {
  if (name.empty() || name == "ssh") return CommunicatorType::ssh;
  if (name == "winrm") return CommunicatorType::winrm;
  if (name == "local") return CommunicatorType::local;
  throw Error(ErrorKind::not_supported, "there is no communicator '{}': use ssh, winrm or local",
              name);
}

Target parse_target(const std::string& text) {
  const std::size_t scheme_end = text.find("://");
  const bool has_scheme = scheme_end != std::string::npos;
  const std::string scheme = has_scheme ? to_lower(text.substr(0, scheme_end)) : "";
  const std::string rest = has_scheme ? text.substr(scheme_end + 3) : text;
  const bool is_winrm_variant = scheme == "winrm+http" || scheme == "winrm+https";

  Target target{.type = communicator_type(is_winrm_variant ? "winrm" : scheme)};
  if (target.type == CommunicatorType::local) {
    if (!rest.empty()) throw Error(ErrorKind::invalid, "local:// is this host, and names no other");
    return target;
  }
  const TargetAuthority parts = parse_target_authority(rest);
  if (target.type == CommunicatorType::winrm) {
    target.winrm = winrm_target_from(parts, scheme != "winrm+http");
  } else if (parts.path.empty()) {
    target.ssh = {.address = parts.host, .port = parts.port, .user = parts.user};
  } else {
    throw Error(ErrorKind::invalid, "an ssh target has no path").with_hint("{}", target_forms);
  }
  return target;
}

std::unique_ptr<Communicator> make_communicator(const Target& target) {
  if (target.type == CommunicatorType::winrm) {
    return std::make_unique<WinrmCommunicator>(target.winrm, target.timeout,
                                               target.script_path.value_or(windows_script_path));
  }
  const std::string script_path = target.script_path.value_or(posix_script_path);
  if (target.type == CommunicatorType::ssh) {
    return std::make_unique<SshCommunicator>(target.ssh, target.timeout, script_path);
  }
  return std::make_unique<LocalCommunicator>(
      LocalTarget{.timeout = target.timeout, .script_path = script_path});
}

}  // namespace drover::remote
