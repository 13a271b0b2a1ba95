#pragma once

// Jinja's own filters, tests and global functions.

#include "jinja/functions.hpp"

namespace drover::jinja::builtins {

Functions text_filters();
Functions layout_filters();
Functions sequence_filters();
Functions value_filters();
Functions tests();

/// Whether `escape` or `safe` made this string.
bool is_escaped(const Value& value);

/// With Ansible's, and `omit`.
const Dict& globals();

/// Whether this is `lookup` or `query`, whose results may be stored variables.
bool is_lookup_function(const Value& function);

}  // namespace drover::jinja::builtins
