// One task for some hosts of a `Batch`: running it, and what follows from its outcomes.

#include <algorithm>

#include "base/text.hpp"
#include "data/leaves.hpp"
#include "data/python.hpp"
#include "play/strategy/batch.hpp"
#include "playbook/action.hpp"

namespace drover::play {
namespace {

/// A copy whose templates stay text.
data::Value as_written(const data::Value& value) {
  return data::map_leaves(value, [](const data::Value& leaf) {
    return leaf.is_string() ? data::Value(leaf.as_string()) : leaf;
  });
}

/// For `ansible_failed_task`.
data::Value describe_failed_task(const playbook::TaskSpec& task) {
  data::Dict described{
      {"name", task.name.is_none() ? "" : task.name},
      {"action", task.written_action},
      {"args", task.arguments},
      {"tags", as_list_value(task.tags)},
      {"when", task.when},
      {"loop", task.loop.value_or(data::Value())},
      {"vars", task.scope->variables.is_none() ? data::Dict{} : task.scope->variables}};
  for (const std::string& name : playbook::keywords_of(playbook::Holder::task)) {
    const data::Value* value = task.keyword(name);
    if (!described.contains(name)) described.set(name, value != nullptr ? *value : data::Value());
  }
  return as_written(described);
}

std::size_t throttle_from(const data::Value& value) {
  if (value.is_none()) return 0;
  const auto number = parse_integer(data::to_str(value));
  if (!number) {
    throw playbook::placed(Error(ErrorKind::invalid, "'throttle' must be an integer"), value);
  }
  return static_cast<std::size_t>(std::max(*number, 0LL));
}

}  // namespace

Task<void> Batch::take(Move& move) {
  const playbook::TaskSpec& task = *move.task;
  Host& first = *move.hosts.front();
  for (Host* host : move.hosts) host->walk.begin();
  if (!task.is_handler) strike_off_handled(first);
  if (task.action == "meta") co_return co_await run_meta(move);

  move.label = label_for(first, task);
  if (is_stepping_ && !co_await is_confirmed(*move.label)) {
    for (Host* host : move.hosts) host->walk.advance();
    co_return;
  }
  move.is_once = flag_for(first, task, "run_once", false);
  if (residence() != nullptr) {
    if (co_await is_left_to_leader(move)) co_return;
    if (task.is_handler) co_await residence()->before_handler();
  } else if (move.is_once && !is_lockstep()) {
    options().warn(
        "run_once has an effect only under the linear strategy: each host runs the task");
  }
  move.is_once =
      is_lockstep() && (move.is_once || task.action == "add_host" || task.action == "pause");
  try {
    move.throttle = throttle_from(keyword_for(first, task, "throttle"));
  } catch (const Error& error) {
    throw task.explain(error);
  }

  co_await options().send(TaskStarted{.task = move.label});
  std::vector<TaskOutcome> outcomes = co_await execute(move);
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    keep_variables(*move.hosts[index], move, outcomes[index]);
    co_await settle(*move.hosts[index], move, outcomes[index]);
  }
  if (playbook::is_dynamic_include(task)) co_await include(move, outcomes);
  for (std::size_t index = outcomes.size(); index < move.hosts.size(); ++index) {
    move.hosts[index]->walk.advance();
  }
}

Task<bool> Batch::is_confirmed(const TaskLabel& label) {
  const auto turn = co_await asking_.acquire();
  if (!is_stepping_) co_return true;
  const auto typed = co_await options().ask(
      {.prompt = fmt::format("Perform task: {}: {} (N)o/(y)es/(c)ontinue: ",
                             label.is_handler ? "HANDLER" : "TASK", label.name)});
  if (!typed) throw Error(ErrorKind::invalid, "--step got no answer: there is nobody to ask");
  const std::string answer = to_lower(trim(*typed));
  is_stepping_ = answer != "c" && answer != "continue";
  co_return !is_stepping_ || answer == "y" || answer == "yes";
}

Task<TaskOutcome> Batch::execute_for(Host& host, const Move& move) {
  async::Semaphore::Permit turn;
  async::Semaphore::Permit fork;
  if (!is_lockstep()) {
    if (move.throttle > 0) {
      const std::string place = playbook::position_of(move.task->origin);
      turn = co_await throttles_.try_emplace(place, move.throttle).first->second.acquire();
    }
    fork = co_await forks_.acquire();
  }
  co_return co_await execute_task(stage_.context, assignment_for(host, move));
}

/// Hosts that run side by side see the variables as they were before the task, however their
/// timing falls. Hosts that run one at a time each see what those before them set.
Task<std::vector<TaskOutcome>> Batch::execute(const Move& move) {
  std::vector<TaskOutcome> outcomes(move.is_once ? 1 : move.hosts.size());
  const std::size_t width =
      std::min({outcomes.size(), forks(), move.throttle > 0 ? move.throttle : forks()});
  std::size_t started = 0;
  std::optional<Error> fault;  // After one, no further host is changed: no handler would run.
  const auto work = [&]() -> Task<void> {
    while (started < outcomes.size() && !fault) {
      const std::size_t index = started++;
      outcomes[index] = co_await execute_for(*move.hosts[index], move);
      if (!fault) fault = check_notifications(*move.task, outcomes[index]);
      if (width == 1) keep_variables(*move.hosts[index], move, outcomes[index]);
    }
  };
  if (width == 1) {
    co_await work();
  } else {
    std::vector<Task<void>> workers(width);
    std::ranges::generate(workers, std::ref(work));
    co_await async::run_all(std::move(workers));
  }
  if (fault) throw Error(*fault);
  co_return outcomes;
}

