#pragma once

#include <cstddef>

namespace drover::jinja {

/// Throws `limit` when templates have used up their share of the stack. Whatever can recurse
/// through a user's templates calls this.
void check_stack();

/// Throws `limit` for a string of more than 256 MB, or a list of more than 4 million items. They
/// take a float, so that a product of sizes cannot overflow.
void check_text_size(double bytes);
void check_list_size(double items);

}  // namespace drover::jinja
