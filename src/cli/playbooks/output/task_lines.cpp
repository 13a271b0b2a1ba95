#include "base/text.hpp"
#include "cli/playbooks/output/result_text.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"

namespace drover::cli {
namespace {

using play::Ending;

class TaskLines {
 public:
  TaskLines(Screen& screen, const DisplayOptions& options) : screen_(screen), options_(options) {}

  void operator()(const play::PlayStarted& play) {
    screen_.banner("PLAY" + (play.name.empty() ? "" : " [" + trim(play.name) + "]") +
                   check_mark(play.check_mode));
    if (play.hosts == 0) say("skipping: no hosts matched", Ink::cyan);
    heading_ = nullptr;
  }

  void operator()(const play::TaskStarted& started) {
    // A task whose lines may all be hidden gets its banner with its first line.
    if (options_.shows_ok && options_.shows_skipped) head(started.task);
  }

  void operator()(const play::TaskEnded& ended) {
    if (ended.ending == Ending::failed || ended.ending == Ending::unreachable) {
      show_failure(ended);
    } else if (ended.ending == Ending::skipped) {
      if (options_.shows_skipped) show_skip(ended);
    } else if (!ended.is_loop && (options_.shows_ok || ended.ending == Ending::changed)) {
      show_success(ended);
    }
  }

  void operator()(const play::Printed& printed) {
    head(printed.task);
    show_printed(screen_, printed);
  }

  void operator()(const play::Retrying& retrying) {
    head(retrying.task);
    const std::string result =
        options_.verbosity < 2 ? "" : "Result was: " + result_text(retrying.result, true, options_);
    say(fmt::format("FAILED - RETRYING: [{}]: {} ({} retries left).{}", retrying.host,
                    retrying.task->name, retrying.retries_left, result),
        Ink::plain);
  }

  void operator()(const play::Included& included) {
    say(fmt::format("included: {} for {}{}", included.what, join(included.hosts, ", "),
                    included.item_label ? " => " + item_text(*included.item_label) : ""),
        Ink::cyan);
  }

  void operator()(const play::HandlerNotified& notified) {
    if (options_.verbosity < 2) return;
    say(fmt::format("NOTIFIED HANDLER {} for {}", notified.handler, notified.host), Ink::blue);
  }

  void operator()(const play::NoHostsLeft& /*event*/) { screen_.banner("NO MORE HOSTS LEFT"); }
  void operator()(const play::Notice& /*event*/) {}

  void operator()(const play::Recap& recap) {
    screen_.banner("PLAY RECAP");
    for (const auto& [host, tally] : recap.hosts) screen_.line(recap_line(host, tally));
    screen_.line("");
    if (!options_.shows_custom_stats || recap.custom.empty()) return;
    screen_.banner("CUSTOM STATS:");
    for (const auto& [owner, stats] : recap.custom) {
      say(fmt::format("\t{}: {}", owner == "_run" ? "RUN" : data::to_str(owner),
                      data::write_json(stats, {.sort_keys = true})),
          Ink::plain);
    }
    screen_.line("");
  }

 private:
  void say(const std::string& text, Ink ink) { screen_.line(screen_.inked(text, ink)); }

  std::string check_mark(bool check_mode) const {
    return check_mode && options_.marks_check_mode ? " [CHECK MODE]" : "";
  }

  static std::string item_text(const data::Value& label) {
    return "(item=" + data::to_str(label) + ")";
  }

  static std::string host_text(const play::TaskEnded& ended) {
    const bool is_elsewhere = !ended.delegate.empty() && ended.delegate != ended.host;
    return "[" + ended.host + (is_elsewhere ? " -> " + ended.delegate : "") + "]";
  }

  /// Under `free`, results of different tasks come mixed, and each needs its own banner above it.
  void head(const std::shared_ptr<const play::TaskLabel>& task) {
    if (std::exchange(heading_, task) == task) return;
    screen_.banner(fmt::format("{} [{}]{}", task->is_handler ? "RUNNING HANDLER" : "TASK",
                               trim(task->name), check_mark(task->check_mode)));
    if (options_.verbosity < 2 || !task->origin) return;
    say(fmt::format("task path: {}:{}", task->origin.source->file, task->origin.line), Ink::plain);
  }

  std::string details(const play::TaskEnded& ended) const {
    return " => " + result_text(shown_part_of(ended, options_.verbosity),
                                ended.shows_result || options_.verbosity > 2, options_);
  }

  void show_success(const play::TaskEnded& ended) {
    head(ended.task);
    show_diff(screen_, ended, options_);
    std::string text = (ended.ending == Ending::changed ? "changed: " : "ok: ") + host_text(ended);
    if (ended.item_label) text += " => " + item_text(*ended.item_label);
    const bool is_facts = ended.task->action == "gather_facts";
    if (ended.shows_result || (options_.verbosity > 0 && !is_facts)) text += details(ended);
    say(text, ink_of(ended.ending));
  }

  void show_skip(const play::TaskEnded& ended) {
    head(ended.task);
    std::string text = "skipping: [" + ended.host + "]";
    if (ended.item_label) text += " => " + item_text(*ended.item_label) + " ";
    if (options_.verbosity > 0 && !ended.is_loop) text += details(ended);
    say(text, Ink::cyan);
  }

  void show_failure(const play::TaskEnded& ended) {
    head(ended.task);
    show_cause(ended);
    std::string text;
    if (ended.item_label) {
      text = "failed: " + host_text(ended) + " " + item_text(*ended.item_label) + details(ended);
    } else if (!ended.is_loop) {
      const char* word = ended.ending == Ending::failed ? "FAILED!" : "UNREACHABLE!";
      text = fmt::format("fatal: {}: {}{}", host_text(ended), word, details(ended));
    }
    if (!text.empty() && options_.failures_to_stderr) {
      screen_.error_line(screen_.inked(text, Ink::red));
    } else if (!text.empty()) {
      say(text, Ink::red);
    }
    if (ended.is_ignored && !ended.item_label) say("...ignoring", Ink::cyan);
  }

  /// The place in the playbook, once however many hosts fail there in the same way.
  void show_cause(const play::TaskEnded& ended) {
    if (!ended.error) return;
    const std::string cause = trim(ended.error->render());
    if (std::exchange(last_cause_, cause) != cause) say(cause, Ink::red);
  }

  std::string recap_line(const std::string& host, const play::Tally& tally) const {
    const auto count = [&](const char* name, int number, Ink ink) {
      return screen_.inked(fmt::format("{}={:<4}", name, number), number == 0 ? Ink::plain : ink);
    };
    Ink ink = tally.changed > 0 ? Ink::yellow : Ink::green;
    if (tally.failed > 0 || tally.unreachable > 0) ink = Ink::red;
    return fmt::format(
        "{} : {} {} {} {} {} {} {}", screen_.inked(fmt::format("{:<26}", host), ink),
        count("ok", tally.ok, Ink::green), count("changed", tally.changed, Ink::yellow),
        count("unreachable", tally.unreachable, Ink::red), count("failed", tally.failed, Ink::red),
        count("skipped", tally.skipped, Ink::cyan), count("rescued", tally.rescued, Ink::green),
        count("ignored", tally.ignored, Ink::purple));
  }

  Screen& screen_;
  const DisplayOptions& options_;
  std::shared_ptr<const play::TaskLabel> heading_;
  std::string last_cause_;
};

}  // namespace

EventShower task_lines_on(Screen& screen, const DisplayOptions& options) {
  return [lines = TaskLines(screen, options)](const play::Event& event) mutable {
    std::visit(lines, event);
  };
}

}  // namespace drover::cli