/// The error that ends the run, if the outcome notifies a name that no handler has.
std::optional<Error> Batch::check_notifications(const playbook::TaskSpec& task,
                                                const TaskOutcome& outcome) {
  for (const std::string& name : outcome.notified) {
    if (!handlers_.notified_by(name).empty()) continue;
    Error error(ErrorKind::not_found, "no handler is named '{}' or listens to it", name);
    if (options().settings.error_on_missing_handler) {
      const std::vector<std::string> names = handlers_.names();
      return task.explain(names.empty() ? error : std::move(error).with_nearest(name, names));
    }
    options().warn(error.message());
  }
  return std::nullopt;
}

/// Takes the variables out of the outcome, so that doing it again does nothing.
void Batch::keep_variables(Host& host, const Move& move, TaskOutcome& outcome) {
  if (outcome.changes.empty() && outcome.register_as.empty()) return;
  std::vector<HostMemory*> own{&stage_.variables.memory_of(host.name)};
  if (move.is_once) {
    for (const Host& other : hosts_) {
      if (&other == &host || stage_.standing.unreachable.contains(other.name)) continue;
      own.push_back(&stage_.variables.memory_of(other.name));
    }
  }
  for (const VariableChange& change : std::exchange(outcome.changes, {})) {
    const auto memories =
        change.delegate ? std::vector{&stage_.variables.memory_of(*change.delegate)} : own;
    for (HostMemory* memory : memories) {
      switch (change.level) {
        case VariableChange::Level::facts:
          memory->add_facts(change.variables);
          break;
        case VariableChange::Level::included:
          memory->add_included(change.variables);
          break;
        case VariableChange::Level::set:
          memory->add_set(change.variables);
          break;
      }
    }
  }
  if (const std::string name = std::exchange(outcome.register_as, {}); !name.empty()) {
    const data::Value result = outcome.result;
    for (HostMemory* memory : own) memory->set(name, result);
  }
}

/// Counts the outcome and moves the host on, unless it has something to include.
Task<void> Batch::settle(Host& host, Move& move, const TaskOutcome& outcome) {
  Tally& tally = stage_.standing.recap.hosts[host.name];
  const bool is_unreachable = outcome.ending == Ending::unreachable;
  if (move.task->role && !is_unreachable && outcome.ending != Ending::skipped) {
    host.walk.note_task_ran(*move.task->role);
  }
  if (is_unreachable && !outcome.is_ignored) {
    ++tally.unreachable;
    stage_.standing.recap.failures.push_back({move.label, host.name});
    stage_.standing.unreachable.insert(host.name);
    move.has_failure = true;
    co_return host.walk.end();
  }
  if (outcome.ending == Ending::failed && !outcome.is_ignored) {
    co_return record_failure(host, move, outcome.result);
  }

  const bool is_ignored = is_unreachable || outcome.ending == Ending::failed;
  if (is_ignored) ++tally.ignored;
  if (outcome.ending == Ending::skipped) {
    ++tally.skipped;
  } else if (outcome.includes.empty()) {
    ++tally.ok;
    if (outcome.is_changed || outcome.ending == Ending::changed) ++tally.changed;
  }
  for (const CustomStats& stats : outcome.stats) {
    for (const Host* owner : move.is_once&& stats.per_host ? move.hosts : Hosts{&host}) {
      stage_.standing.add_custom(owner->name, stats);
    }
  }
  for (const std::string& notification : outcome.notified) {
    co_await accept_notification(host, move, notification);
  }
  if (outcome.includes.empty()) host.walk.advance();
}

Task<void> Batch::accept_notification(Host& host, const Move& move,
                                      const std::string& notification) {
  if (handlers_.notified_by(notification).empty() || only_looks(options())) co_return;
  owe(notification);
  if (move.task->is_handler) {
    co_await notify_handlers(host, notification);
  } else if (!playbook::is_among(notification, host.notifications)) {
    host.notifications.push_back(notification);
  }
}

Task<void> Batch::notify_handlers(Host& host, std::string notification) {
  if (residence() != nullptr) flushed_.insert(notification);
  // A copy, since another host may add handlers while this one waits for the output.
  const std::vector<SharedTask> handlers = handlers_.notified_by(notification);
  for (const SharedTask& handler : handlers) {
    if (!host.walk.notify(*handler)) continue;
    co_await options().send(HandlerNotified{.handler = handler->title(), .host = host.name});
  }
}

void Batch::record_failure(Host& host, Move& move, const data::Dict& result) {
  move.has_failure = true;
  host.has_just_failed = true;
  flushed_.clear();
  Tally& tally = stage_.standing.recap.hosts[host.name];
  if (!fail(host)) {
    ++tally.failed;
    stage_.standing.recap.failures.push_back({move.label, host.name});
    return;
  }
  ++tally.rescued;
  HostMemory& memory = stage_.variables.memory_of(host.name);
  memory.set("ansible_failed_task", describe_failed_task(*move.task));
  memory.set("ansible_failed_result", result);
}

/// Tells whether the host is rescued.
bool Batch::fail(Host& host) {
  const bool is_rescued = host.walk.fail();
  if (!is_rescued) stage_.standing.failed.insert(host.name);
  return is_rescued;
}

}  // namespace drover::play
