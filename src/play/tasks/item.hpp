#pragma once

#include "play/actions/action.hpp"
#include "play/tasks/variables.hpp"

namespace drover::play::tasks {

/// One run of a task: for one item of its loop, or the only one. It goes through `prepare`, then
/// `perform` or `take_answer`, then `report`. A fault becomes its result.
class Item {
 public:
  Item(RunContext& run, const Assignment& assignment, Carried& carried,
       data::Dict loop_variables = {});
  Item(const Item&) = delete;
  Item& operator=(const Item&) = delete;

  /// Evaluates `when`, the keywords and the arguments, and asks the action for its work.
  void prepare();

  /// Its one call, if that may share a round trip with those of the items after it.
  const modules::Call* batchable_call() const;
  const Destination& destination() { return step_->destination(); }

  /// Does the work, again and again if `until` says so.
  Task<void> perform();

  /// In place of `perform`, for a call that went with others.
  void take_answer(Outcome<data::Dict> answer);

  /// Ends an item of a loop: labels it, and says whether `break_when` ends the loop.
  bool close_in_loop();

  /// Ends it without running anything.
  void fail(Error error);

  /// Sends its `TaskEnded`, and adds what it changes to the task's outcome.
  Task<void> report(TaskOutcome& outcome);

  const data::Dict& result() const { return result_; }
  bool is_settled() const { return is_settled_; }
  /// From every output: by `no_log`, or because it holds secrets.
  bool hides_result() const { return is_hidden_ || (step_ && step_->effects.holds_secrets); }
  bool is_ignored() const;

 private:
  void resume() const;
  void prepare_or_throw();
  void find_delegate();
  void begin_step();
  void ask_action();
  Task<data::Dict> do_work();
  Task<data::Dict> do_prepared_work();
  Task<void> attempt_once(std::optional<int> attempt);
  Task<void> perform_or_throw();
  void accept(Outcome<data::Dict> answer, std::optional<int> attempt);
  void carry_changes();
  void carry_result();
  void apply_conditions();
  void add_effects(TaskOutcome& outcome);
  TaskEnded ending_event() const;

  RunContext& run_;
  const Assignment& assignment_;
  const playbook::TaskSpec& task_;
  Carried& carried_;
  data::Dict loop_variables_;
  ItemVariables defined_;
  WithConnectionVariables variables_;
  jinja::Templar templar_;
  Keywords keywords_;

  std::string delegate_;
  std::shared_ptr<const jinja::Variables> of_delegate_;
  std::optional<ItemVariables> delegate_variables_;

  const actions::Action* action_ = nullptr;
  std::optional<actions::Step> step_;
  actions::Work work_;
  int attempts_allowed_ = 1;
  bool delegates_facts_ = false;
  std::vector<std::string> notified_;

  data::Dict result_;
  std::optional<Error> error_;
  std::optional<data::Value> label_;
  bool is_settled_ = false;  ///< Its result is final: no condition or retry applies.
  bool is_hidden_ = true;    ///< Until `no_log` is known to be off.
};

/// The name of the task's `register`, or nothing.
std::string register_name(const playbook::TaskSpec& task);

}  // namespace drover::play::tasks
