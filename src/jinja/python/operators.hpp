#pragma once

#include "jinja/functions.hpp"

namespace drover::jinja::python {

/// An integer, a float or a boolean.
bool is_number(const Value& value);
double real_number(const Value& number);

/// Of an integer or a boolean. Throws `invalid` for anything else.
std::int64_t whole_number(const Value& value);

/// Throws `limit` for a float that no integer of 64 bits is near.
std::int64_t truncated(double number);

// These take values that are resolved and defined.

Value operate(Operator operation, const Value& left, const Value& right);
Value with_sign(const Value& number, int sign);

struct Slice {
  Value start;
  Value stop;
  Value step;
};

Value slice(const Value& sequence, const Slice& bounds);

/// Throws `invalid` for what cannot be a dict's key.
Value as_key(const Value& value);

// These evaluate their operands as far as they need to.

bool equal(const Value& left, const Value& right);
std::partial_ordering order(const Value& left, const Value& right);
bool contains(const Value& container, const Value& item);
bool holds(Comparison comparison, const Value& left, const Value& right);

/// Stable, by the keys that come with the items.
List sorted_by_key(const std::vector<std::pair<Value, Value>>& keys_and_items, bool is_reversed);

}  // namespace drover::jinja::python
