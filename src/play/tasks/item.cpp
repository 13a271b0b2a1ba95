// An item until its work is known. item_work.cpp does that work, and item_result.cpp goes on.

#include "play/tasks/item.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/catalog.hpp"
#include "play/actions/python.hpp"
#include "play/actions/windows/catalog.hpp"
#include "play/assignment/results.hpp"
#include "play/bridge/bridge.hpp"
#include "play/tasks/arguments.hpp"
#include "play/tasks/faults.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::List;
using data::Value;

namespace {

constexpr int default_retries = 3;

/// For what is evaluated after the call, when it is too late to find out by trying.
bool may_look_outside(const Value& written) {
  static const data::Regex looks(
      R"(\b(lookup|query|q)\s*\(|\bis\s+(not\s+)?(exists|file|directory|link)\b)");
  return written.is_string() && looks.search(written.as_string());
}

std::optional<std::string> python_option_in(const actions::Work& work) {
  const auto* call = std::get_if<modules::Call>(&work);
  const modules::Module* module = call ? modules::find_module(call->module) : nullptr;
  return module ? modules::first_python_option(module->spec, call->arguments) : std::nullopt;
}

}  // namespace

std::string register_name(const playbook::TaskSpec& task) {
  const Value* name = task.keyword("register");
  return name && name->is_string() ? name->as_string() : "";
}

Item::Item(RunContext& run, const Assignment& assignment, Carried& carried, Dict loop_variables)
    : run_(run),
      assignment_(assignment),
      task_(*assignment.task),
      carried_(carried),
      loop_variables_(std::move(loop_variables)),
      defined_(*assignment.variables, loop_variables_, carried),
      variables_(defined_, run, assignment),
      templar_(run.engine, variables_),
      keywords_(task_, templar_) {}

void Item::resume() const {
  run_.options.bridge.resume_task(assignment_.serial);
}

void Item::fail(Error error) {
  // A fault before `prepare` has not looked at `no_log` yet. If that fails too, all stays hidden.
  fault_of([&] { is_hidden_ = keywords_.flag("no_log", run_.options.settings.no_log); });
  result_ = failure(error.message());
  error_ = std::move(error);
  is_settled_ = true;
}

void Item::prepare() {
  resume();
  if (auto fault = fault_of([&] { prepare_or_throw(); })) fail(std::move(*fault));
}

void Item::prepare_or_throw() {
  // A task that is skipped may have keywords that cannot be evaluated.
  const std::optional<Error> fault = fault_of([&] {
    is_hidden_ = keywords_.flag("no_log", run_.options.settings.no_log);
    find_delegate();
  });
  if (const auto condition = first_false(templar_, task_.when)) {
    result_ = {{"changed", false},
               {"skipped", true},
               {"skip_reason", "Conditional result was False"},
               {"false_condition", condition->is_string() ? condition->as_string() : *condition}};
    is_settled_ = true;
    return;
  }
  if (fault) throw Error(*fault);

  const bool has_until = !keywords_.conditions("until").empty();
  const int retries = keywords_.integer("retries").value_or(has_until ? default_retries : 0);
  if (has_until && retries <= 0)
    run_.options.warn(fmt::format("'until' is never tested when 'retries' is 0 ({}:{})",
                                  task_.origin.place().file, task_.origin.line));
  attempts_allowed_ = only_looks(run_.options) ? 1 : std::max(retries, 0) + 1;
  delegates_facts_ = !delegate_.empty() && keywords_.flag("delegate_facts", false);
  notified_ = keywords_.handlers_to_notify();
  begin_step();
  ask_action();
}

void Item::find_delegate() {
  delegate_ = keywords_.delegate();
  if (delegate_.empty()) return;
  of_delegate_ = assignment_.variables_of(delegate_);
  static const Carried nothing;
  delegate_variables_.emplace(*of_delegate_, loop_variables_, nothing);
  variables_.delegate_to(delegate_, of_delegate_);
}

void Item::begin_step() {
  const settings::Settings& settings = run_.options.settings;
  bridge::Bridge& bridge = run_.options.bridge;
  Invocation invocation = name_invocation(task_, templar_);
  action_ = &actions::choose_action(bridge, task_, invocation.action, invocation.written_action);
  evaluate_arguments(invocation, task_, templar_, [&](const std::string& key) {
    if (!actions::runs_in_python(*action_)) return false;
    const bridge::Names collections = actions::collections_of(task_);
    const std::string& module =
        bridge.find(bridge::Kind::module, invocation.written_action, collections).name;
    return bridge.defaults_apply(key, module, collections);
  });

  step_.emplace(actions::Step{
      .run = run_,
      .task = task_,
      .host = assignment_.host,
      .templar = templar_,
      .target = delegate_.empty() ? assignment_.host : delegate_,
      .target_variables = delegate_variables_ ? *delegate_variables_ : defined_,
      .action = std::move(invocation.action),
      .written_action = std::move(invocation.written_action),
      .arguments = std::move(invocation.arguments),
      .environment = action_->reaches_host ? keywords_.environment() : Dict(),
      .check_mode =
          only_looks(run_.options) || keywords_.flag("check_mode", run_.options.check_mode),
      .diff_mode = keywords_.flag("diff", settings.diff),
      .is_hidden = is_hidden_,
      .timeout_seconds = std::max(keywords_.integer("timeout").value_or(settings.task_timeout), 0),
      .async_seconds = std::max(keywords_.integer("async").value_or(0), 0)});
  step_->onlookers = onlookers_of(run_.options, assignment_, step_->action, delegate_, is_hidden_);

  if (step_->async_seconds > 0 && !action_->can_be_a_job)
    throw Error(ErrorKind::invalid, "'{}' cannot run with 'async'", step_->action);
  if (action_->reaches_host) step_->destination();
}

void Item::ask_action() {
  resume();
  error_ = fault_of([&] {
    const bool is_for_windows = action_->reaches_host && !actions::runs_in_python(*action_) &&
                                step_->destination().route.winrm;
    work_ = is_for_windows ? windows::prepare(*step_) : action_->prepare(*step_);
    if (const auto option = python_option_in(work_))
      work_ = actions::leave_to_python(
          *step_, fmt::format("drover's own module lacks the option '{}'", *option));
  });
  if (!error_) return;
  Dict result = failure(error_->message());
  if (step_->action == "include_vars")
    result.set("message", error_->message());  // Its own name for it.
  work_ = std::move(result);
}

const modules::Call* Item::batchable_call() const {
  const auto* call = std::get_if<modules::Call>(&work_);
  if (is_settled_ || !call || attempts_allowed_ > 1 || step_->async_seconds > 0) return nullptr;
  if (step_->onlookers.live) return nullptr;  // Its result is to follow its own lines.
  // Later items would see its facts, or might be of an action that acts as it is prepared.
  const modules::Module* module = modules::find_module(call->module);
  if (!module || module->returns_facts || !task_.action_template.is_none()) return nullptr;
  for (const char* name : {"changed_when", "failed_when"})
    if (std::ranges::any_of(keywords_.conditions(name), may_look_outside)) return nullptr;
  return may_look_outside(task_.loop_control.get("label")) ? nullptr : call;
}

}  // namespace drover::play::tasks
