// What `--profile` shows.

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "play/events/profile.hpp"

namespace drover::cli {
namespace {

struct CostName {
  play::Cost cost;
  const char* field;
  const char* words;
};

constexpr std::array<CostName, play::cost_count> cost_names{{
    {play::Cost::connecting, "connecting", "connecting"},
    {play::Cost::control_node, "control_node", "control node"},
    {play::Cost::round_trips, "round_trips", "round trips"},
    {play::Cost::native_modules, "native_modules", "native modules"},
    {play::Cost::tools, "host_tools", "host's tools"},
    {play::Cost::python, "python", "Python"},
    {play::Cost::pauses, "pauses", "pauses"},
}};

/// To the microsecond.
double profiled_seconds(play::Elapsed length) {
  return std::chrono::duration<double>(std::chrono::round<std::chrono::microseconds>(length))
      .count();
}

double percent_of_split(const play::TimeSplit& split, play::Cost cost) {
  const double whole = profiled_seconds(split.sum());
  return whole > 0 ? 100 * profiled_seconds(split[cost]) / whole : 0;
}

void show_slowest(Screen& screen, std::string_view kind,
                  std::span<const play::Profile::Entry> entries, std::size_t most) {
  if (entries.empty()) return;
  screen.aside(fmt::format("\nSlowest {}, each with its largest part:", kind));
  for (const play::Profile::Entry& entry : entries.first(std::min(entries.size(), most))) {
    const CostName& largest = *std::ranges::max_element(
        cost_names, {}, [&](const CostName& name) { return entry.split[name.cost]; });
    const std::string place = entry.origin ? " (" + play::path_of(entry.origin) + ")" : "";
    screen.aside(printable_line(fmt::format(
        "{:10.3f}s {:4.0f}% {:<14}  {}{}", profiled_seconds(entry.length),
        percent_of_split(entry.split, largest.cost), largest.words, trim(entry.name), place)));
  }
}

data::Dict split_fields(const play::TimeSplit& split) {
  data::Dict fields;
  for (const CostName& name : cost_names)
    fields.set(name.field, profiled_seconds(split[name.cost]));
  return fields;
}

data::List profiled_entries(const char* kind, const std::vector<play::Profile::Entry>& entries) {
  data::List list;
  for (const play::Profile::Entry& entry : entries) {
    data::Dict fields{{kind, entry.name},
                      {"seconds", profiled_seconds(entry.length)},
                      {"split", split_fields(entry.split)}};
    if (entry.origin) {
      fields.update({{"file", entry.origin.source->file}, {"line", entry.origin.line}});
    }
    list.emplace_back(std::move(fields));
  }
  return list;
}

}  // namespace

void show_profile_text(Screen& screen, const play::Profile& profile) {
  screen.aside(screen.banner_text("PROFILE"));
  const std::size_t hosts = profile.hosts.size();
  screen.aside(fmt::format("The run took {:.3f}s{}:", profiled_seconds(profile.length),
                           hosts > 1 ? fmt::format(". Added up over {} hosts", hosts) : ""));
  for (const CostName& name : cost_names) {
    screen.aside(fmt::format("{:10.3f}s {:4.0f}% {}", profiled_seconds(profile.split[name.cost]),
                             percent_of_split(profile.split, name.cost), name.words));
  }
  show_slowest(screen, "tasks", profile.tasks, 10);
  show_slowest(screen, "roles", profile.roles, 5);
  if (hosts > 1) show_slowest(screen, "hosts", profile.hosts, 5);
}

data::Dict profile_fields(const play::Profile& profile) {
  return {{"event", "profile"},
          {"seconds", profiled_seconds(profile.length)},
          {"split", split_fields(profile.split)},
          {"tasks", profiled_entries("task", profile.tasks)},
          {"roles", profiled_entries("role", profile.roles)},
          {"hosts", profiled_entries("host", profile.hosts)}};
}

}  // namespace drover::cli
