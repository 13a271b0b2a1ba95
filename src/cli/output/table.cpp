#include "cli/output/table.hpp"

#include <algorithm>

namespace drover::cli {
namespace {

std::size_t character_count(const std::string& utf8) {
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return std::ranges::count_if(utf8, starts_character);
}

std::vector<std::size_t> column_widths(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], character_count(row[column].text));
    }
  }
  return widths;
}

}  // namespace

std::string render_table(const std::vector<Row>& rows, bool with_colour) {
  constexpr std::size_t gap = 2;
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Cell& cell = row[column];
      const Colour colour = &row == &rows.front() ? Colour::bold : cell.colour;
      line += with_colour ? painted(cell.text, colour) : cell.text;
      line.append(widths[column] + gap - character_count(cell.text), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace drover::cli
