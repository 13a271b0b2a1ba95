#pragma once

#include "agent/hooks/remote_state.hpp"
#include "agent/station/station.hpp"

namespace drover::agent {

/// When the machine is to reboot: after the hook has succeeded, or at once, to run it again.
enum class Reboot { no, afterwards, now };

/// What an action was given, and what it has said so far.
struct ActionRun {
  wire::ExecCommand command;
  wire::ExecResult result;
  std::size_t bytes = 0;  ///< Of all that it has set and logged.
};

/// What one hook or command sees and has written. A value that it has read stays the same, but
/// for its own writes; those wait in the commit until it has succeeded.
class HookContext {
 public:
  /// There is no hook for a command.
  HookContext(Station& station, std::string unit, const LocalState& local, RemoteState& remote,
              std::optional<Hook> hook);

  const std::string& unit() const { return unit_; }
  const std::optional<Hook>& hook() const { return hook_; }
  const RemoteState& remote() const { return remote_; }
  Station& station() const { return station_; }

  /// A call about this unit.
  template <typename Method>
  Task<typename Method::Out> ask(Method method) const {
    return station_.link.call(method, unit_);
  }

  /// The controller is asked each time, since a true answer must hold for the whole of a lease.
  Task<bool> is_leader();

  /// Throws `denied` unless it leads. `deed` is what it wants: "set the application's status".
  Task<void> require_lead(std::string deed);

  /// Those that the charm has been told of.
  std::vector<RelationName> relations() const;
  std::vector<std::string> members_of(int relation) const;
  std::set<std::string, NaturalOrder> storage() const;

  /// `member` is a unit or an application.
  Task<wire::Bag> settings_of(int relation, std::string member);
  /// `member` is this unit or its application. An empty value deletes its key.
  Task<void> change_settings(int relation, std::string member, wire::Bag changes);

  Task<wire::Bag> state();
  Task<wire::Bag> leader_settings();
  Task<void> change_leader_settings(wire::Bag changes);

  const wire::uniter::Openings& openings() const;
  void set_openings(wire::uniter::Openings openings);

  // These two take effect at once.
  Task<void> set_status(std::string current, std::string message);
  void log(wire::LogLevel level, const std::string& source, const std::string& message);

  /// The end of what was printed, and of what was logged as a warning or worse.
  const std::string& last_output() const { return last_output_; }

  /// What was written so far.
  const wire::uniter::Commit& writes() const { return commit_; }

  /// Keeps what `change` does to the writes, unless that makes them too large.
  void write(const std::function<void(wire::uniter::Commit&)>& change);

  /// None if nothing was written.
  std::optional<wire::uniter::Commit> commit() const;

  std::optional<ActionRun> action;
  Reboot reboot = Reboot::no;
  bool wants_turn = false;  ///< It has asked for one, which ends with the hook.
  std::vector<wire::TaskRun> tasks;

 private:
  bool knows(int relation, const std::string& member) const;

  Station& station_;
  std::string unit_;
  const LocalState& local_;
  RemoteState& remote_;
  std::optional<Hook> hook_;
  std::map<std::pair<int, std::string>, wire::Bag> read_;
  std::optional<wire::Bag> state_;
  std::optional<wire::Bag> leader_settings_;
  wire::uniter::Commit commit_;
  std::string last_output_;
};

constexpr const char* charm_log_source = "juju-log";

}  // namespace drover::agent
