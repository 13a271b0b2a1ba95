#pragma once

#include "play/assignment/keywords.hpp"

namespace drover::play::tasks {

struct Invocation {
  std::string action;
  std::string written_action;
  data::Dict arguments;
};

/// The task's action. It has arguments only if a template gave them along with the name.
Invocation name_invocation(const playbook::TaskSpec& task, const jinja::Templar& templar);

/// Adds the task's evaluated arguments, over those of `module_defaults`.
void evaluate_arguments(Invocation& invocation, const playbook::TaskSpec& task,
                        const jinja::Templar& templar, const Keywords::Means& means_it_too);

}  // namespace drover::play::tasks
