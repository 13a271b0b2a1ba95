#include "play/tasks/executor.hpp"

#include "play/assignment/results.hpp"
#include "play/bridge/bridge.hpp"
#include "play/tasks/loop.hpp"

namespace drover::play {
namespace {

/// A task's variables before it has any item.
class TaskScene {
 public:
  TaskScene(RunContext& run, const Assignment& assignment)
      : variables_(*assignment.variables, run, assignment), templar_(run.engine, variables_) {}

  const jinja::Templar& templar() const { return templar_; }

 private:
  tasks::WithConnectionVariables variables_;
  jinja::Templar templar_;
};

Outcome<tasks::LoopPlan> try_to_plan_loop(RunContext& run, const Assignment& assignment) {
  try {
    return tasks::plan_loop(*assignment.task, TaskScene(run, assignment).templar(),
                            run.options.warn);
  } catch (const std::exception&) {
    return to_error(std::current_exception());
  }
}

/// `when: users is defined` guards `loop: "{{ users }}"`, though it is otherwise for each item.
bool is_skipped_without_items(RunContext& run, const Assignment& assignment) {
  try {
    return tasks::first_false(TaskScene(run, assignment).templar(), assignment.task->when)
        .has_value();
  } catch (const Error&) {
    return false;
  }
}

/// For a task with no loop, or with one that gave `fault` in place of its items.
Task<void> run_single(RunContext& run, const Assignment& assignment, std::optional<Error> fault,
                      TaskOutcome& outcome) {
  tasks::Carried carried;
  tasks::Item item(run, assignment, carried);
  const bool may_be_guarded = fault && fault->kind() == ErrorKind::not_found;
  if (fault && !(may_be_guarded && is_skipped_without_items(run, assignment)))
    item.fail(std::move(*fault));
  else
    item.prepare();
  co_await item.perform();
  outcome.result = item.result();
  outcome.is_ignored = item.is_ignored();
  co_await item.report(outcome);
}

}  // namespace

Task<TaskOutcome> execute_task(RunContext& run, Assignment assignment) {
  assignment.serial = run.options.bridge.new_task();
  std::optional<TaskTimer> timer;
  if (Profiler* profiler = run.options.profiler)
    assignment.timer = &timer.emplace(*profiler, *assignment.label, assignment.host);
  TaskOutcome outcome{.register_as = tasks::register_name(*assignment.task)};
  if (!assignment.task->loop) {
    co_await run_single(run, assignment, std::nullopt, outcome);
  } else if (Outcome<tasks::LoopPlan> plan = try_to_plan_loop(run, assignment); plan.ok()) {
    co_await tasks::run_loop(run, assignment, plan.value(), outcome);
  } else {
    co_await run_single(run, assignment, plan.error(), outcome);
  }

  outcome.ending = tasks::ending_of(outcome.result);
  outcome.is_changed = tasks::says(outcome.result, "changed");
  if (outcome.ending != Ending::changed) outcome.notified.clear();
  if (outcome.ending != Ending::changed && outcome.ending != Ending::ok) {
    outcome.changes.clear();
    outcome.includes.clear();
    outcome.stats.clear();
  } else if (outcome.register_as.empty()) {
    outcome.result = {};  // Nothing reads it now, and all hosts' outcomes may wait together.
  }
  co_return outcome;
}

std::optional<Route> route_ahead(RunContext& run, const Assignment& assignment) {
  const playbook::TaskSpec& task = *assignment.task;
  if (!task.action_template.is_none() || task.keyword("delegate_to")) return std::nullopt;
  try {
    const actions::Action* native = actions::find_native_action(task.action);
    if (!native || !native->reaches_host) return std::nullopt;
    const TaskScene scene(run, assignment);
    return tasks::find_destination(
               assignment.host, jinja::Templar(run.engine, *assignment.variables),
               tasks::Keywords(task, scene.templar()), run.options.settings, run.options.reach)
        .route;
  } catch (const std::exception&) {
    return std::nullopt;  // The task itself reports it, if it is reached.
  }
}

}  // namespace drover::play
