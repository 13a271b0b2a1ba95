#pragma once

// What a strategy hands to a task, and what it gets back.

#include "jinja/templar.hpp"
#include "play/connection/connections.hpp"
#include "play/options.hpp"
#include "playbook/task.hpp"

namespace drover::play {

class TaskTimer;

/// What tasks use of the run. It outlives them all.
struct RunContext {
  const RunOptions& options;  ///< Settings, loader, inventory, clock, events, `warn` and `ask`.
  jinja::Engine& engine;
  Connections& connections;
};

/// One task for one host.
struct Assignment {
  std::shared_ptr<const playbook::TaskSpec> task;
  std::shared_ptr<const TaskLabel> label;
  std::string host;

  /// The host's, for this task, with the magic ones such as `ansible_search_path`, `role_path`
  /// and `ansible_facts`. Loop variables and those of the connection are the executor's to add.
  std::shared_ptr<const jinja::Variables> variables;

  /// Another host's variables for this task, for `delegate_to`. It need not be in the inventory.
  std::function<std::shared_ptr<const jinja::Variables>(const std::string& host)> variables_of;

  std::uint64_t serial = 0;    ///< By which the bridge keeps tasks apart. The executor sets it.
  TaskTimer* timer = nullptr;  ///< The executor sets it, under `--profile`.
};

/// Variables that a task gives a host. They are set in this order, when the task has ended.
struct VariableChange {
  enum class Level {
    facts,     ///< A module's `ansible_facts`, keyed as it gave them; a cacheable `set_fact` too.
    included,  ///< `include_vars`. Trusted strings in these stay templates.
    set,       ///< `set_fact`.
  };
  Level level = Level::set;
  data::Dict variables;

  /// Set under `delegate_facts`. Otherwise they are for the task's host, or under `run_once` for
  /// all the hosts of the batch.
  std::optional<std::string> delegate;
};

/// What `include_tasks` or `include_role` asks for: one for each item that was not skipped.
struct IncludeRequest {
  data::Dict arguments;       ///< Evaluated, but for `apply`, which is left out. Not yet checked.
  data::Dict loop_variables;  ///< The item, `ansible_loop_var`, the index and `ansible_loop`.
  std::optional<data::Value> item_label;
};

struct CustomStats {
  data::Dict data;
  bool per_host = false;
  bool aggregate = true;
};

/// The caller keeps the tallies, sets the variables and moves the host on. `add_host` and
/// `group_by` change the inventory themselves, since they must know whether that was a change.
struct TaskOutcome {
  Ending ending = Ending::ok;
  bool is_changed = false;  ///< Also of a failure, which counts as a change if it is ignored.
  bool is_ignored = false;  ///< By `ignore_errors` or `ignore_unreachable`.

  /// What `register` keeps and `ansible_failed_result` shows: whole, whatever `no_log` says.
  data::Dict result;
  std::string register_as;  ///< Empty for none.

  std::vector<VariableChange> changes;
  std::vector<std::string> notified;  ///< Evaluated. Empty unless it succeeded with a change.
  std::vector<IncludeRequest> includes;
  std::vector<CustomStats> stats;
};

}  // namespace drover::play
