#pragma once

#include <functional>

#include "data/value.hpp"

namespace drover::data {

/// A copy of the value's lists and dicts, with all else in them passed through `change`. Keys stay.
Value map_leaves(const Value& value, const std::function<Value(const Value&)>& change);

}  // namespace drover::data
