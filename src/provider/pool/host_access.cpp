#include "provider/pool/host_access.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/digest.hpp"
#include "provider/server/nftables.hpp"
#include "provider/server/shell_step.hpp"
#include "provider/server/ssh_server.hpp"
#include "wire/networks.hpp"

namespace drover::provider {
namespace {

constexpr const char* host_mark_file = "/var/lib/drover/owner";

/// The provisioner tries again by itself, and shows the cause meanwhile.
constexpr Duration patience_with_marked_host = 20s;

// These scripts follow the lines of `with_claim`.

constexpr const char* survey_host_script = R"sh(echo "owner=$(head -n 1 $mark_file 2>/dev/null)"
[ -e $folder/agent.json ] && echo agent=yes
set -- $SSH_CONNECTION
echo "dialled=$3"
PATH=$PATH:/usr/sbin:/sbin
device=$(ip route show default | sed -n '1s/.* dev \([^ ]*\).*/\1/p')
ip -o address show ${device:+dev $device} scope global | sed -n '1s/.* inet6* \([^/ ]*\).*/routed=\1/p'
exit 0)sh";

// Of two who link a mark at the same time, one fails.
constexpr const char* mark_host_script = R"sh(set -e
umask 022
mkdir -p "${mark_file%/*}"
if [ ! -e $mark_file ]; then
  trap 'rm -f $mark_file.$$' EXIT
  if [ -n "$(ls -A $folder 2>/dev/null)" ] && [ ! -e $folder/agent.json ]; then
    mv -T $folder "$folder-until-$(date -u +%Y%m%dT%H%M%SZ)"
  fi
  printf '%s\n' "$mark" | cat >$mark_file.$$
  sync $mark_file.$$
  ln $mark_file.$$ $mark_file
  sync "${mark_file%/*}"
fi
)sh";

constexpr const char* check_mark_script =
    R"sh(if [ "$(cat $mark_file 2>/dev/null)" != "$mark" ]; then
  echo "$mark_file no longer names this machine, so the host is left alone; if it was reinstalled, remove the machine with --force" >&2
  exit 1
fi)sh";

std::string mark_of_claim(const PoolClaim& claim) {
  return fmt::format("machine {} of model {} (instance {})", claim.machine, claim.model,
                     claim.instance);
}

std::string with_claim(const PoolHost& host, const std::string& script) {
  return fmt::format("mark={} mark_file={} folder={}\n{}",
                     shell_quote(mark_of_claim(host.claim.value())), host_mark_file,
                     server_agent_folder, script);
}

bool is_address_for_others(const std::string& text) {
  return wire::is_ip_address(text) && !wire::any_holds({"127.0.0.0/8", "::1/128"}, text);
}

/// The IP addresses that ssh may dial, once the user's config has had its say on the name.
Task<std::vector<std::string>> addresses_behind_login(remote::SshTarget target) {
  target.arguments.emplace_back("-G");
  std::string name = target.address;
  for (const std::string& line :
       split(co_await async::run_checked(remote::ssh_command(target, "")), '\n')) {
    if (line.starts_with("hostname ")) name = line.substr(line.find(' ') + 1);
  }
  if (wire::is_ip_address(name)) co_return std::vector{name};

  // It finds nothing for a name that only a jump host knows.
  std::string found;
  co_await async::run_process({.argv = {"getent", "ahosts", "--", name}},
                              {.output = [&](std::string_view more) { found += more; }});
  std::vector<std::string> addresses;
  for (const std::string& line : split(found, '\n')) addresses.push_back(split(line, ' ').front());
  co_return addresses;
}

/// The private one is the host's own end of the connection. The public one differs behind NAT.
Task<wire::Addresses> addresses_of_host(PoolHost host, std::string dialled, std::string routed) {
  wire::Addresses addresses = host.addresses;
  if (addresses.private_address.empty()) {
    addresses.private_address = is_address_for_others(dialled) || routed.empty() ? dialled : routed;
  }
  if (!wire::is_ip_address(addresses.private_address)) {
    throw Error(ErrorKind::refused,
                "cannot tell its IP address: enrol it again with --private-address");
  }
  if (!addresses.public_address.empty()) co_return addresses;

  std::vector<std::string> known = co_await addresses_behind_login(ssh_target_of(host));
  std::erase_if(known, std::not_fn(is_address_for_others));
  const bool is_same = known.empty() || std::ranges::count(known, addresses.private_address) > 0;
  addresses.public_address = is_same ? addresses.private_address : known.front();
  co_return addresses;
}

