#include "play/tasks/loop.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "play/assignment/results.hpp"
#include "play/connection/helper_program.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::List;
using data::Value;
using modules::OptionType;

namespace {

Value evaluate_items(const playbook::TaskSpec& task, const jinja::Templar& templar) {
  if (!task.loop_lookup.empty()) return templar.query(task.loop_lookup, *task.loop, task.action);
  Value items = templar.evaluate(*task.loop);
  if (items.is_list()) return items;
  if (items.is_string() && items.as_string().starts_with('[')) {
    if (auto spelled = data::parse_literal(items.as_string()); spelled && spelled->is_list()) {
      templar.engine().options().warn(
          "'loop' was given text that looks like a list, which newer versions of Ansible refuse; "
          "add `| from_yaml`");
      return *spelled;
    }
  }
  Error error =
      Error(ErrorKind::invalid, "'loop' needs a list, not {}", items.type_name())
          .with_hint("{}", items.is_dict() ? "pass a dict through 'dict2items'"
                                           : "write a list, or a template that gives one; "
                                             "'query' always does, where 'lookup' may not");
  throw playbook::placed(std::move(error), *task.loop);
}

/// The host may be the control node itself, under any connection.
bool may_write(const modules::Call& call, const fs::path& file, const fs::path& base_folder) {
  fs::path written = base_folder / data::to_str(call.arguments.get("dest"));
  if (written.filename() != file.filename()) {
    if (call.arguments.get("_original_basename") != file.filename().string()) return false;
    written /= file.filename();
  }
  std::error_code missing;
  return fs::equivalent(written, file, missing);
}

/// While this lives, whatever needs the results of waiting items throws `NeedsEarlierItems`.
class LookingAhead {
 public:
  LookingAhead(jinja::Engine& engine, const actions::Batch& batch, Carried& carried,
               std::string registered)
      : engine_(engine), carried_(carried) {
    engine_.options().before_looking_outside = [&](const fs::path& file) {
      const auto writes = [&](const modules::Call& call) {
        return may_write(call, file, engine.options().base_folder);
      };
      if (file.empty() || std::ranges::any_of(batch.calls(), writes)) throw NeedsEarlierItems{};
    };
    carried_.awaited = std::move(registered);
  }
  LookingAhead(const LookingAhead&) = delete;
  LookingAhead& operator=(const LookingAhead&) = delete;
  ~LookingAhead() {
    engine_.options().before_looking_outside = nullptr;
    carried_.awaited.clear();
  }

 private:
  jinja::Engine& engine_;
  Carried& carried_;
};

class LoopRun {
 public:
  LoopRun(RunContext& run, const Assignment& assignment, const LoopPlan& plan, TaskOutcome& outcome)
      : run_(run), assignment_(assignment), plan_(plan), outcome_(outcome) {}

  Task<void> run() {
    const bool batches = run_.options.batches_loops && plan_.pause <= 0s &&
                         !assignment_.task->loop_control.contains("break_when");
    for (std::size_t index = 0; index < plan_.items.as_list().size() && !is_broken_; ++index) {
      if (!waiting_.empty() && joins_waiting(index)) continue;
      co_await send_waiting();
      if (index > 0 && plan_.pause > 0s)
        co_await spend(assignment_.timer, Cost::pauses, run_.options.clock.sleep(plan_.pause));

      std::unique_ptr<Item> item = item_at(index);
      item->prepare();
      if (batches && item->batchable_call()) {
        add_waiting(std::move(item));
        continue;
      }
      co_await item->perform();
      co_await close(*item);
    }
    co_await send_waiting();
    co_await report_whole();
  }

 private:
  std::unique_ptr<Item> item_at(std::size_t index) {
    return std::make_unique<Item>(run_, assignment_, carried_, plan_.variables_at(index));
  }

  void add_waiting(std::unique_ptr<Item> item) {
    if (const modules::Call* call = item->batchable_call()) batch_.add(*call);
    waiting_.push_back(std::move(item));
  }

  bool joins_waiting(std::size_t index) {
    if (batch_.is_full()) return false;
    std::unique_ptr<Item> item = item_at(index);
    try {
      const LookingAhead ahead(run_.engine, batch_, carried_, register_name(*assignment_.task));
      item->prepare();
    } catch (const NeedsEarlierItems&) {
      return false;
    }
    const bool is_skipped = item->is_settled() && ending_of(item->result()) == Ending::skipped;
    const bool joins = is_skipped || (item->batchable_call() &&
                                      item->destination() == waiting_.front()->destination());
    if (joins) add_waiting(std::move(item));
    return joins;
  }

