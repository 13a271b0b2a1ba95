#pragma once

#include <map>
#include <variant>

#include "async/broadcaster.hpp"
#include "data/value.hpp"

namespace drover::play {

// What a run tells its outputs. Whatever `no_log` or a vault hides is gone before it is sent.

struct TaskLabel {
  std::string name;  ///< Evaluated, and after its role's: "web : Copy the page".
  std::string action;
  data::Origin origin;
  bool is_handler = false;
  bool check_mode = false;
};

struct PlayStarted {
  std::string name;
  std::size_t hosts = 0;  ///< 0 if its pattern matched none.
  bool check_mode = false;
};

/// Some host is about to run the task. Under `free` it comes for each host.
struct TaskStarted {
  std::shared_ptr<const TaskLabel> task;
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

/// Ends each playbook.
struct Recap {
  std::map<std::string, Tally> hosts;
  data::Dict custom;  ///< From `set_stats`.
};

using Event = std::variant<PlayStarted, TaskStarted, TaskEnded, Retrying, Included, HandlerNotified,
                           NoHostsLeft, Notice, Recap>;

/// The run waits for a slow output, so none of it is lost.
using Events = async::Broadcaster<std::shared_ptr<const Event>>;

}  // namespace drover::play
