#include "support/servers/servers.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/capture.hpp"
#include "provider/local/boot.hpp"
#include "provider/local/cgroup.hpp"
#include "provider/local/system_call.hpp"
#include "remote/local_communicator.hpp"

namespace drover::test {
namespace {

using provider::checked;

constexpr const char* set_up_server = R"(
useradd --create-home --password '*' admin
useradd --create-home --password '*' guest
usermod --password '*' root
printf '%s\n' 'Defaults !fqdn' 'admin ALL=(ALL) NOPASSWD: ALL' 'guest ALL=(ALL) ALL' >/etc/sudoers
rm -f /etc/ssh/ssh_host_* /etc/ssh/sshd_not_to_be_run
install --mode=600 "$keys/host_key" /etc/ssh/ssh_host_ed25519_key
install --mode=644 "$keys/user_key.pub" /etc/ssh/test_keys
cat >/etc/ssh/sshd_config <<END
HostKey /etc/ssh/ssh_host_ed25519_key
AuthorizedKeysFile /etc/ssh/test_keys .ssh/authorized_keys
KexAlgorithms curve25519-sha256
PasswordAuthentication no
MaxStartups 100
END
mkdir -p /etc/systemd/system/multi-user.target.wants
ln -s /lib/systemd/system/ssh.service /etc/systemd/system/multi-user.target.wants/
)";

std::string run_to_success(const Command& command) {
  const Captured ended = capture_output(command, {.error = STDERR_FILENO});
  if (ended.status == 0) return trim(ended.output);
  throw Error(ErrorKind::failed, "`{}` ended with status {}", command.argv.back(), ended.status);
}

void run_beside_servers(const std::string& script) {
  run_to_success({.argv = {"sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin\n" + script}});
}

Descriptor present_network() {
  return open_file("/proc/thread-self/ns/net", O_RDONLY);
}

void enter_network(const Descriptor& network) {
  checked(setns(network.get(), CLONE_NEWNET), "enter a network namespace");
}

/// Makes a namespace whose link ends at `port` on the bridge. That is left down.
Descriptor make_bridged_network(const std::string& port,
                                const std::vector<std::string>& addresses) {
  const Descriptor bridge = present_network();
  checked(unshare(CLONE_NEWNET), "make a network namespace");
  Descriptor network = present_network();
  std::string script = fmt::format(
      "ip link set lo up\n"
      "ip link add eth0 address 02:00:00:00:01:{:02x} type veth peer name {} netns /proc/{}/fd/{}\n"
      "ip link set eth0 up\n",
      std::stoi(split(addresses.front(), '.').back()), port, getpid(), bridge.get());
  for (const std::string& address : addresses) {
    script += fmt::format("ip address add {}/24 dev eth0\n", address);
  }
  run_beside_servers(script);
  enter_network(bridge);
  return network;
}

sockaddr_in ipv4_endpoint(const std::string& address, int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<std::uint16_t>(port)),
          .sin_addr = {inet_addr(address.c_str())}};
}

}  // namespace

// The folders lie as the `local` provider's do, whose way of booting this is. The model's folder
// names the cgroup, so it has the unique name of the folder around it.
Server::Server(const fs::path& folder, int number)
    : folder_(folder / "machines" / folder.filename() / fmt::format("server{}", number)),
      address_(fmt::format("10.77.0.{}", 10 + number)),
      port_(fmt::format("port{}", number)) {
  make_private_folder(folder_.path());
  write_file(folder_.agent_program(), "");
  folder_.write_record({.id = folder_.id(), .addresses = {.private_address = address_}});
}

Server::~Server() {
  cut_power();
}

void Server::boot(const std::string& preparation) {
  // A new one each time, since a real machine forgets its connections and its rules.
  const Descriptor network = make_bridged_network(port_, {address_});
  fs::create_directory(provider::cgroup_of(folder_));
  const mode_t own_umask = umask(022);
  init_ = provider::boot_machine(folder_, folder_.model_folder(), network.get());
  umask(own_umask);
  // Until then, booting deletes lock files, even those of a `useradd` that is running.
  run("systemctl start sysinit.target");
  if (!std::exchange(is_set_up_, true)) set_up();
  run(preparation + "\nsystemctl start ssh");
  run_beside_servers(
      fmt::format("ip link set {} master bridge0 up\nip neighbour flush to {}", port_, address_));
}

