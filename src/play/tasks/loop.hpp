#pragma once

#include "play/tasks/item.hpp"

namespace drover::play::tasks {

/// A task's loop, evaluated for one host.
struct LoopPlan {
  data::Value items;  ///< A list.
  std::string variable = "item";
  std::string index_variable;
  bool is_extended = false;
  bool lists_all_items = true;
  Duration pause{};

  /// `item`, `ansible_loop` and the like.
  data::Dict variables_at(std::size_t index) const;
};

LoopPlan plan_loop(const playbook::TaskSpec& task, const jinja::Templar& templar,
                   const data::Warn& warn);

/// Runs the items in order, and fills in the outcome's result and effects.
///
/// Items that are one call each share a round trip. An item is prepared ahead of the results of
/// those before it until it turns out to need them: it reads the task's `register`, runs a lookup,
/// or takes a file that they write. Those are then sent first, and it is prepared anew.
Task<void> run_loop(RunContext& run, const Assignment& assignment, const LoopPlan& plan,
                    TaskOutcome& outcome);

}  // namespace drover::play::tasks
