#pragma once

// Throw-away servers with real systemd and sshd, on a network with no way out. They need root.
// Every member blocks.

#include <deque>

#include "provider/hosted/machine_folder.hpp"
#include "remote/ssh.hpp"

namespace drover::test {

/// A machine that has this host's packages, and keeps what it writes until its `Servers` go. It
/// takes `Servers::key_file` for these accounts:
///
///     root
///     admin   may sudo with no password
///     guest   may sudo only with a password
class Server {
 public:
  /// It starts out switched off.
  Server(const fs::path& folder, int number);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  const std::string& address() const { return address_; }

  /// Returns once sshd answers. `preparation` runs there before anything can connect.
  void boot(const std::string& preparation = "");

  /// Ends every process at once. `boot` brings it back with its files.
  void cut_power();

  /// Runs shell text there as root, with no network in between. It must succeed. Gives its output
  /// without the last newline.
  std::string run(const std::string& script) const;

  /// The same way in, for a test that has a loop.
  std::unique_ptr<remote::Communicator> reach() const;

 private:
  pid_t init() const;
  void set_up() const;

  provider::MachineFolder folder_;
  std::string address_;
  std::string port_;  ///< Its link's end on the bridge.
  pid_t init_ = 0;
  bool is_set_up_ = false;
};

/// While these last, this thread and what it starts are in a network namespace of their own, at
/// `own_address`, on one bridge with the servers and with a namespace that stands for the outside.
class Servers {
 public:
  static constexpr const char* own_address = "10.77.0.1";
  static constexpr const char* outside_address = "10.77.0.2";
  static constexpr const char* other_outside_address = "10.77.0.3";

  Servers();
  Servers(const Servers&) = delete;
  Servers& operator=(const Servers&) = delete;
  ~Servers();

  /// At 10.77.0.10, 10.77.0.11 and so on.
  Server& add_switched_off();
  Server& add();

  /// A network namespace on the bridge, with no system of its own. It lasts while it is in use.
  Descriptor add_bare_host(const std::string& address) const;

  /// Null if there is none.
  Server* at(const std::string& address);

  /// From now on the other servers can reach it, but this thread cannot: it takes a jump host.
  void hide(const Server& server) const;

  /// For `ssh -F`. It has the key, the servers' host key, and the user `admin`.
  fs::path ssh_config() const { return folder_.path() / "ssh_config"; }
  fs::path key_file() const { return folder_.path() / "user_key"; }
  remote::SshTarget target(const Server& server, const std::string& user = "admin") const;

  /// Whether a TCP connection from the outside's namespace gets through.
  bool lets_in(const std::string& address, int port,
               const std::string& source = outside_address) const;

 private:
  TemporaryFolder folder_{"/var/tmp"};
  Descriptor first_network_;
  Descriptor outside_;
  std::deque<Server> servers_;
};

}  // namespace drover::test
