#pragma once

#include <chrono>
#include <map>
#include <variant>

#include "async/broadcaster.hpp"
#include "data/value.hpp"

namespace drover::play {

// What a run tells its outputs. Whatever `no_log` or a vault hides is gone before it is sent.

/// When an event was sent. An output may get to it much later.
using WallTime = std::chrono::system_clock::time_point;

/// "FILE:LINE", or nothing for what was not written in a file.
std::string path_of(const data::Origin& origin);

struct TaskLabel {
  std::string name;  ///< Evaluated, and after its role's: "web : Copy the page".
  std::string action;
  data::Origin origin;
  bool is_handler = false;
  bool check_mode = false;
  std::string written_action;
  std::string role;       ///< Empty outside one.
  std::string arguments;  ///< As written, as in "a=1, b=2". Only for a junit report.

  /// The same for all hosts and batches that run the task, though each may have its own label.
  std::string identity() const;
};

struct PlayStarted {
  std::string name;
  std::size_t hosts = 0;  ///< 0 if its pattern matched none.
  bool check_mode = false;
  bool is_lockstep = true;
  data::Origin origin;
  WallTime time;
};

/// Some host is about to run the task. Under `free` it comes for each host.
struct TaskStarted {
  std::shared_ptr<const TaskLabel> task;
  WallTime time;
};

enum class Ending { ok, changed, skipped, failed, unreachable };

/// The end of a task on a host, or of one item of its loop.
struct TaskEnded {
  std::shared_ptr<const TaskLabel> task;
  std::string host;
  std::string delegate;  ///< Empty unless it ran elsewhere.
  Ending ending = Ending::ok;
  data::Dict result;
  std::optional<data::Value> item_label;  ///< Set for an item.
  bool is_loop = false;                   ///< Its items have been reported.
  bool is_ignored = false;                ///< By `ignore_errors` or `ignore_unreachable`.
  bool shows_result = false;              ///< Whatever the verbosity, as `debug` does.
  bool shows_diff = false;
  std::optional<Error> error;  ///< With its place and frames, if drover itself raised it.
  std::string address;         ///< Where it ran, if that is known by more than its name.
  WallTime time;
};

enum class Stream { output, errors };

/// Under `--live`: lines from a command that may still be running.
struct Printed {
  std::shared_ptr<const TaskLabel> task;
  std::string host;
  std::string delegate;
  Stream stream = Stream::output;
  std::vector<std::string> lines;
};

struct Retrying {
  std::shared_ptr<const TaskLabel> task;
  std::string host;
  int retries_left = 0;
  data::Dict result;
};

struct Included {
  std::string what;  ///< A file, or a role's name.
  std::vector<std::string> hosts;
  std::optional<data::Value> item_label;
  std::shared_ptr<const TaskLabel> task;
  WallTime time;
};

struct HandlerNotified {
  std::string handler;
  std::string host;
};

struct NoHostsLeft {};

struct Notice {
  enum class Kind { plain, warning, deprecation };
  Kind kind = Kind::warning;
  std::string text;
  int verbosity = 0;  ///< The least at which it is shown.
};

struct Tally {
  int ok = 0;
  int changed = 0;
  int unreachable = 0;
  int failed = 0;
  int skipped = 0;
  int rescued = 0;
  int ignored = 0;
};

/// A task that counts in its host's `failed` or `unreachable`. Its `TaskEnded` has told why.
struct Failure {
  std::shared_ptr<const TaskLabel> task;
  std::string host;
};

/// Ends each playbook, and covers the run so far.
struct Recap {
  std::map<std::string, Tally> hosts;
  data::Dict custom;  ///< From `set_stats`.
  std::vector<Failure> failures;
  std::string playbook;  ///< Its file, if it has one.
  WallTime time;
};

using Event = std::variant<PlayStarted, TaskStarted, TaskEnded, Retrying, Included, HandlerNotified,
                           NoHostsLeft, Notice, Recap, Printed>;

/// The run waits for a slow output, so none of it is lost.
using Events = async::Broadcaster<std::shared_ptr<const Event>>;

}  // namespace drover::play
