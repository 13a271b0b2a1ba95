#pragma once

#include "async/child_process.hpp"
#include "async/clock.hpp"
#include "modules/protocol.hpp"
#include "play/connection/reach.hpp"
#include "remote/winrm/winrm_target.hpp"
#include "settings/settings.hpp"

namespace drover::play {

struct Become {
  std::string method = "sudo";
  std::string user = "root";
  std::string password;
  std::string program;  ///< The method's own, if empty.
  std::optional<std::string> flags;
  auto operator<=>(const Become&) const = default;
};

/// How to reach a host, with every variable and keyword applied. Equal routes share a connection.
struct Route {
  std::string host;  ///< Its name in the inventory.
  std::string type = "ssh";
  std::string address;
  std::optional<int> port;
  std::string user;
  std::string password;
  std::string private_key_file;
  bool checks_host_key = true;
  std::string ssh_executable = "ssh";
  std::vector<std::string> ssh_arguments;  ///< From ssh_args, ssh_common_args and ssh_extra_args.
  int timeout_seconds = 10;
  int retries = 0;
  std::string remote_tmp;
  std::string folder;  ///< Where a `local` connection works: beside the playbook.
  std::optional<remote::WinrmTarget> winrm;  ///< For that type alone.
  bool is_through_agent = false;             ///< Its `AgentDoor` stands in for ssh.
  auto operator<=>(const Route&) const = default;
};

struct CallListener;

/// One user on one host. Any number of calls may be in flight, and cancelling one kills what it
/// started. A host that cannot be reached, or is lost, throws `disconnected`; a `become` that is
/// refused throws `denied`.
class Remote {
 public:
  virtual ~Remote() = default;

  /// One round trip. Gives a result for each call, up to one that is left to Python.
  virtual Task<std::vector<data::Dict>> run(modules::Request request,
                                            const CallListener* listener = nullptr) = 0;

  /// Streams content into a new private file, and gives its path. It goes with the connection.
  /// With an empty `folder`, it is in one of the helper's own.
  virtual Task<std::string> upload(std::function<std::string()> content, std::string folder) = 0;
  virtual Task<void> download(std::string path, std::function<void(std::string_view)> sink) = 0;

  /// Runs shell text with no helper, for `raw` and `script`, and gives its exit status.
  virtual Task<int> run_raw(std::string command, async::Streams streams) = 0;
};

/// Unlike a helper, a shell on Windows does not end with its connection.
class WindowsRemote : public Remote {
 public:
  /// Ends its shells on the host. The next call logs in anew.
  virtual Task<void> close() = 0;
};

/// A run's connections: one a route, opened when first needed and kept until the run ends.
class Connections {
 public:
  /// `reach` must outlast it.
  Connections(async::Clock& clock, const RunReach& reach);
  ~Connections();

  /// Carries calls for as long as `body` runs. However that ends, nothing is left running.
  Task<void> run(Task<void> body);

  /// Connects only once it is used. An unknown type or method throws, listing the known ones, and
  /// so does a route that is out of reach.
  std::shared_ptr<Remote> to(const Route& route, const std::optional<Become>& become);

  /// `show` gets the command by which each helper is started, which never holds a password.
  void show_commands(std::function<Task<void>(std::string line)> show);

  /// Begins to connect, so that the first task need not wait. A failure waits for that task.
  void open_ahead(const Route& route);

  /// For `meta: reset_connection`.
  Task<void> reset(std::string host);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover::play
