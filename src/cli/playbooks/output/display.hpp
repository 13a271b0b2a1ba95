#pragma once

#include "base/files.hpp"
#include "play/events/events.hpp"
#include "settings/settings.hpp"

namespace drover::play {
struct Profile;
}

namespace drover::cli {

struct DisplayOptions {
  enum class Style {
    tasks,          ///< ansible-playbook's task lines and recap.
    minimal,        ///< ansible's: each host's whole result.
    one_line,       ///< The same, on one line.
    json_lines,     ///< Each event as a JSON object.
    json_document,  ///< The `json` callback's: the whole run as one object.
  };
  Style style = Style::tasks;
  int verbosity = 0;
  bool has_colour = false;
  bool shows_progress = false;  ///< On a line of its own, which needs a terminal.
  std::size_t width = 80;
  bool results_as_yaml = false;
  bool shows_skipped = true;
  bool shows_ok = true;
  bool shows_custom_stats = false;
  bool shows_deprecations = true;
  bool failures_to_stderr = false;
  bool marks_check_mode = false;
  bool groups_failures = false;
  int diff_context = 3;
  int json_indent = 4;
  fs::path tree;  ///< If given, each host's last result is also written to a file here.
  fs::path log;   ///< If given, all that is shown is also added to this file.

  /// Names the callbacks that run beside the style, and has their settings. Null for none.
  const settings::Settings* callbacks = nullptr;

  bool is_json() const { return style == Style::json_lines || style == Style::json_document; }
};

/// Shows a run's events on the standard output and error.
class Display {
 public:
  explicit Display(DisplayOptions options);
  ~Display();

  /// Returns when the broadcaster has shut down and all its events are shown.
  Task<void> follow(play::Events::Reader events);

  /// Shows what has been sent so far, and clears the progress line: for before a prompt or an
  /// error, and for after `follow` was cancelled.
  void catch_up();

  /// For after `follow`.
  void show_profile(const play::Profile& profile);

  /// Each text is shown once. It may be called before, during and after `follow`.
  void warn(const std::string& message);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover::cli
