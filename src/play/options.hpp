#pragma once

#include <set>

#include "async/clock.hpp"
#include "inventory/inventory.hpp"
#include "play/connection/reach.hpp"
#include "play/events/events.hpp"

namespace drover::jinja {
class Templar;
}

namespace drover::play {

namespace bridge {
class Bridge;
}
class Profiler;

struct Question {
  std::string prompt;
  bool hides_answer = false;
  bool is_pause = false;  ///< Ctrl-C lets the user go on without an answer.
};

/// How a run differs when it keeps up a unit's own machine.
struct Residence {
  std::string host;  ///< Tasks run for this one, and for "localhost", which is the same machine.

  /// Its variables. They rank as if `set_fact` had set them before the first task.
  data::Dict variables;

  /// What is known of hosts without gathering, by their names.
  std::map<std::string, data::Dict> facts;

  bool leads = true;  ///< If not, it skips what is `run_once`.

  /// No task may leave check mode, no handler runs, and a failure stops nothing.
  bool only_looks = false;

  bool runs_tasks = true;  ///< If not, each play ends at once, so that its variables can be read.

  /// What tasks have notified, until its handlers have run. Those of an earlier run that failed
  /// are run at the end of the play that has them.
  std::set<std::string> notifications;
  std::function<void()> on_notifications_changed = [] {};

  std::function<Task<void>()> before_handler;

  /// Gets the host's variables, as they are when a play has ended without a failure.
  std::function<void(const jinja::Templar&)> after_play;
};

/// All that the command line gives a run.
struct RunOptions {
  const settings::Settings& settings;
  data::Loader& loader;
  inventory::Inventory& inventory;
  bridge::Bridge& bridge;
  async::Clock& clock;
  Events& events;

  /// For warnings from code that cannot wait. Each text is shown once.
  data::Warn warn;

  /// Asks the user, after all earlier events are shown. None if there is nobody to ask.
  std::function<Task<std::optional<std::string>>(Question)> ask_user;

  /// Waits so long, unless the user cuts it short. Empty if nobody can.
  std::function<Task<void>(Duration)> pause;

  data::Dict extra_variables;
  std::optional<std::string> limit;  ///< The inventory has it already; this is for `ansible_limit`.
  bool check_mode = false;
  bool step = false;
  std::optional<std::string> start_at_task;
  bool batches_loops = true;     ///< Off, each item has its own round trip, with the same results.
  bool is_live = false;          ///< Commands' output is sent as it comes.
  Profiler* profiler = nullptr;  ///< Set under `--profile`.
  Residence* residence = nullptr;
  RunReach reach;

  /// The way to `events`: it masks what vaults gave, and notes the time.
  Task<void> send(Event event) const;

  /// The way to `ask_user`, which masks likewise.
  Task<std::optional<std::string>> ask(Question question) const;
};

/// Whether the run may change nothing, whatever its tasks say.
inline bool only_looks(const RunOptions& options) {
  return options.residence != nullptr && options.residence->only_looks;
}

}  // namespace drover::play
