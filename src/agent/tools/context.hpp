#pragma once

#include "agent/hooks/remote_state.hpp"
#include "agent/station/station.hpp"

namespace drover::agent {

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
  const Station& station() const { return station_; }

  /// Those that the charm has been told of.
  std::vector<RelationName> relations() const;
  std::vector<std::string> members_of(int relation) const;

  Task<wire::Bag> settings_of(int relation, std::string member);
  /// An empty value deletes its key.
  Task<void> change_settings(int relation, wire::Bag changes);

  const wire::uniter::Openings& openings() const;
  void set_openings(wire::uniter::Openings openings);

  // These two take effect at once.
  Task<void> set_status(std::string current, std::string message);
  void log(wire::LogLevel level, const std::string& source, const std::string& message);

  /// The end of what was printed, and of what was logged as a warning or worse.
  const std::string& last_output() const { return last_output_; }

  /// None if nothing was written.
  std::optional<wire::uniter::Commit> commit() const;

 private:
  bool knows(int relation, const std::string& member) const;
  void accept(wire::uniter::Commit larger);

  Station& station_;
  std::string unit_;
  const LocalState& local_;
  RemoteState& remote_;
  std::optional<Hook> hook_;
  std::map<std::pair<int, std::string>, wire::Bag> read_;
  wire::uniter::Commit commit_;
  std::string last_output_;
};

constexpr const char* charm_log_source = "juju-log";

}  // namespace drover::agent
