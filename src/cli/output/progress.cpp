#include "cli/output/progress.hpp"

#include <algorithm>

#include "cli/output/table.hpp"

namespace drover::cli {
namespace {

std::string time_of_day(Timestamp time) {
  const std::string full = format_timestamp(time);
  return full.substr(full.find('T') + 1, std::size("12:00:00") - 1);
}

}  // namespace

void ProgressBoard::show(const wire::client::Batch<wire::client::Progress>& batch) {
  if (in_place_) {
    for (const wire::client::Progress& news : batch.items) remember(news);
    if (!batch.items.empty()) redraw();
    return;
  }
  std::string lines;
  for (const wire::client::Progress& news : batch.items) {
    lines +=
        printable_line(fmt::format("{} {}: {}", time_of_day(news.time), news.entity, news.text));
    lines += '\n';
  }
  if (batch.dropped > 0) lines += fmt::format("({} left out)\n", counted(batch.dropped, "event"));
  console_.print_error(lines);
}

void ProgressBoard::remember(const wire::client::Progress& news) {
  std::erase_if(latest_, [&](const auto& old) { return old.entity == news.entity; });
  latest_.push_back(news);
  // The cursor cannot go back to a line that has scrolled off.
  const std::size_t room = std::max<std::size_t>(console_.height(), 3) - 2;
  while (latest_.size() > room) latest_.pop_front();
}

void ProgressBoard::redraw() {
  std::vector<wire::client::Progress> sorted(latest_.begin(), latest_.end());
  std::ranges::sort(sorted, NaturalOrder{}, &wire::client::Progress::entity);
  std::vector<Row> rows;
  rows.reserve(sorted.size());
  for (const wire::client::Progress& news : sorted) rows.push_back({"", news.entity, news.text});

  // With wrapping off, each row takes one line however long it is.
  constexpr const char* clear_below = "\x1b[J";
  constexpr const char* wrapping_off = "\x1b[?7l";
  constexpr const char* wrapping_on = "\x1b[?7h";
  const std::string cursor_up = lines_drawn_ > 0 ? fmt::format("\x1b[{}F", lines_drawn_) : "";
  console_.print_error(cursor_up + clear_below + wrapping_off + render_table(rows) + wrapping_on);
  lines_drawn_ = rows.size();
}

}  // namespace drover::cli
