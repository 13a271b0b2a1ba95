#pragma once

#include "play/bridge/template_plugins.hpp"
#include "play/strategy/plan.hpp"
#include "play/variables/run_variables.hpp"
#include "playbook/library.hpp"

namespace drover::play {

/// All that it takes to load plays and to plan them, which reaches no host.
struct Reading {
  explicit Reading(const RunOptions& given);

  SharedVariables variables_before(const playbook::Play& play, const data::List& answers);
  Plan plan_for(const playbook::Play& play, const data::List& answers);
  void use_variables_beside(const fs::path& folder);

  const RunOptions& options;
  bridge::TemplatePlugins plugins;
  jinja::Engine engine;
  RunVariables variables;
  playbook::Library library;
  fs::path inventory_folder;
};

RunOptions with_masked_warnings(RunOptions options);

/// For where nobody is asked: each of the play's prompts gives its default.
data::Dict default_answers(const playbook::Play& play);

}  // namespace drover::play
