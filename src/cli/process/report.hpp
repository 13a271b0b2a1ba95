#pragma once

// How one drover process tells the one that started it how things went: a line on a pipe.

#include <optional>

#include "base/error.hpp"

namespace drover::cli {

/// With no error, it tells of success.
void send_report(int fd, const std::optional<Error>& error);

/// Blocks until the report comes, and throws its error. False if the pipe closed without one.
bool receive_report(int fd);

}  // namespace drover::cli
