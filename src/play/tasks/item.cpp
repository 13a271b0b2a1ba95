#include "play/tasks/item.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/catalog.hpp"
#include "modules/serve/answers.hpp"
#include "play/actions/no_helper.hpp"
#include "play/actions/python.hpp"
#include "play/actions/windows/catalog.hpp"
#include "play/assignment/results.hpp"
#include "play/bridge/bridge.hpp"
#include "play/connection/helper_program.hpp"
#include "play/looking.hpp"
#include "play/tasks/arguments.hpp"
#include "play/tasks/jobs.hpp"
#include "play/tasks/shown_arguments.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::List;
using data::Value;
using modules::OptionType;

namespace {

constexpr int default_retries = 3;
constexpr double default_delay_seconds = 5;

/// Runs `step`, and gives what it throws as a value.
template <typename Step>
std::optional<Error> fault_of(Step step) {
  try {
    step();
    return std::nullopt;
  } catch (const std::exception&) {
    return to_error(std::current_exception());
  }
}

/// Facts as `ansible_facts` has them: without their "ansible_".
Dict with_bare_names(const Dict& facts) {
  Dict bare;
  for (const auto& [key, value] : facts) {
    const std::string name = data::to_str(key);
    bare.set(name.starts_with("ansible_") && name != "ansible_local" ? name.substr(8) : name,
             value);
  }
  return bare;
}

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

Task<Dict> Item::do_work() {
  Outcome<Dict> native = co_await async::attempt(do_prepared_work());
  const bool has_helper = !lacks_helper(native);
  Dict result = has_helper ? std::move(native.value())
                           : co_await actions::answer_without_helper(*step_, native.error());
  const Value left = result.get(modules::needs_python_field);
  if (left.is_none()) co_return result;
  const std::string reason = left.as_dict().get("reason").as_string();
  if (has_helper && step_->action == "async_status") {
    throw Error(ErrorKind::not_supported, "the job did nothing: it needs Python, since {}", reason)
        .with_hint("give its task a 'poll' above 0, or name the host's own module");
  }
  // `package` and `service` stand for another module, which may have defaults of its own.
  // For any other, the host must not get to choose whose defaults it is sent.
  if (const std::string module = left.as_dict().get("module").as_string();
      module != step_->action && (step_->action == "package" || step_->action == "service")) {
    const std::string name = split(module, '.').back();
    Dict arguments = keywords_.defaults_for(
        name, [&](const std::string& key) { return key.ends_with("." + name); });
    arguments.update(step_->arguments);
    step_->arguments = std::move(arguments);
  }
  work_ = actions::leave_to_python(*step_, reason);
  co_return co_await do_prepared_work();
}

Task<Dict> Item::do_prepared_work() {
  auto* call = std::get_if<modules::Call>(&work_);
  if (step_->async_seconds > 0) {
    const std::chrono::seconds poll(
        keywords_.integer("poll").value_or(run_.options.settings.poll_interval));
    actions::Exchange start =
        call ? [this, job = std::move(*call)] { return start_job(*step_, job); }
             : std::get<actions::Exchange>(std::move(work_));
    work_ = actions::Exchange(
        [this, start = std::move(start), poll] { return run_job(*step_, start(), poll); });
  } else if (call) {
    co_return co_await step_->run_call(std::move(*call));
  }
  const actions::Exchange& exchange = std::get<actions::Exchange>(work_);
  const int limit = step_->timeout_seconds;
  if (limit == 0) co_return co_await exchange();

  auto result = co_await async::within(run_.options.clock, std::chrono::seconds(limit), exchange());
  if (result) co_return std::move(*result);
  Dict late = failure(fmt::format("Task failed: Timed out after {} second(s).", limit));
  late.set("timedout", Dict{{"period", limit}});
  co_return late;
}

Task<void> Item::attempt_once(std::optional<int> attempt) {
  if (auto* done = std::get_if<Dict>(&work_))
    accept(std::move(*done), attempt);
  else
    accept(co_await async::attempt(do_work()), attempt);
}

Task<void> Item::perform() {
  if (is_settled_) co_return;
  const auto ended = co_await async::attempt(perform_or_throw());
  if (ended.failed_with(ErrorKind::interrupted)) throw Error(ended.error());
  if (!ended.ok()) fail(ended.error());
}

Task<void> Item::perform_or_throw() {
  if (attempts_allowed_ == 1) co_return co_await attempt_once(std::nullopt);

  const List until = keywords_.conditions("until");
  const Value delay = keywords_.value("delay", OptionType::real);
  const double seconds = delay.is_none() ? default_delay_seconds : delay.as_real();
  for (int attempt = 1;; ++attempt) {
    co_await attempt_once(attempt);
    if (is_settled_) co_return;
    if (until.empty() ? !says(result_, "failed") : !first_false(templar_, until)) co_return;
    if (attempt == attempts_allowed_) break;

    result_.set("retries", attempts_allowed_);
    co_await run_.options.send(Retrying{.task = assignment_.label,
                                        .host = assignment_.host,
                                        .retries_left = attempts_allowed_ - attempt,
                                        .result = is_hidden_ ? censored(result_) : result_});
    co_await spend(assignment_.timer, Cost::pauses,
                   run_.options.clock.sleep(actions::duration_of(seconds < 0 ? 1 : seconds)));
    step_->effects = {};
    ask_action();
  }
  // Playbooks rely on Ansible's count here, which leaves the first run out.
  result_.set("attempts", attempts_allowed_ - 1);
  result_.set("failed", true);
  if (!result_.contains("msg")) result_.set("msg", "'until' did not hold after the last retry");
}

void Item::take_answer(Outcome<Dict> answer) {
  accept(std::move(answer), std::nullopt);
}

void Item::accept(Outcome<Dict> answer, std::optional<int> attempt) {
  resume();
  if (answer.failed_with(ErrorKind::interrupted)) throw Error(answer.error());
  if (answer.failed_with(ErrorKind::disconnected)) {
    std::string message = answer.error().message();
    if (!answer.error().hint().empty()) message += fmt::format(" ({})", answer.error().hint());
    result_ = {{"unreachable", true}, {"msg", std::move(message)}, {"changed", false}};
    is_settled_ = true;
    return;
  }
  if (answer.failed_with(ErrorKind::denied)) return fail(answer.error());
  if (answer.ok() && action_->reaches_host) {
    if (auto fault = fault_of([&] { modules::check_result(answer.value()); })) answer = *fault;
  }
  if (!answer.ok()) error_ = answer.error();

  result_ = answer.ok() ? std::move(answer.value()) : failure(error_->message());
  complete_result(result_);
  is_settled_ = result_.contains("timedout");
  if (is_settled_) return;
  if (attempt) result_.set("attempts", *attempt);
  if (action_->reaches_host) {
    drop_reserved_facts(result_, run_.options.warn);
    if (const Value* facts = result_.find("ansible_facts")) {
      // One host's word on its Python must not become another's command.
      if (step_->target != assignment_.host && !delegates_facts_)
        facts->as_dict().erase(discovered_python_fact);
      step_->effects.changes.push_back(
          {.level = VariableChange::Level::facts, .variables = facts->as_dict()});
    }
  }
  carry_changes();
  apply_conditions();
}

void Item::carry_changes() {
  if (delegates_facts_) return;
  for (const VariableChange& change : step_->effects.changes) {
    const bool are_facts = change.level == VariableChange::Level::facts;
    if (!are_facts || run_.options.settings.inject_facts_as_vars)
      carried_.variables.update(change.variables);
    if (!are_facts) continue;
    const Value known = defined_.find("ansible_facts").value_or(Value());
    Dict facts = known.is_dict() ? known.as_dict() : Dict();
    facts.update(with_bare_names(change.variables));
    carried_.variables.set("ansible_facts", std::move(facts));
  }
}

void Item::carry_result() {
  if (const std::string name = register_name(task_); !name.empty())
    carried_.variables.set(name, result_);
}

void Item::apply_conditions() {
  const auto apply = [&](const std::string& field) {
    const List conditions = keywords_.conditions(field + "_when");
    if (conditions.empty()) return true;
    carry_result();
    bool holds = false;
    if (auto fault = fault_of([&] { holds = !first_false(templar_, conditions); })) {
      result_.set("failed", true);
      result_.set(field + "_when_result", fault->message());
      error_ = std::move(fault);
      return false;
    }
    result_.set(field, holds);
    if (field == "failed") result_.set("failed_when_result", holds);
    return true;
  };
  if (!says(result_, "skipped") && apply("changed")) apply("failed");
  if (says(result_, "failed") && !result_.contains("msg"))
    result_.set("msg", error_ ? error_->message() : "'failed_when' holds");
  if (attempts_allowed_ > 1) carry_result();
}

bool Item::close_in_loop() {
  resume();
  result_.update(loop_variables_);
  carry_result();
  label_ = loop_variables_.get(loop_variables_.get("ansible_loop_var").as_string());
  bool breaks = false;
  auto fault = fault_of([&] {
    if (task_.loop_control.contains("label"))
      label_ = keywords_.loop_control("label", OptionType::raw);
    const List conditions = as_many(task_.loop_control.get("break_when"));
    breaks = !conditions.empty() && !first_false(templar_, conditions);
  });
  if (fault) {
    result_.set("failed", true);
    result_.set("msg", fault->message());
    result_.erase("failed_when_result");
    error_ = std::move(fault);
  }
  if (is_hidden_) label_ = "(censored due to no_log)";
  return breaks;
}

bool Item::is_ignored() const {
  const Ending ending = ending_of(result_);
  if (ending != Ending::failed && ending != Ending::unreachable) return false;
  if (only_looks(run_.options)) return true;
  bool ignores = false;
  const auto fault = fault_of([&] {
    ignores =
        keywords_.flag(ending == Ending::failed ? "ignore_errors" : "ignore_unreachable", false);
  });
  if (fault && !is_hidden_) run_.options.warn(fault->message());
  return ignores;
}

TaskEnded Item::ending_event() const {
  const bool hides = is_hidden_ || holds_secrets();
  TaskEnded event{.task = assignment_.label,
                  .host = assignment_.host,
                  .delegate = delegate_ == assignment_.host ? "" : delegate_,
                  .ending = ending_of(result_),
                  .result = hides ? censored(result_) : result_,
                  .item_label = label_,
                  .is_ignored = is_ignored(),
                  .shows_result = !hides && step_ && step_->effects.shows_result,
                  .shows_diff = !hides && step_ && step_->diff_mode};
  if (!hides && step_ && action_->reaches_host && event.ending != Ending::skipped &&
      event.ending != Ending::unreachable && run_.options.settings.verbosity >= 3) {
    if (const Value shown = shown_invocation(*step_); !shown.is_none())
      event.result.set("invocation", shown);
  }
  if (step_ && step_->known_destination) event.address = step_->known_destination->route.address;
  if (error_ && event.ending == Ending::failed)
    event.error = task_.explain(is_hidden_ ? censored(*error_) : *error_);
  return event;
}

void Item::add_effects(TaskOutcome& outcome) {
  actions::Effects& effects = step_->effects;
  for (VariableChange& change : effects.changes) {
    if (delegates_facts_) change.delegate = delegate_;
    // A loop that builds up a variable would otherwise keep every stage of it.
    VariableChange* last = outcome.changes.empty() ? nullptr : &outcome.changes.back();
    if (last && !run_.options.settings.merge_hashes && change.level == VariableChange::Level::set &&
        last->level == change.level && last->delegate == change.delegate) {
      last->variables.update(change.variables);
    } else {
      outcome.changes.push_back(std::move(change));
    }
  }
  if (effects.stats) outcome.stats.push_back(std::move(*effects.stats));
  if (effects.include)
    outcome.includes.push_back({.arguments = std::move(*effects.include),
                                .loop_variables = loop_variables_,
                                .item_label = label_});
  for (const std::string& name : notified_)
    if (std::ranges::find(outcome.notified, name) == outcome.notified.end())
      outcome.notified.push_back(name);
}

Task<void> Item::report(TaskOutcome& outcome) {
  if (!is_hidden_)
    for (const Value& warning : as_many(result_.get("warnings")))
      run_.options.warn(data::to_str(warning));
  const Ending ending = ending_of(result_);
  const bool succeeded = ending == Ending::ok || ending == Ending::changed;
  if (succeeded) add_effects(outcome);
  if (!succeeded || !step_->effects.include) co_await run_.options.send(ending_event());
}

}  // namespace drover::play::tasks
