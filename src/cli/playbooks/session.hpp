#pragma once

#include "async/semaphore.hpp"
#include "cli/command.hpp"
#include "cli/playbooks/model_sources.hpp"
#include "cli/playbooks/output/display.hpp"
#include "play/bridge/inventory_plugins.hpp"
#include "play/events/profile.hpp"
#include "play/run.hpp"

namespace drover::cli {

/// What `play`, `adhoc` and `inventory` make of their command lines.
class PlaybookSession {
 public:
  /// Gathers the vault passwords, and reads the inventory. No host is reached.
  PlaybookSession(Invocation& call, settings::Settings settings, DisplayOptions::Style style);

  const settings::Settings& settings() const { return settings_; }
  inventory::Inventory& inventory() { return inventory_; }
  const data::Dict& extra() const { return extra_; }
  const data::Warn& warn() const { return warn_; }

  /// The hosts within the limit. Throws if the limit leaves none of those that match.
  std::vector<std::string> targets(const std::string& pattern);

  play::RunOptions run_options();

  /// Shows the run's events while it lasts, stops it on Ctrl-C, and sets the exit status. Gives
  /// the hosts for a retry file, if the settings want one.
  Task<std::vector<std::string>> follow(Task<int> run);

 private:
  inventory::Plugins* with_plugins_beside_playbooks();
  Task<std::optional<std::string>> ask(play::Question question);
  Task<void> pause(Duration length);

  Invocation& call_;
  std::unique_ptr<play::Profiler> profiler_;  ///< Under `--profile`.
  settings::Settings settings_;
  Display display_;
  data::Warn warn_;
  data::Loader loader_;
  data::Dict extra_;
  play::bridge::Bridge bridge_;
  play::bridge::InventoryPlugins inventory_plugins_;
  ModelSources models_;
  inventory::Inventory inventory_;
  play::Events events_;
  async::Semaphore keyboard_{1};  ///< Under the free strategy, several hosts may want it.
};

/// The style that `stdout_callback` asks for.
DisplayOptions::Style style_of_callback(const settings::Settings& settings);

/// For an error that a playbook's loading or running threw.
int exit_status_of(const Error& error);

}  // namespace drover::cli
