#include "cli/playbooks/check_report.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <map>

#include "base/files.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "cli/output/table.hpp"
#include "cli/playbooks/places.hpp"
#include "data/formats.hpp"

namespace drover::cli {
namespace {

namespace check = play::check;

const char* name_of_severity(check::Severity severity) {
  constexpr std::array names{"error", "warning", "note"};
  return names.at(static_cast<std::size_t>(severity));
}

struct CheckTotals {
  explicit CheckTotals(const check::Report& report) : tasks(report.tasks.size()) {
    for (const check::Finding& finding : report.findings) {
      ++findings.at(static_cast<std::size_t>(finding.severity));
    }
    for (const check::TaskNeeds& task : report.tasks) {
      if (task.is_native()) ++native;
      if (task.module_reason.empty()) ++native_modules;
    }
  }

  /// Rounded down, so that 100% means all.
  std::string share_of(std::size_t count) const {
    const std::size_t thousandths = count * 1000 / tasks;
    return fmt::format("{}.{}%", thousandths / 10, thousandths % 10);
  }

  std::array<std::size_t, 3> findings{};  ///< By severity.
  std::size_t tasks;
  std::size_t native = 0;
  std::size_t native_modules = 0;
};

void show_findings(const Console& console, const check::Report& report, std::size_t most_places) {
  struct Group {
    check::Finding first;
    std::vector<std::string> other_places;
  };
  std::vector<Group> groups;
  std::map<std::string, std::size_t> positions;
  for (const check::Finding& finding : report.findings) {
    const Error error = with_short_paths(finding.error);
    const Place place = error.place().value_or(Place());
    const auto [known, is_new] =
        positions.emplace(fmt::format("{}\n{}\n{}", name_of_severity(finding.severity),
                                      error.message(), error.hint()),
                          groups.size());
    if (is_new || finding.severity == check::Severity::error) {
      groups.push_back({.first = {.severity = finding.severity, .error = error}});
    } else {
      groups[known->second].other_places.push_back(
          fmt::format("{}:{}:{}", place.file, place.line, place.column));
    }
  }
  for (Group& group : groups) {
    if (!group.other_places.empty()) {
      group.first.error.add_frame("also at " + first_few_of(group.other_places, most_places));
    }
    const std::string rendered = group.first.error.render();
    console.say("{}{}", to_upper(name_of_severity(group.first.severity)),
                rendered.substr(rendered.find(' ')));
  }
}

using PlacesByNeed = std::map<std::string, std::vector<std::string>>;

void show_needs(const Console& console, const char* heading, const PlacesByNeed& needs,
                std::size_t most_places) {
  if (needs.empty()) return;
  std::vector<std::pair<std::string, std::vector<std::string>>> sorted(needs.begin(), needs.end());
  sort_stably(sorted, [](const auto& need) { return -std::ssize(need.second); });
  std::vector<Row> rows;
  for (const auto& [need, places] : sorted) {
    rows.push_back({need, counted(places.size(), "task"), first_few_of(places, most_places)});
  }
  console.say("{}\n{}", heading, indented(render_table(rows), "  "));
}

}  // namespace

Error with_short_paths(Error error) {
  const std::string here = fs::current_path() / "";
  if (here == "/") return error;
  error.reword([&](const std::string& text) { return boost::erase_all_copy(text, here); });
  std::optional<Place> place = error.place();
  if (!place || !place->file.starts_with(here)) return error;
  place->file.erase(0, here.size());
  return std::move(error).at(*place);
}

void show_check_report(const Console& console, const check::Report& report, bool lists_all) {
  constexpr std::size_t every = std::numeric_limits<std::size_t>::max();
  show_findings(console, report, lists_all ? every : 2);

  PlacesByNeed of_modules;
  PlacesByNeed of_plugins;
  for (const check::TaskNeeds& task : report.tasks) {
    if (task.is_native()) continue;
    const std::string place = short_position(task.origin);
    if (!task.module_reason.empty()) of_modules[task.module_reason].push_back(place);
    for (const std::string& plugin : task.plugins) of_plugins[plugin].push_back(place);
  }
  show_needs(console, "Python runs these modules:", of_modules, lists_all ? every : 1);
  show_needs(console, "Python runs these plugins, on this machine:", of_plugins,
             lists_all ? every : 1);

  const CheckTotals totals(report);
  console.say("{}, {}, {}", counted(totals.findings[0], "error"),
              counted(totals.findings[1], "warning"), counted(totals.findings[2], "note"));
  if (totals.tasks == 0) return console.say("no tasks");
  console.say("native: {} of {} ({}); with a native module: {} ({})", totals.native,
              counted(totals.tasks, "task"), totals.share_of(totals.native), totals.native_modules,
              totals.share_of(totals.native_modules));
}

void show_check_events(const Console& console, const check::Report& report) {
  const auto show = [&](data::Dict event, const std::optional<Place>& place) {
    if (place) {
      event.update({{"file", place->file}, {"line", place->line}, {"column", place->column}});
    }
    console.print(data::write_json(std::move(event)) + "\n");
  };
  for (const check::Finding& finding : report.findings) {
    show({{"event", "finding"},
          {"severity", name_of_severity(finding.severity)},
          {"message", finding.error.message()},
          {"hint", finding.error.hint()}},
         finding.error.place());
  }
  for (const check::TaskNeeds& task : report.tasks) {
    if (task.is_native()) continue;
    data::List reasons(task.plugins.begin(), task.plugins.end());
    if (!task.module_reason.empty()) reasons.insert(reasons.begin(), task.module_reason);
    show({{"event", "python"},
          {"task", task.title},
          {"action", task.action},
          {"native_module", task.module_reason.empty()},
          {"reasons", std::move(reasons)}},
         task.origin.place());
  }
  const CheckTotals totals(report);
  show({{"event", "summary"},
        {"errors", totals.findings[0]},
        {"warnings", totals.findings[1]},
        {"notes", totals.findings[2]},
        {"tasks", totals.tasks},
        {"native", totals.native},
        {"native_modules", totals.native_modules}},
       std::nullopt);
}

}  // namespace drover::cli
