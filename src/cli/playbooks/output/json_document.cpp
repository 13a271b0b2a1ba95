// The `json` callback: the whole run as one document, after each playbook.

#include "base/random.hpp"
#include "cli/playbooks/output/result_text.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "data/formats.hpp"
#include "modules/system/local_time.hpp"

namespace drover::cli {
namespace {

/// "2026-01-04T06:29:46.012345Z"
std::string document_time(play::WallTime time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{}.{:06}Z",
                     modules::format_moment("%Y-%m-%dT%H:%M:%S",
                                            std::chrono::system_clock::to_time_t(whole), gmtime_r),
                     std::chrono::floor<std::chrono::microseconds>(time - whole).count());
}

class JsonDocument {
 public:
  JsonDocument(Screen& screen, const DisplayOptions& options)
      : screen_(screen), options_(options) {}

  void operator()(const play::PlayStarted& play) {
    plays_.push_back({.heading = {.name = play.name,
                                  .id = SecureRandom().uuid(),
                                  .path = play::path_of(play.origin),
                                  .start = play.time}});
    is_lockstep_ = play.is_lockstep;
    positions_.clear();
    shared_ids_.clear();
  }

  void operator()(const play::TaskStarted& started) { entry_for(started.task, started.time); }

  void operator()(const play::TaskEnded& ended) {
    if (ended.item_label) return;
    data::Dict result = ended.result;
    // Ansible has each of these only where it holds.
    for (const auto& [field, ending] :
         {std::pair("failed", play::Ending::failed), std::pair("skipped", play::Ending::skipped),
          std::pair("unreachable", play::Ending::unreachable)}) {
      if (ended.ending == ending) {
        result.set(field, true);
      } else {
        result.erase(field);
      }
    }
    if (!ended.is_loop) result.set("_ansible_no_log", result.contains("censored"));
    record(ended.task, ended.host, std::move(result), ended.time);
  }

  void operator()(const play::Included& included) {
    for (const std::string& host : included.hosts) {
      data::Dict result = result_of_include(included);
      result.set("_ansible_no_log", false);
      record(included.task, host, std::move(result), included.time);
    }
  }

  void operator()(const play::Printed& printed) { show_printed(screen_, printed); }

  void operator()(const play::Recap& recap) {
    data::Dict custom = options_.shows_custom_stats ? recap.custom : data::Dict();
    const data::Value global = custom.contains("_run") ? custom.get("_run") : data::Dict();
    custom.erase("_run");
    const data::Dict document{{"plays", all_plays()},
                              {"stats", stats_of(recap)},
                              {"custom_stats", std::move(custom)},
                              {"global_custom_stats", global}};
    const int indent = options_.json_indent;
    screen_.line(data::write_json(
        document,
        {.indent = indent > 0 ? std::optional(indent) : std::nullopt, .sort_keys = true}));
  }

  template <typename Other>
  void operator()(const Other& /*event*/) {}

 private:
  struct Heading {
    std::string name;
    std::string id;
    std::string path;
    play::WallTime start;
    std::optional<play::WallTime> end;

    data::Dict fields() const {
      data::Dict duration{{"start", document_time(start)}};
      if (end) duration.set("end", document_time(*end));
      return {{"name", name}, {"id", id}, {"path", path}, {"duration", std::move(duration)}};
    }
  };
  struct TaskEntry {
    Heading heading;
    data::Dict hosts;
  };
  struct PlayEntry {
    Heading heading;
    std::vector<TaskEntry> tasks;
  };
  using Label = std::shared_ptr<const play::TaskLabel>;

  TaskEntry& entry_for(const Label& task, play::WallTime now) {
    std::vector<TaskEntry>& tasks = plays_.back().tasks;
    const auto [position, is_new] = positions_.try_emplace(task, tasks.size());
    if (!is_new) return tasks[position->second];
    // Where hosts go at their own pace, each has its own entry, and only the id is shared.
    std::string id = SecureRandom().uuid();
    if (!is_lockstep_) id = shared_ids_.try_emplace(task->identity(), id).first->second;
    tasks.push_back(
        {.heading = {
             .name = task->name, .id = id, .path = play::path_of(task->origin), .start = now}});
    return tasks.back();
  }

  void record(const Label& task, const std::string& host, data::Dict result, play::WallTime now) {
    result.set("action", task->written_action);
    TaskEntry& entry = entry_for(task, now);
    entry.hosts.set(host, std::move(result));
    entry.heading.end = now;
    plays_.back().heading.end = now;
  }

  data::List all_plays() const {
    data::List plays;
    for (const PlayEntry& play : plays_) {
      data::List tasks;
      for (const TaskEntry& task : play.tasks) {
        tasks.emplace_back(data::Dict{{"task", task.heading.fields()}, {"hosts", task.hosts}});
      }
      plays.emplace_back(data::Dict{{"play", play.heading.fields()}, {"tasks", std::move(tasks)}});
    }
    return plays;
  }

  static data::Dict stats_of(const play::Recap& recap) {
    data::Dict stats;
    for (const auto& [host, tally] : recap.hosts) stats.set(host, tally_fields(tally, "failures"));
    return stats;
  }

  Screen& screen_;
  const DisplayOptions& options_;
  std::vector<PlayEntry> plays_;

  // Of the play that is running.
  bool is_lockstep_ = true;
  std::map<Label, std::size_t> positions_;
  std::map<std::string, std::string> shared_ids_;
};

}  // namespace

EventShower json_document_on(Screen& screen, const DisplayOptions& options) {
  return [document = JsonDocument(screen, options)](const play::Event& event) mutable {
    std::visit(document, event);
  };
}

}  // namespace drover::cli
