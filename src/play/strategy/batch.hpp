#pragma once

#include <deque>

#include "async/semaphore.hpp"
#include "play/strategy/plan.hpp"
#include "play/strategy/standing.hpp"
#include "play/variables/run_variables.hpp"
#include "play/walk/handler_table.hpp"
#include "playbook/library.hpp"

namespace drover::play {

/// What all the plays of a run share.
struct Stage {
  RunContext& context;
  playbook::Library& library;
  RunVariables& variables;
  Standing standing{};
};

/// A play that is ready to run.
struct Script {
  const playbook::Play& play;
  Plan plan;
  SharedBlock tasks;
  data::List answers;  ///< To `vars_prompt`: one dict, or none.
};

/// One play on one batch of hosts. Each host has its own `Walk`; a strategy only chooses which of
/// them step next.
class Batch {
 public:
  enum class Sequel { next_batch, next_play, stop };

  Batch(Stage& stage, const Script& script, HostNames members);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  Task<Sequel> run();

 private:
  struct Host {
    std::string name;
    Walk walk;
    std::vector<std::string> notifications;  ///< They are matched to handlers at the flush.
    data::List play_files;
    int facts_behind_files = -1;  ///< The version of its facts that chose `play_files`.
    bool has_just_failed = false;
  };
  using Hosts = std::vector<Host*>;

  /// One task, for the hosts that take it together.
  struct Move {
    SharedTask task;
    Hosts hosts;
    std::shared_ptr<const TaskLabel> label;
    bool is_once = false;  ///< The first host runs it for all.
    std::size_t throttle = 0;
    bool has_failure = false;
  };

  // strategies.cpp
  Task<void> run_in_lockstep();
  Task<void> run_freely();
  Task<void> walk_alone(Host& host);
  void spread_fatal_failure(const Move& move);
  bool has_too_many_failures();
  void open_ahead();
  Hosts foremost();

  // batch.cpp
  SharedVariables variables_for(Host& host, const playbook::TaskSpec& task);
  SharedVariables variables_for(const std::string& host, const playbook::TaskSpec& task);
  void update_play_magic();
  std::optional<std::string> name_handler(const playbook::TaskSpec& handler);
  data::Value keyword_for(Host& host, const playbook::TaskSpec& task, std::string_view name);
  bool flag_for(Host& host, const playbook::TaskSpec& task, std::string_view name, bool fallback);
  std::shared_ptr<const TaskLabel> label_for(Host& host, const playbook::TaskSpec& task);
  Assignment assignment_for(Host& host, const Move& move);

  // moves.cpp
  Task<void> take(Move& move);
  Task<bool> is_confirmed(const TaskLabel& label);
  Task<std::vector<TaskOutcome>> execute(const Move& move);
  Task<TaskOutcome> execute_for(Host& host, const Move& move);
  std::optional<Error> check_notifications(const playbook::TaskSpec& task,
                                           const TaskOutcome& outcome);
  void keep_variables(Host& host, const Move& move, TaskOutcome& outcome);
  Task<void> settle(Host& host, Move& move, const TaskOutcome& outcome);
  Task<void> accept_notification(Host& host, const Move& move, const std::string& notification);
  Task<void> notify_handlers(Host& host, std::string notification);
  void record_failure(Host& host, Move& move, const data::Dict& result);
  bool fail(Host& host);

  // includes.cpp
  struct Wanted;
  Task<void> include(Move& move, const std::vector<TaskOutcome>& outcomes);
  void load(const playbook::TaskSpec& task, Wanted& wanted);
  Task<void> fail_include(Host& host, Move& move, Error error);

  // meta.cpp
  Task<void> run_meta(Move& move);
  Task<bool> meta_applies(Host& host, Move& move, const std::string& action);
  Task<std::string> meta_for_host(Host& host, const Move& move, const std::string& action);
  std::string meta_for_all(const std::string& action);
  Task<void> flush_handlers(Host& host);

  // resident.cpp: what differs on a unit's own machine.
  Task<void> reside();
  Task<bool> is_left_to_leader(Move& move);
  void owe(const std::string& notification);
  void strike_off_handled(const Host& host);

  Residence* residence() const { return options().residence; }
  const RunOptions& options() const { return stage_.context.options; }
  bool is_lockstep() const { return script_.plan.strategy == Strategy::linear; }
  std::size_t forks() const { return std::max(options().settings.forks, 1); }

  Stage& stage_;
  const Script& script_;
  HostNames members_;  ///< Also those that failed in an earlier play.
  std::deque<Host> hosts_;
  HandlerTable handlers_;
  playbook::RoleUses public_roles_;  ///< Those that some host has included.
  data::Value play_magic_;
  std::optional<data::List> common_play_files_;  ///< Set if no host's variables choose them.
  Sequel sequel_ = Sequel::next_batch;
  std::set<std::string> flushed_;  ///< Notifications whose handlers are under way, in a residence.
  bool is_stepping_ = options().step;  ///< The answer "continue" holds for this batch only.

  async::Semaphore forks_;
  async::Semaphore asking_{1};
  std::map<std::string, async::Semaphore> throttles_;  ///< By the task's position in its file.
};

}  // namespace drover::play
