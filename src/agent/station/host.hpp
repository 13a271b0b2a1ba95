#pragma once

#include <functional>
#include <map>

#include "async/child_process.hpp"
#include "wire/entities.hpp"

namespace drover::agent {

/// One run of a hook tool, with its flags parsed and its input read.
struct ToolCall {
  std::string tool;
  std::map<std::string, std::string> flags;  ///< By long name. A switch is "true" or absent.
  std::vector<std::string> operands;
  wire::Bag settings;  ///< What `--file` held.
};
DROVER_FIELDS(ToolCall, tool, flags, operands, settings)

/// Gives what the tool is to print, or throws its error.
using ToolHandler = std::function<Task<Json>(ToolCall)>;

/// A hook, or a user's command.
struct Launch {
  std::string unit;     ///< Empty for a command on the machine itself, which gets no tools.
  std::string hook;     ///< Empty for a command.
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

  virtual bool has_charm(const std::string& unit) const = 0;
  virtual Task<void> install_charm(std::string unit, std::string archive) = 0;
  virtual bool has_hook(const std::string& unit, const std::string& hook) const = 0;

  /// Empty if there is none yet.
  virtual std::string read_journal(const std::string& unit) const = 0;
  virtual void append_to_journal(const std::string& unit, const std::string& text) = 0;
  virtual void replace_journal(const std::string& unit, const std::string& text) = 0;

  /// Gives the exit status, or throws why it could not start. Cancelling kills it.
  virtual Task<int> run(Launch launch) = 0;
};

}  // namespace drover::agent
