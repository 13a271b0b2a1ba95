#pragma once

#include <map>
#include <memory>

#include "api/source.hpp"
#include "wire/agent_facades.hpp"

namespace drover::controller {

/// Carries `drover exec` to agents and back. Nothing is stored and nothing is handed over twice:
/// a command that may have started is never run again.
class Commands {
 public:
  /// The watcher through which the agent of a unit or machine gets its commands.
  std::shared_ptr<api::Source> open_inbox(const std::string& target);

  /// A command that is cancelled before its agent has taken it never runs.
  Task<wire::ExecResult> run(std::string target, wire::ExecCommand command);

  /// A result that nobody waits for any more is dropped.
  void finish(const wire::ExecReport& report);

  void forget(const std::string& target) { inboxes_.erase(target); }

 private:
  struct Run;
  class Inbox;

  std::shared_ptr<Inbox> inbox_of(const std::string& target) const;

  std::map<std::string, std::weak_ptr<Inbox>> inboxes_;
};

}  // namespace drover::controller
