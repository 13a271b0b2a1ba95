#pragma once

#include "data/value.hpp"

namespace drover::data {

// Values as bytes, between drover and its helper. Any string survives, but never its trust.

/// Gives `out` with the value after it.
std::string pack(const Value& value, std::string out = "");

/// The bytes come from a host: damage, a false length or deep nesting throws `invalid`.
Value unpack(std::string_view bytes);

}  // namespace drover::data
