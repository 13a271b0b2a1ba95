#pragma once

#include "jinja/functions.hpp"

namespace drover::jinja::python {

/// For text that `parse_int` finds too long, such as a hash: an object that does arithmetic, and is
/// stored as text. None if the text is no number in that base.
std::optional<Value> parse_large_integer(std::string_view text, int base);

bool is_large_integer(const Value& value);

/// From 0 to a large `limit` - 1, as Python draws it. `bits` gives up to 32 random bits.
Value draw_large_integer(const Value& limit, const std::function<std::uint64_t(int)>& bits);

}  // namespace drover::jinja::python