void Server::set_up() const {
  const fs::path keys = folder_.model_folder().parent_path().parent_path();
  run("keys=" + shell_quote(keys.string()) + set_up_server);
}

void Server::cut_power() {
  if (init_ == 0) return;
  // First, so that no connection is told of the end.
  run_beside_servers(fmt::format("ip link delete {}\nip neighbour flush to {}", port_, address_));
  kill(init_, SIGKILL);
  reap_process(std::exchange(init_, 0));
  provider::remove_cgroup(provider::cgroup_of(folder_));
}

pid_t Server::init() const {
  if (init_ == 0) throw Error(ErrorKind::disconnected, "{} is switched off", address_);
  return init_;
}

std::string Server::run(const std::string& script) const {
  return run_to_success(
      {.argv = {"nsenter", "--target", std::to_string(init()), "--mount", "--uts", "--ipc", "--net",
                "--pid", "--cgroup", "/bin/sh", "-ec", "umask 022; " + script},
       .environment = Environment{{"HOME", "/root"}, {"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"}}});
}

std::unique_ptr<remote::Communicator> Server::reach() const {
  return std::make_unique<remote::LocalCommunicator>(
      remote::LocalTarget{.find_init = [this] { return init(); }});
}

Servers::Servers() : first_network_(present_network()) {
  checked(unshare(CLONE_NEWNET), "make a network namespace");
  outside_ = make_bridged_network("outside", {outside_address, other_outside_address});
  // A bridge with no address of its own would take another whenever a port comes or goes.
  run_beside_servers(
      fmt::format("ip link set lo up\n"
                  "ip link add bridge0 address 02:00:00:00:00:01 up type bridge\n"
                  "ip address add {}/24 dev bridge0\n"
                  "ip link set outside master bridge0 up\n"
                  "cd {}\n"
                  "for key in host_key user_key; do ssh-keygen -q -t ed25519 -N '' -f $key; done\n"
                  "echo \"* $(cat host_key.pub)\" >known_hosts",
                  own_address, shell_quote(folder_.path().string())));
  write_file(ssh_config(),
             fmt::format("User admin\n"
                         "IdentityFile {}\n"
                         "IdentitiesOnly yes\n"
                         "IdentityAgent none\n"
                         "UserKnownHostsFile {}\n"
                         "UpdateHostKeys no\n",
                         key_file().string(), (folder_.path() / "known_hosts").string()));
}

Servers::~Servers() {
  servers_.clear();
  setns(first_network_.get(), CLONE_NEWNET);
}

Server& Servers::add_switched_off() {
  return servers_.emplace_back(folder_.path(), static_cast<int>(servers_.size()));
}

Server& Servers::add() {
  Server& server = add_switched_off();
  server.boot();
  return server;
}

Descriptor Servers::add_bare_host(const std::string& address) const {
  const std::string port = "bare" + split(address, '.').back();
  Descriptor network = make_bridged_network(port, {address});
  run_beside_servers(fmt::format("ip link set {} master bridge0 up", port));
  return network;
}

Server* Servers::at(const std::string& address) {
  const auto found = std::ranges::find(servers_, address, &Server::address);
  return found == servers_.end() ? nullptr : &*found;
}

void Servers::hide(const Server& server) const {
  run_beside_servers("ip route add unreachable " + server.address());
}

remote::SshTarget Servers::target(const Server& server, const std::string& user) const {
  return {.address = server.address(), .user = user, .arguments = {"-F", ssh_config()}};
}

bool Servers::lets_in(const std::string& address, int port, const std::string& source) const {
  const Descriptor own = present_network();
  enter_network(outside_);
  const Descriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  enter_network(own);

  // The kernel alone answers a handshake, so only a firewall makes one take this long.
  const timeval patience{.tv_usec = 500'000};
  checked(setsockopt(client.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience),
          "set a timeout");
  const sockaddr_in from = ipv4_endpoint(source, 0);
  const sockaddr_in to = ipv4_endpoint(address, port);
  checked(bind(client.get(), reinterpret_cast<const sockaddr*>(&from), sizeof from), "bind");
  return connect(client.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0;
}

}  // namespace drover::test
