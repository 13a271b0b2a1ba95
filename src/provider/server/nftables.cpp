#include "provider/server/nftables.hpp"

#include "base/text.hpp"
#include "provider/server/shell_step.hpp"
#include "remote/operations.hpp"

namespace drover::provider {
namespace {

/// Naming the table first lets the deletion succeed where there was none.
constexpr const char* drop_table = "table inet drover\ndelete table inet drover\n";

/// Prints the ports on which sshd may listen, as far as the machine tells.
constexpr const char* find_ssh_ports = R"(PATH=$PATH:/usr/sbin:/sbin
command -v nft >/dev/null || echo no-nft
echo 22 "${SSH_CONNECTION##* }"
sshd -T 2>/dev/null | sed -n 's/^listenaddress .*://p'
systemctl show --property=Listen ssh.socket sshd.socket 2>/dev/null | sed -n 's/.*[:=]\([0-9]*\) (Stream)$/\1/p'
ss -Hltnp 2>/dev/null | sed -n 's/^[^:]*:\(.*:\)\{0,1\}\([0-9][0-9]*\) .*:\* .*(("sshd".*/\2/p'
exit 0)";

// The distributions' nftables.service flushes every table when it starts, stops or reloads, so
// this unit follows it. It has no ExecStop: the rules stay while the machine shuts down.
constexpr const char* install_table = R"sh(set -e
PATH=$PATH:/usr/sbin:/sbin
nft=$(command -v nft)
rules=/etc/drover-firewall.nft
unit=/etc/systemd/system/drover-firewall.service
trap 'rm -f $rules.new $unit.new' EXIT
cat >$rules.new
# A connection that was lost halfway ends the input too.
[ "$(tail -n 1 $rules.new)" = "}" ]
"$nft" -f $rules.new
sync $rules.new
mv $rules.new $rules
cat >$unit.new <<END
[Unit]
Description=drover's firewall table
DefaultDependencies=no
Wants=network-pre.target
After=nftables.service local-fs.target
Before=network-pre.target
PartOf=nftables.service
ReloadPropagatedFrom=nftables.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=$nft -f $rules
ExecReload=$nft -f $rules

[Install]
WantedBy=sysinit.target nftables.service
END
if [ "$(cat $unit 2>/dev/null)" != "$(cat $unit.new)" ] || ! systemctl --quiet is-active drover-firewall; then
  mv $unit.new $unit
  systemctl --quiet enable drover-firewall
  systemctl start drover-firewall
  sync -f $unit
fi)sh";

constexpr const char* remove_table = R"(set -e
PATH=$PATH:/usr/sbin:/sbin
unit=/etc/systemd/system/drover-firewall.service
if [ -e $unit ]; then
  systemctl --quiet disable --now drover-firewall
  rm $unit
  systemctl daemon-reload
fi
rm -f /etc/drover-firewall.nft
if command -v nft >/dev/null; then nft -f -; fi)";

/// What matches a new connection to the range. Of ICMP only pings are meant: IPv6 needs the rest.
std::string match_of(const wire::PortRange& range, bool is_ipv6) {
  if (range.protocol == wire::Protocol::icmp) {
    return is_ipv6 ? "icmpv6 type echo-request" : "icmp type echo-request";
  }
  const std::string last = range.from == range.to ? "" : fmt::format("-{}", range.to);
  return fmt::format("{} dport {}{}", name_of(range.protocol), range.from, last);
}

/// One rule for each family that `sources` has.
void accept_from(std::vector<std::string>& rules, const wire::Networks& sources,
                 const std::optional<wire::PortRange>& range) {
  for (const bool is_ipv6 : {false, true}) {
    std::vector<std::string> of_family;
    for (const std::string& source : sources) {
      if (wire::is_ipv6(source) == is_ipv6) of_family.push_back(wire::parse_network(source));
    }
    if (of_family.empty()) continue;
    rules.push_back(fmt::format("{} saddr {{ {} }} {}accept", is_ipv6 ? "ip6" : "ip",
                                join(of_family, ", "),
                                range ? match_of(*range, is_ipv6) + " " : ""));
  }
}

Task<std::set<int>> ssh_ports_of(remote::Communicator& machine) {
  const std::string answer = co_await remote::run_checked(machine, find_ssh_ports);
  if (answer.starts_with("no-nft")) {
    throw Error(ErrorKind::failed,
                "it has no `nft`, so its ports are unguarded; install the package nftables there");
  }
  std::set<int> ports;
  for (const std::string& line : split(answer, '\n')) {
    for (const std::string& word : split(line, ' ')) {
      const long long port = parse_integer(word).value_or(0);
      if (port > 0 && port <= 0xFFFF) ports.insert(static_cast<int>(port));
    }
  }
  co_return ports;
}

fs::path table_marker_in(const SharedFolder& folder, const std::string& instance) {
  return folder.path() / (instance + ".nftables");
}

}  // namespace

std::string nftables_script(const Firewall& firewall, const std::set<int>& ssh_ports) {
  // Here `accept` only ends this chain: the machine's other tables still have their say.
  std::vector<std::string> rules{"iif lo accept", "ct state established,related accept"};
  for (const int port : ssh_ports) rules.push_back(fmt::format("tcp dport {} accept", port));
  accept_from(rules, firewall.peers, std::nullopt);
  for (const auto& [range, sources] : firewall.admitted) accept_from(rules, sources, range);
  for (const wire::PortRange& range : firewall.guarded) {
    rules.push_back(match_of(range, false) + " drop");
    if (range.protocol == wire::Protocol::icmp) rules.push_back(match_of(range, true) + " drop");
  }
  return fmt::format(
      "# drover writes this file anew at every change.\n"
      "{}table inet drover {{\n"
      "  chain input {{\n"
      "    type filter hook input priority filter; policy accept;\n"
      "    {}\n"
      "  }}\n"
      "}}\n",
      drop_table, join(rules, "\n    "));
}

Task<void> keep_nftables(remote::Communicator& machine, Firewall firewall, SharedFolder& folder,
                         std::string instance) {
  const fs::path marker = table_marker_in(folder, instance);
  if (firewall.guarded.empty()) {
    if (!fs::exists(marker)) co_return;
    co_await remove_nftables(machine);
    co_return co_await forget_nftables(folder, instance);
  }
  const std::string script = nftables_script(firewall, co_await ssh_ports_of(machine));
  if (!fs::exists(marker)) {
    make_private_folder(marker.parent_path());
    replace_file(marker, "");
  }
  co_await folder.publish();
  co_await run_shell_step(machine, "change its nftables table", install_table, script);
}

Task<void> remove_nftables(remote::Communicator& machine) {
  co_await run_shell_step(machine, "change its nftables table", remove_table, drop_table);
}

Task<void> forget_nftables(SharedFolder& folder, std::string instance) {
  if (fs::remove(table_marker_in(folder, instance))) co_await folder.publish();
}

}  // namespace drover::provider
