#include "cli/playbooks/output/unified_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace drover::cli {
namespace {

using Lines = std::span<const std::string_view>;

struct LineEdit {
  char sign = ' ';
  std::string_view line;
};

std::vector<std::string_view> lines_with_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

void add_edits(std::vector<LineEdit>& edits, char sign, Lines lines) {
  for (const std::string_view line : lines) edits.push_back({sign, line});
}

/// By the longest common subsequence. Texts too large for its table are replaced whole, which is
/// still a right diff.
void add_fewest_edits(std::vector<LineEdit>& edits, Lines before, Lines after) {
  constexpr std::size_t most_cells = 16'000'000;
  const std::size_t width = after.size() + 1;
  std::size_t row = 0;
  std::size_t column = 0;
  if ((before.size() + 1) * width <= most_cells) {
    std::vector<std::uint16_t> table((before.size() + 1) * width);
    const auto common = [&](std::size_t i, std::size_t j) -> auto& {
      return table[(i * width) + j];
    };
    for (std::size_t i = before.size(); i-- > 0;) {
      for (std::size_t j = after.size(); j-- > 0;) {
        common(i, j) = before[i] == after[j] ? common(i + 1, j + 1) + 1
                                             : std::max(common(i + 1, j), common(i, j + 1));
      }
    }
    while (row < before.size() && column < after.size()) {
      if (before[row] == after[column]) {
        edits.push_back({' ', before[row++]});
        ++column;
      } else if (common(row + 1, column) >= common(row, column + 1)) {
        edits.push_back({'-', before[row++]});
      } else {
        edits.push_back({'+', after[column++]});
      }
    }
  }
  add_edits(edits, '-', before.subspan(row));
  add_edits(edits, '+', after.subspan(column));
}

std::vector<LineEdit> edits_between(Lines before, Lines after) {
  const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  std::size_t tail = 0;
  while (head + tail < std::min(before.size(), after.size()) &&
         before[before.size() - 1 - tail] == after[after.size() - 1 - tail]) {
    ++tail;
  }
  std::vector<LineEdit> edits;
  add_edits(edits, ' ', before.first(head));
  add_fewest_edits(edits, before.subspan(head, before.size() - head - tail),
                   after.subspan(head, after.size() - head - tail));
  add_edits(edits, ' ', before.last(tail));
  return edits;
}

std::string hunk_range(std::size_t lines_passed, std::size_t count) {
  if (count == 1) return std::to_string(lines_passed + 1);
  return fmt::format("{},{}", lines_passed + (count == 0 ? 0 : 1), count);
}

std::vector<bool> edits_to_show(const std::vector<LineEdit>& edits, std::size_t context) {
  std::vector<bool> shown(edits.size());
  for (std::size_t index = 0; index < edits.size(); ++index) {
    if (edits[index].sign == ' ') continue;
    const std::size_t end = std::min(index + context + 1, edits.size());
    for (std::size_t near = index - std::min(index, context); near < end; ++near)
      shown[near] = true;
  }
  return shown;
}

}  // namespace

std::vector<std::string> unified_diff(std::string_view before, std::string_view after,
                                      std::size_t context) {
  const std::vector<LineEdit> edits =
      edits_between(lines_with_ends(before), lines_with_ends(after));
  const std::vector<bool> shown = edits_to_show(edits, context);

  std::vector<std::string> diff;
  std::size_t old_lines = 0;
  std::size_t new_lines = 0;
  for (std::size_t index = 0; index < edits.size();) {
    const bool is_hunk = shown[index];
    const std::size_t header = diff.size();
    const std::size_t old_start = old_lines;
    const std::size_t new_start = new_lines;
    if (is_hunk) diff.emplace_back();
    for (; index < edits.size() && shown[index] == is_hunk; ++index) {
      const auto [sign, line] = edits[index];
      if (sign != '+') ++old_lines;
      if (sign != '-') ++new_lines;
      if (!is_hunk) continue;
      diff.push_back(sign + std::string(line.substr(0, line.find('\n'))));
      if (!line.ends_with('\n')) diff.emplace_back("\\ No newline at end of file");
    }
    if (!is_hunk) continue;
    diff[header] = fmt::format("@@ -{} +{} @@", hunk_range(old_start, old_lines - old_start),
                               hunk_range(new_start, new_lines - new_start));
  }
  return diff;
}

}  // namespace drover::cli
