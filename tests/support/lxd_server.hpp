#pragma once

#include "base/process.hpp"

namespace drover::test {

/// A real LXD, as tests/support/lxd describes it. While it lives, this thread and all that it
/// starts are in a network namespace with no way out. It needs root, and every member blocks.
class LxdServer {
 public:
  static constexpr const char* bridge_address = "10.214.0.1";
  static constexpr const char* url = "https://127.0.0.1:8443";

  LxdServer();
  LxdServer(const LxdServer&) = delete;
  LxdServer& operator=(const LxdServer&) = delete;
  ~LxdServer();

  fs::path folder() const { return scratch_.path() / "lxd"; }  ///< Its LXD_DIR.
  fs::path socket() const { return folder() / "unix.socket"; }
  fs::path certificate() const { return folder() / "server.crt"; }

  /// LXD's own client, aimed at this server.
  Command lxc_command(const std::vector<std::string>& arguments) const;

  /// The output, trimmed, of an `lxc` that must succeed. Arguments are a shell's words.
  std::string lxc(const std::string& arguments) const;

  /// The names of the default project's instances, in order.
  std::vector<std::string> instances() const;

 private:
  void stop();

  TemporaryFolder scratch_{"/var/tmp"};
  Descriptor former_network_;
  Descriptor lifeline_;
  pid_t pid_ = 0;
};

}  // namespace drover::test