  Task<void> send_waiting() {
    if (waiting_.empty()) co_return;
    auto answers = co_await async::attempt(send_batch());
    std::size_t next = 0;
    for (const std::unique_ptr<Item>& item : std::exchange(waiting_, {})) {
      if (item->is_settled()) {
        // It was skipped, and has no call.
      } else if (!answers.ok() && !lacks_helper(answers)) {
        item->take_answer(answers.error());
      } else if (answers.ok() && next < answers.value().size() &&
                 !answers.value()[next].contains(modules::needs_python_field)) {
        item->take_answer(std::move(answers.value()[next++]));
      } else {
        // The host has no helper, or stopped at a call that it leaves to Python.
        co_await item->perform();
      }
      co_await close(*item);
    }
  }

  Task<std::vector<Dict>> send_batch() {
    const Destination& destination = waiting_.front()->destination();
    actions::Batch batch = std::exchange(batch_, {});
    co_return co_await batch.send(watched(
        run_.connections.to(destination.route, destination.become), {.timer = assignment_.timer}));
  }

  Task<void> close(Item& item) {
    is_broken_ = item.close_in_loop();
    const Ending ending = ending_of(item.result());
    if (ending == Ending::failed || ending == Ending::unreachable)
      are_all_ignored_ = are_all_ignored_ && item.is_ignored();
    is_hidden_ = is_hidden_ || item.hides_result();
    results_.emplace_back(item.result());
    co_await item.report(outcome_);
  }

  Task<void> report_whole() {
    outcome_.result = sum_of_items(std::move(results_));
    const Ending ending = ending_of(outcome_.result);
    const bool went_wrong = ending == Ending::failed || ending == Ending::unreachable;
    outcome_.is_ignored = went_wrong && are_all_ignored_;
    if (!went_wrong && !outcome_.includes.empty()) co_return;
    co_await run_.options.send(
        TaskEnded{.task = assignment_.label,
                  .host = assignment_.host,
                  .ending = ending,
                  .result = is_hidden_ ? censored(outcome_.result) : outcome_.result,
                  .is_loop = true,
                  .is_ignored = outcome_.is_ignored});
  }

  RunContext& run_;
  const Assignment& assignment_;
  const LoopPlan& plan_;
  TaskOutcome& outcome_;

  Carried carried_;
  std::vector<std::unique_ptr<Item>> waiting_;  ///< The first has a call; others may be skipped.
  actions::Batch batch_;
  List results_;
  bool is_broken_ = false;
  bool is_hidden_ = false;
  bool are_all_ignored_ = true;
};

}  // namespace

Dict LoopPlan::variables_at(std::size_t index) const {
  const List& all = items.as_list();
  Dict variables{{variable, all[index]}, {"ansible_loop_var", variable}};
  if (!index_variable.empty()) {
    variables.set(index_variable, index);
    variables.set("ansible_index_var", index_variable);
  }
  if (!is_extended) return variables;

  const std::size_t left = all.size() - index;
  Dict loop{{"index", index + 1},   {"index0", index},  {"first", index == 0},  {"last", left == 1},
            {"length", all.size()}, {"revindex", left}, {"revindex0", left - 1}};
  if (lists_all_items) loop.set("allitems", items);
  if (left > 1) loop.set("nextitem", all[index + 1]);
  if (index > 0) loop.set("previtem", all[index - 1]);
  variables.set("ansible_loop", std::move(loop));
  return variables;
}

LoopPlan plan_loop(const playbook::TaskSpec& task, const jinja::Templar& templar,
                   const data::Warn& warn) {
  LoopPlan plan{.items = evaluate_items(task, templar)};
  const Keywords keywords(task, templar);
  if (const Value name = keywords.loop_control("loop_var", OptionType::string); !name.is_none())
    plan.variable = name.as_string();
  if (const Value name = keywords.loop_control("index_var", OptionType::string); !name.is_none())
    plan.index_variable = name.as_string();
  plan.is_extended = keywords.loop_control("extended", OptionType::flag) == true;
  plan.lists_all_items = keywords.loop_control("extended_allitems", OptionType::flag) != false;
  if (const Value pause = keywords.loop_control("pause", OptionType::real); !pause.is_none())
    plan.pause = actions::duration_of(pause.as_real());

  if (templar.variables().find(plan.variable))
    warn(
        fmt::format("the loop variable '{}' is already in use ({}:{}); choose another with "
                    "'loop_var' under 'loop_control'",
                    plan.variable, task.origin.place().file, task.origin.line));
  return plan;
}

Task<void> run_loop(RunContext& run, const Assignment& assignment, const LoopPlan& plan,
                    TaskOutcome& outcome) {
  LoopRun loop(run, assignment, plan, outcome);
  co_await loop.run();
}

}  // namespace drover::play::tasks
