#pragma once

#include "base/files.hpp"
#include "play/events/events.hpp"
#include "wire/entities.hpp"

namespace drover::role {

/// Something that a task changed, or in check mode would.
struct Alteration {
  std::string id;       ///< The same in every run.
  std::string subject;  ///< A path, or else the task's name.
};

struct Mishap {
  std::string place;
  std::string reason;   ///< One line.
  std::string details;  ///< What a command printed, or the whole error.
};

/// What a run did, gathered from its events. The engine has masked those.
class Transcript {
 public:
  /// Paths are shown from `root`.
  explicit Transcript(const fs::path& root) : root_(root.string() + "/") {}

  void take(const play::Event& event);

  /// For an error that ended the whole run.
  void fail(const Error& error);

  std::vector<wire::TaskRun> tasks;
  std::vector<Alteration> alterations;
  std::vector<std::string> warnings;
  std::optional<Mishap> mishap;
  data::Dict stats;  ///< From `set_stats`.

 private:
  void take_ending(const play::TaskEnded& ended);
  void take_recap(const play::Recap& recap);
  std::string from_root(std::string text) const;

  std::string root_;
  play::WallTime task_start_;
  std::string output_;  ///< Of the present task's items.
  std::map<const play::TaskLabel*, std::pair<std::shared_ptr<const play::TaskLabel>, Mishap>>
      failed_;
};

/// Few and short enough for a hook's record: those that changed nothing go first.
std::vector<wire::TaskRun> fit_for_history(std::vector<wire::TaskRun> tasks);

}  // namespace drover::role
