#include "provider/pool/pool_hosts.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "wire/names.hpp"
#include "wire/networks.hpp"

namespace drover::provider {
namespace {

bool is_spelled_as_host(const std::string& text) {
  constexpr std::size_t longest = 255;
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("._-:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return !text.empty() && text.size() <= longest && text.front() != '-' &&
         std::ranges::all_of(text, is_allowed);
}

void check_pool_name(const char* what, const std::string& name) {
  if (!is_spelled_as_host(name)) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of {} in the pool", name, what)
        .with_hint("a name has letters, digits, and . _ - :");
  }
  if (name == "new" || name == "all" || wire::is_machine_id(name)) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of {} in the pool", name, what)
        .with_hint("in a placement, that word has another meaning");
  }
}

bool lead_to_one_host(const PoolLogin& left, const PoolLogin& right) {
  return left.address == right.address && left.port.value_or(22) == right.port.value_or(22) &&
         left.arguments == right.arguments;
}

}  // namespace

bool PoolHost::goes_by(const std::string& host_or_group) const {
  return host_or_group == name || host_or_group == "all" || groups.contains(host_or_group);
}

const PoolHost* find_pool_host(const PoolHosts& hosts, const std::string& name) {
  const auto found = std::ranges::find(hosts, name, &PoolHost::name);
  return found == hosts.end() ? nullptr : &*found;
}

PoolHost* find_pool_host(PoolHosts& hosts, const std::string& name) {
  const auto found = std::ranges::find(hosts, name, &PoolHost::name);
  return found == hosts.end() ? nullptr : &*found;
}

PoolHost* find_claimed_host(PoolHosts& hosts, const std::string& instance) {
  const auto found = std::ranges::find_if(
      hosts, [&](const PoolHost& host) { return host.claim && host.claim->instance == instance; });
  return found == hosts.end() ? nullptr : &*found;
}

bool enrol_host(PoolHosts& hosts, PoolHost host) {
  check_pool_name("a host", host.name);
  for (const std::string& group : host.groups) check_pool_name("a group", group);
  for (const std::string& address :
       {host.addresses.private_address, host.addresses.public_address}) {
    if (address.empty() || wire::is_ip_address(address)) continue;
    throw Error(ErrorKind::invalid, "the address '{}' for host {} is no IP address", address,
                host.name);
  }
  for (const PoolHost& other : hosts) {
    if (other.name == host.name || !lead_to_one_host(other.login, host.login)) continue;
    throw Error(ErrorKind::already_exists,
                "{} is the same host as {}, which is in the pool already", host.name, other.name)
        .with_hint("a host is one machine, so enrol it under one name");
  }

  PoolHost* const known = find_pool_host(hosts, host.name);
  if (known == nullptr) {
    hosts.push_back(std::move(host));
    return true;
  }
  host.state = known->state;
  host.claim = known->claim;
  host.trouble = known->trouble;
  if (known->claim) host.hardware = known->hardware;
  *known = std::move(host);
  return false;
}

PoolHost parse_ssh_host(const std::string& text) {
  const auto refusal = [&] {
    return Error(ErrorKind::invalid, "'{}' is not ssh:[USER@]HOST[:PORT]", text)
        .with_hint("write one such as ssh:admin@db1.example.com or ssh:root@[2001:db8::1]:2222");
  };
  if (!text.starts_with("ssh:")) throw refusal();
  std::string rest = text.substr(text.starts_with("ssh://") ? 6 : 4);
  PoolLogin login;
  if (const std::size_t at = rest.rfind('@'); at != std::string::npos) {
    login.user = rest.substr(0, at);
    rest.erase(0, at + 1);
    if (login.user.find(':') != std::string::npos) {
      throw Error(ErrorKind::not_supported, "a pool's hosts are reached with keys, not passwords");
    }
    if (login.user.empty() || login.user.starts_with('-')) throw refusal();
  }

  const bool is_bracketed = rest.starts_with('[');
  const std::size_t end = rest.find(is_bracketed ? ']' : ':');
  if (is_bracketed && end == std::string::npos) throw refusal();
  login.address = is_bracketed ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest.erase(0, is_bracketed ? end + 1 : end);
  if (!is_spelled_as_host(login.address)) throw refusal();
  if (rest.empty()) return {.name = login.address, .login = login};

  const long long port = rest.starts_with(':') ? parse_integer(rest.substr(1)).value_or(0) : 0;
  if (port < 1 || port > 0xFFFF) throw refusal();
  login.port = static_cast<int>(port);
  return {.name = port == 22 ? login.address : fmt::format("{}:{}", login.address, port),
          .login = login};
}

}  // namespace drover::provider
