#pragma once

#include <compare>
#include <optional>

#include "data/value.hpp"

namespace drover::data {

// What Python does with values. An object counts as its `plain()`.

std::string to_str(const Value& value);
std::string to_repr(const Value& value);
bool is_truthy(const Value& value);

/// Throws `invalid` for types that have no order between them.
std::partial_ordering compare(const Value& left, const Value& right);

/// `ast.literal_eval`; none if the text is no literal.
std::optional<Value> parse_literal(std::string_view text);

/// Ansible's reading of a flag: true, "yes", "on", "1", 1 and the like. None if it is neither.
std::optional<bool> to_flag(const Value& value);

/// `shlex.split` and `shlex.quote`.
std::vector<std::string> split_like_shell(std::string_view text, bool with_comments = false);
std::string quote_like_shell(std::string_view word);

}  // namespace drover::data
