// From an item's answer to its result, its effects and its event.

#include <algorithm>

#include "data/python.hpp"
#include "modules/serve/answers.hpp"
#include "play/actions/python.hpp"
#include "play/assignment/results.hpp"
#include "play/tasks/faults.hpp"
#include "play/tasks/item.hpp"
#include "play/tasks/shown_arguments.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::List;
using data::Value;
using modules::OptionType;

namespace {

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

}  // namespace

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
    const List conditions = playbook::as_items(task_.loop_control.get("break_when"));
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
  const bool hides = hides_result();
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
    for (const Value& warning : playbook::as_items(result_.get("warnings")))
      run_.options.warn(data::to_str(warning));
  const Ending ending = ending_of(result_);
  const bool succeeded = ending == Ending::ok || ending == Ending::changed;
  if (succeeded) add_effects(outcome);
  if (!succeeded || !step_->effects.include) co_await run_.options.send(ending_event());
}

}  // namespace drover::play::tasks
