#pragma once

#include "jinja/functions.hpp"

namespace drover::jinja::python {

/// `pattern % values`.
std::string format_with_percent(std::string_view pattern, const Value& values);

/// A string's `format` method.
Value format_with_braces(const Call& call);

}  // namespace drover::jinja::python
