#pragma once

#include "api/watcher_table.hpp"
#include "controller/access/audit_log.hpp"
#include "controller/access/users.hpp"
#include "controller/backup/spout.hpp"
#include "controller/models/catalogue.hpp"
#include "controller/upgrades/agent_programs.hpp"

namespace drover::controller {

class Session;

/// A user's `Kill`, from the request to the end of the connections that made it.
struct Killing {
  bool requested = false;
  std::optional<Outcome<Nothing>> outcome;
  int listeners = 0;
  async::Signal changed;
};

/// What all of a controller's connections share.
struct Lobby {
  explicit Lobby(const Surroundings& surroundings) : world(surroundings), models(surroundings) {}

  const Surroundings& world;
  Catalogue models;
  Users users{world};
  AuditLog audit_log{world};
  Killing killing;
  AgentPrograms agent_programs{world};
  std::map<std::pair<const Host*, std::string>, Session*> agents;  ///< By model and machine.
  std::string token_key;  ///< Signs the web server's tokens. Empty while that is closed.
};

/// One connection: who is calling, and what it holds open.
class Session {
 public:
  /// The web server has no TLS and is open to browsers, so it admits only the dashboard's tokens.
  enum class Door { api, web };

  Session(Lobby& lobby, Door door) : lobby_(lobby), door_(door), watchers_(lobby.world.clock) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  Task<wire::Welcome> log_in(wire::Login login);

  /// Returns when the connection is to be closed: nobody logged in in time, its model has ended,
  /// its token or some of its access is gone, or the same agent has connected again.
  Task<void> until_over();

  bool is_logged_in() const { return caller_ != Caller::unknown; }

  // What a user may do is looked up at each call, so a revocation holds at once.

  bool is_user() const { return user() != nullptr; }
  bool is_admin() const { return is_user() && bearer_.user == wire::users::admin; }
  Level level_in(const std::string& model_uuid) const;

  /// Whether it has this access to the model that it logged in to. A user who has less is told so,
  /// by an error.
  bool admits_at(Level needed) const;
  bool admits_as_admin() const;

  /// Whether it may go on pulling from its watchers.
  bool keeps_its_access() const;

  /// Gives the model's UUID. Throws `denied` if the user has less access, and `not_found` if none.
  Task<std::string> model_held_at(Level needed, std::string name);

  /// Who it is, for the audit log. An agent, and one who has not logged in, has no name.
  const Bearer& bearer() const { return bearer_; }
  const std::string& command() const { return command_; }
  bool has_model() const { return host_ != nullptr; }
  Cause cause_for(const std::string& command) const;

  /// Asked before the facades are, whose own grants still hold.
  bool may_call(const wire::Request& request) const;

  /// False again once its machine is gone or has another secret.
  bool is_agent() const;

  const std::string& machine() const { return machine_; }
  bool owns_machine(const std::string& machine) const { return machine == machine_; }
  bool owns_unit(const std::string& unit) const;
  const std::string& secret_hash() const { return secret_hash_; }

  Lobby& lobby() const { return lobby_; }
  Host& host() const { return *host_; }
  const model::State& state() const { return host_->state(); }
  model::Model& model() const { return host_->model(); }
  api::WatcherTable& watchers() { return watchers_; }

  /// These put the change down to the user's command.
  Task<void> change(model::Model::Rule rule) { return host_->change(cause_, std::move(rule)); }
  template <typename Decide>
  auto decide(Decide rule) {
    return host_->decide(cause_, std::move(rule));
  }

  /// The part of a charm's archive or a resource that has arrived.
  std::string& upload() { return upload_; }

  backup::Spout& backup() { return backup_; }

  /// Keeps the controller from ending, after a `Kill`, until this connection has closed.
  void listen_to_killing();

 private:
  enum class Caller { unknown, user, agent, dashboard };

  const User* user() const;
  Task<std::optional<std::string>> redirection_to(std::string model);

  // These give the owner's address instead, if the model is another controller's.
  Task<std::optional<std::string>> admit_user(wire::Login login);
  Task<std::optional<std::string>> admit_agent(wire::Login login);

  Task<void> admit_dashboard(wire::Login login);
  Task<void> until_logged_in();
  Task<void> until_expired();
  Task<void> until_access_is_lost();
  Task<void> until_dismissed();
  Task<void> until_replaced();

  Lobby& lobby_;
  Door door_;
  Caller caller_ = Caller::unknown;
  Bearer bearer_;
  std::string command_;
  Level highest_level_ = Level::none;  ///< That the user has had in its model on this connection.
  std::optional<Timestamp> expiry_;    ///< Of its token.
  std::shared_ptr<Host> host_;
  std::string machine_;
  std::string secret_hash_;
  Cause cause_;
  api::WatcherTable watchers_;
  std::string upload_;
  backup::Spout backup_;
  bool listens_to_killing_ = false;
  bool replaced_ = false;
  async::Signal changed_;
};

}  // namespace drover::controller
