#pragma once

#include "play/assignment/keywords.hpp"

namespace drover::play::tasks {

struct Invocation {
  std::string action;
  data::Dict arguments;
};

/// The task's action, and its evaluated arguments over those of `module_defaults`.
Invocation evaluate_invocation(const playbook::TaskSpec& task, const jinja::Templar& templar);

}  // namespace drover::play::tasks
