#pragma once

// A backup comes through two calls side by side, on one connection.

#include "wire/envelope.hpp"

namespace drover::wire::backup {

/// Returns once all of the backup has been handed to `Read`, or throws why it cannot be.
inline constexpr Method<Nothing, Nothing> take{"Backup", "Take"};

/// The file's next piece, in base64. An empty one is its end.
inline constexpr Method<Nothing, std::string> read{"Backup", "Read"};

}  // namespace drover::wire::backup
