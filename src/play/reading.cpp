#include "play/reading.hpp"

namespace drover::play {
namespace {

jinja::Engine::Options engine_options_for(const RunOptions& options, jinja::Plugins& plugins) {
  return {.loader = options.loader,
          .warn = options.warn,
          .base_folder = fs::current_path(),
          .hosts_matching =
              [&options](const std::string& pattern) {
                return options.inventory.hosts_matching(pattern, false);
              },
          .setting_named =
              [&options](const std::string& name) {
                return settings::setting_named(options.settings, name);
              },
          .plugins = &plugins};
}

}  // namespace

Reading::Reading(const RunOptions& given)
    : options(given),
      plugins(given.bridge),
      engine(engine_options_for(given, plugins)),
      variables(given, engine),
      library(given.settings, engine,
              [this](const fs::path& folder) { return variables.overrides(folder); }) {}

SharedVariables Reading::variables_before(const playbook::Play& play, const data::List& answers) {
  playbook::Sources sources{.play = &play, .scope = play.scope.get(), .play_files = answers};
  data::List files;
  variables.set_playbook_folder(play.folder);
  variables.with_sources(sources, nullptr, {}, [&](const playbook::Sources& all) {
    files = library.read_vars_files(all, false, false);
  });
  sources.play_files = files;
  return variables.complete(sources, nullptr);
}

Plan Reading::plan_for(const playbook::Play& play, const data::List& answers) {
  const SharedVariables known = variables_before(play, answers);
  try {
    return make_plan(play, jinja::Templar(engine, *known), options.settings, options.inventory);
  } catch (const Error& error) {
    throw playbook::placed(error, play.source);
  }
}

void Reading::use_variables_beside(const fs::path& folder) {
  if (folder == inventory_folder) return;
  inventory_folder = folder;
  options.inventory.set_playbook_folder(folder);
}

RunOptions with_masked_warnings(RunOptions options) {
  options.warn = [warn = options.warn, &loader = options.loader](const std::string& message) {
    warn(loader.secrets().hide_in_text(message));
  };
  return options;
}

data::Dict default_answers(const playbook::Play& play) {
  data::Dict answers;
  for (const data::Value& prompt : play.prompts) {
    const data::Value fallback = prompt.as_dict().get("default");
    answers.set(prompt.as_dict().get("name"), fallback.is_none() ? "" : fallback);
  }
  return answers;
}

}  // namespace drover::play
