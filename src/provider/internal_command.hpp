#pragma once

#include <optional>
#include <span>

namespace drover::provider {

/// Providers start this very program again for the processes that outlive a controller. So a
/// program that opens a provider passes its whole `argv` here before it does anything else.
///
/// Gives the exit status if that was such a start, and nothing otherwise.
std::optional<int> run_internal_command(std::span<char*> argv);

}  // namespace drover::provider
