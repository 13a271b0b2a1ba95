#pragma once

#include <functional>
#include <map>

#include "async/child_process.hpp"
#include "wire/agent_facades.hpp"
#include "wire/ssh_keys.hpp"

namespace drover::agent {

/// One run of a hook tool, with its flags parsed and its input read.
struct ToolCall {
  std::string tool;
  std::map<std::string, std::string> flags;  ///< By long name. A switch is "true" or absent.
  std::vector<std::string> operands;
  wire::Bag settings;  ///< What `--file` held, or a secret's content.
};
DROVER_FIELDS(ToolCall, tool, flags, operands, settings)

/// Gives what the tool is to print, or throws its error.
using ToolHandler = std::function<Task<Json>(ToolCall)>;

/// A hook, or a user's command.
struct Launch {
  std::string unit;  ///< Empty for a command on the machine itself, which gets no tools.
  std::string hook;  ///< Empty for a command. For an action, its name.
  bool is_action = false;
  std::string command;  ///< Shell text.
  Environment environment;
  async::Streams streams;
  ToolHandler tools;
};

struct Deployment {
  std::string unit;
  std::int64_t serial = 0;
  bool orphaned = false;  ///< A rewound store did not know it, so it is never to be removed.
  bool operator==(const Deployment&) const = default;
};
DROVER_FIELDS(Deployment, unit, serial, orphaned)

struct Interface {
  std::string name;
  std::string mac_address;
  std::string cidr;
};

/// The seam for the machine: its disk and processes in the program, memory in the simulator.
/// Whatever is written is durable when the call returns.
class Host {
 public:
  virtual ~Host() = default;

  virtual std::string hostname() const = 0;
  virtual std::vector<std::string> addresses() const = 0;
  virtual Interface interface_of(const std::string& address) const = 0;

  virtual std::map<std::string, Deployment> deployments() const = 0;
  virtual void deploy(const Deployment& deployment) = 0;
  /// Removes all of a unit's files.
  virtual Task<void> recall(std::string unit) = 0;

  /// Empty if it has none.
  virtual std::string charm_id(const std::string& unit) const = 0;

  /// Over an earlier charm, it leaves the files that hooks made.
  virtual Task<void> install_charm(std::string unit, std::string id, std::string archive) = 0;
  virtual bool has_hook(const std::string& unit, const std::string& hook) const = 0;

  /// The path of a resource's file. Without `bytes`, none unless it is there already.
  virtual Task<std::optional<std::string>> keep_resource(std::string unit, std::string name,
                                                         wire::uniter::Piece first,
                                                         std::optional<std::string> bytes) = 0;

  /// Where hooks find the storage. `location` is where the charm wants it, if anywhere.
  virtual std::string storage_path(const std::string& id, const std::string& location) const = 0;
  virtual void attach_storage(const std::string& id, const wire::uniter::StorageView& storage) = 0;
  virtual void detach_storage(const std::string& id, const std::string& location) = 0;
  virtual Task<void> destroy_storage(std::string id) = 0;

  /// Empty if there is none yet.
  virtual std::string read_journal(const std::string& unit) const = 0;
  virtual void append_to_journal(const std::string& unit, const std::string& text) = 0;
  virtual void replace_journal(const std::string& unit, const std::string& text) = 0;

  /// Gives the exit status, or throws why it could not start. Cancelling kills it.
  virtual Task<int> run(Launch launch) = 0;

  /// Makes these the keys of drover's that may log in as root, and leaves any others.
  virtual void authorize(const std::vector<wire::SshKey>& keys) = 0;

  /// Returns once the machine is going down.
  virtual Task<void> reboot() = 0;

  /// Opens, writes to or reads from a session.
  virtual Task<wire::ExecResult> converse(wire::ExecCommand command) = 0;

  /// Returns when the session is over, and ends one that its user has left.
  virtual Task<void> oversee_session(std::string id) = 0;

  /// Answers `juju-exec` until it is cancelled.
  virtual Task<void> serve_juju_exec(ToolHandler handler) = 0;
};

}  // namespace drover::agent
