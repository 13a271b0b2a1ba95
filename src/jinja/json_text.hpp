#pragma once

#include "data/formats.hpp"
#include "jinja/limits.hpp"

namespace drover::jinja {

/// `write_json`, for a style that a template chose. `margin` is the size of one level's indent.
inline std::string json_text(const data::Value& value, const data::JsonStyle& style,
                             double margin) {
  constexpr double usual = 16;
  const auto& [between_items, after_key] =
      style.separators.value_or(std::pair<std::string, std::string>());
  const double widest = margin + static_cast<double>(between_items.size() + after_key.size());
  if (widest > usual) {
    // At one space a level, each byte stands for at most so many.
    check_text_size(widest * static_cast<double>(data::write_json(value, {.indent = 1}).size()));
  }
  return data::write_json(value, style);
}

}  // namespace drover::jinja
