#pragma once

#include "jinja/templar.hpp"
#include "play/options.hpp"

namespace drover::play {

/// Asks a play's `vars_prompt` questions, but for those that an extra variable answers.
Task<data::Dict> answer_prompts(const RunOptions& options, const jinja::Templar& templar,
                                const data::List& prompts);

}  // namespace drover::play