Task<void> clean_host(PoolHost host) {
  const auto anybodys = reach_as_root(ssh_target_of(host));
  co_await anybodys->connect();
  ShellAnswers said =
      co_await run_shell_step(*anybodys, "read its mark", with_claim(host, survey_host_script));
  if (said["owner"] != mark_of_claim(*host.claim)) co_return;

  const auto machine = reach_marked_host(host);
  co_await remove_server_agent(*machine);
  co_await remove_nftables(*machine);
  co_await run_shell_step(*machine, "take off its mark",
                          R"(rm $mark_file && sync "${mark_file%/*}")");
}

}  // namespace

remote::SshTarget ssh_target_of(const PoolHost& host) {
  const PoolLogin& login = host.login;
  remote::SshTarget target{.address = login.address,
                           .port = login.port,
                           .user = login.user,
                           .private_key_file = login.key_file,
                           .checks_host_key = login.checks_host_key,
                           .program = login.program,
                           .arguments = login.arguments,
                           .timeout_seconds = login.timeout_seconds};
  // ssh goes by the last -F, so the host's own wins.
  if (host.claim && !host.claim->ssh_config.empty()) {
    target.arguments.insert(target.arguments.begin(), {"-F", host.claim->ssh_config});
  }
  return target;
}

std::unique_ptr<remote::Communicator> reach_marked_host(const PoolHost& host) {
  return reach_as_root(ssh_target_of(host), {.timeout = patience_with_marked_host,
                                             .precondition = with_claim(host, check_mark_script)});
}

Task<HostSurvey> survey_host(PoolHost host) {
  const auto machine = reach_as_root(ssh_target_of(host));
  co_await machine->connect();
  ShellAnswers said =
      co_await run_shell_step(*machine, "examine it", with_claim(host, survey_host_script));
  const std::string& owner = said["owner"];
  if (owner != mark_of_claim(*host.claim) && (!owner.empty() || said.contains("agent"))) {
    throw Error(ErrorKind::refused,
                "it belongs to {}, so it is left alone. Remove that machine; or if its controller "
                "is gone for good, run this there: systemctl disable --now drover-agent; rm -f {} "
                "{}/agent.json",
                owner.empty() ? "another drover agent" : owner, host_mark_file,
                server_agent_folder);
  }
  HostSurvey survey{.facts = co_await examine_server(*machine)};
  survey.addresses = co_await addresses_of_host(host, said["dialled"], said["routed"]);
  co_return survey;
}

Task<void> mark_host(PoolHost host) {
  const auto machine = reach_as_root(ssh_target_of(host));
  co_await run_shell_step(*machine, "mark it as this machine's",
                          with_claim(host, std::string(mark_host_script) + check_mark_script));
}

Error host_failure(const std::string& host, const Error& error) {
  const std::string& said = error.message();
  const auto line_with = [&](std::string_view words) {
    for (const std::string& line : split(said, '\n')) {
      if (line.find(words) != std::string::npos) return trim(line);
    }
    return std::string();
  };
  if (!line_with("HOST IDENTIFICATION HAS CHANGED").empty()) {
    return Error(ErrorKind::denied,
                 "host {}: its host key has changed ({}). If you know why, take the old key out "
                 "with `ssh-keygen -R`, and connect once with ssh to accept the new one",
                 host, line_with("Offending"));
  }
  if (!line_with("Host key verification failed").empty()) {
    return Error(
        ErrorKind::denied,
        "host {}: its host key, or its jump host's, is not known. Connect once with ssh to "
        "check and accept it",
        host);
  }
  // A server that exists already has its accounts, so waiting will not help.
  if (const std::string refusal = line_with("Permission denied ("); !refusal.empty()) {
    return Error(
        ErrorKind::denied,
        "host {}: {} Put your key there, or give another user or key with `drover pool add`", host,
        refusal);
  }
  return Error(error.kind(), "host {}: {}", host, said).with_hint("{}", error.hint());
}

Task<Descriptor> take_turn_on_host(async::Clock& clock, const Pool& pool, std::string host) {
  make_private_folder(pool.folder());
  // One byte of one file stands for each host. Waiting in the kernel could not be cancelled.
  Descriptor file = open_file(pool.folder() / "turns.lock", O_RDWR | O_CREAT);
  const struct flock byte{.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = std::stoll(sha256(host).substr(0, 15), nullptr, 16),
                          .l_len = 1};
  while (fcntl(file.get(), F_OFD_SETLK, &byte) != 0) {
    if (errno != EAGAIN && errno != EACCES) throw errno_error("lock host " + host);
    co_await clock.sleep(50ms);
  }
  co_return file;
}

Task<void> finish_release(async::Clock& clock, Pool& pool, std::string host) {
  const Descriptor turn = co_await take_turn_on_host(clock, pool, host);
  const PoolHosts before = co_await pool.read();
  const PoolHost* const releasing = find_pool_host(before, host);
  if (releasing == nullptr || releasing->state != PoolState::releasing) co_return;

  const PoolClaim& claim = releasing->claim.value();
  std::optional<Error> failure;
  if (claim.may_be_marked) {
    const auto outcome = co_await async::attempt(clean_host(*releasing));
    if (!outcome.ok()) failure = host_failure(host, outcome.error());
  }
  co_await pool.change([&](PoolHosts& hosts) {
    PoolHost* const record = find_claimed_host(hosts, claim.instance);
    if (record == nullptr) return;
    record->trouble = failure ? failure->message() : "";
    if (failure) return;
    record->state = record->is_reusable ? PoolState::free : PoolState::released;
    record->claim.reset();
  });
  if (failure) throw Error(*failure);
}

}  // namespace drover::provider
