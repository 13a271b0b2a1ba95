#pragma once

#include "data/value.hpp"

namespace drover::data {

/// YAML for people: in block style, with keys sorted, and text of several lines as those lines,
/// without the blanks at its end.
std::string write_readable_yaml(const Value& value, int indent);

}  // namespace drover::data
