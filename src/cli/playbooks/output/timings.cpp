// The callbacks `timer`, `profile_tasks` and `profile_roles`.

#include <algorithm>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "modules/system/local_time.hpp"

namespace drover::cli {
namespace {

using LapLength = std::chrono::duration<double>;

constexpr std::size_t timing_width = 79;

/// "1:02:03.004"
std::string lap_text(LapLength length) {
  const std::int64_t total = std::chrono::round<std::chrono::milliseconds>(length).count();
  return fmt::format("{}:{:02}:{:02}.{:03}", total / 3'600'000, total / 60'000 % 60,
                     total / 1000 % 60, total % 1000);
}

/// Gives the time from each task's start to that of the next, as Ansible's callbacks do.
class LapTable {
 public:
  struct Row {
    std::string name;
    LapLength length{};
  };

  explicit LapTable(Screen& screen) : screen_(screen) {}

  /// Ends the lap that is running, and gives a line with the time, the lap's length and the run's.
  std::string end_lap(play::WallTime now) {
    now = std::max(now, lap_start_);  // The clock may have been set back.
    const LapLength lap = now - std::exchange(lap_start_, now);
    if (running_) rows_[*std::exchange(running_, {})].length += lap;
    const std::string line =
        fmt::format("{} ({})       {} ",
                    modules::format_moment("%A %d %B %Y  %H:%M:%S %z",
                                           std::chrono::system_clock::to_time_t(now)),
                    lap_text(lap), lap_text(now - start_));
    return fmt::format("{:*<{}} ", line + "***", timing_width);
  }

  /// Laps with the same key add up.
  void begin_lap(const std::string& key, const std::string& name) {
    const auto [position, is_new] = positions_.try_emplace(key, rows_.size());
    if (is_new) rows_.push_back({.name = name});
    running_ = position->second;
  }

  /// Heads the table, and gives its rows as they began.
  std::vector<Row> begin_recap(const std::string& title, play::WallTime now) {
    screen_.aside(screen_.banner_text(title));
    screen_.aside(end_lap(now));
    show_rule('=');
    return rows_;
  }

  void show_rule(char sign) { screen_.aside(std::string(timing_width, sign) + " "); }

  void show_row(const Row& row) {
    screen_.aside(fmt::format("{:-<70}{:->9}", printable_line(trim(row.name)) + " ",
                              fmt::format(" {:.2f}s", row.length.count())));
  }

 private:
  Screen& screen_;
  play::WallTime start_ = std::chrono::system_clock::now();
  play::WallTime lap_start_ = start_;
  std::vector<Row> rows_;
  std::map<std::string, std::size_t> positions_;
  std::optional<std::size_t> running_;
};

void show_task_laps(LapTable& laps, play::WallTime now, const settings::Settings& settings) {
  std::vector<LapTable::Row> rows = laps.begin_recap("TASKS RECAP", now);
  if (settings.profile_tasks_order == "descending") {
    std::ranges::sort(rows, std::greater(), &LapTable::Row::length);
  } else if (settings.profile_tasks_order == "ascending") {
    std::ranges::sort(rows, std::less(), &LapTable::Row::length);
  }
  if (const std::optional<int> limit = settings.profile_tasks_limit) {
    rows.resize(std::min(rows.size(), static_cast<std::size_t>(*limit)));
  }
  for (const LapTable::Row& row : rows) laps.show_row(row);
}

void show_role_laps(LapTable& laps, play::WallTime now) {
  std::vector<LapTable::Row> rows = laps.begin_recap("ROLES RECAP", now);
  std::ranges::sort(rows, std::greater(), &LapTable::Row::length);
  LapTable::Row total{.name = "total"};
  for (const LapTable::Row& row : rows) {
    laps.show_row(row);
    total.length += row.length;
  }
  laps.show_rule('~');
  laps.show_row(total);
}

}  // namespace

EventShower timer_on(Screen& screen) {
  return [&screen, start = std::chrono::system_clock::now()](const play::Event& event) {
    const auto* recap = std::get_if<play::Recap>(&event);
    if (recap == nullptr) return;
    const std::int64_t seconds =
        std::chrono::floor<std::chrono::seconds>(std::max(recap->time, start) - start).count();
    screen.aside(screen.banner_text("PLAYBOOK RECAP"));
    screen.aside(fmt::format("Playbook run took {} days, {} hours, {} minutes, {} seconds\n",
                             seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60,
                             seconds % 60));
  };
}

EventShower task_times_on(Screen& screen, const settings::Settings& settings) {
  return [&screen, &settings, laps = LapTable(screen)](const play::Event& event) mutable {
    if (const auto* started = std::get_if<play::TaskStarted>(&event)) {
      const std::string line = laps.end_lap(started->time);
      if (!settings.profile_tasks_only_sums_up) screen.aside(line);
      laps.begin_lap(started->task->identity(), started->task->name);
    } else if (const auto* recap = std::get_if<play::Recap>(&event)) {
      show_task_laps(laps, recap->time, settings);
    }
  };
}

EventShower role_times_on(Screen& screen, const settings::Settings& settings) {
  return [&screen, &settings, laps = LapTable(screen)](const play::Event& event) mutable {
    if (const auto* started = std::get_if<play::TaskStarted>(&event)) {
      const std::string line = laps.end_lap(started->time);
      if (!settings.profile_roles_only_sums_up) screen.aside(line);
      const play::TaskLabel& task = *started->task;
      const std::string& name = task.role.empty() ? task.written_action : task.role;
      laps.begin_lap(name, name);
    } else if (const auto* recap = std::get_if<play::Recap>(&event)) {
      show_role_laps(laps, recap->time);
    }
  };
}

}  // namespace drover::cli
