#pragma once

#include <string>
#include <vector>

#include "cli/console.hpp"

namespace drover::cli {

struct Cell {
  Cell(std::string_view any_text, Colour its_colour = Colour::none)
      : text(printable_line(any_text)), colour(its_colour) {}
  Cell(const std::string& any_text) : Cell(std::string_view(any_text)) {}
  Cell(const char* any_text) : Cell(std::string_view(any_text)) {}

  std::string text;
  Colour colour;
};

using Row = std::vector<Cell>;

/// Aligned columns. With colour, the first row is shown as the heading.
std::string render_table(const std::vector<Row>& rows, bool with_colour = false);

}  // namespace drover::cli
