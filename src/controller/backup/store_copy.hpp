#pragma once

#include <functional>

#include "store/store.hpp"

namespace drover::controller::backup {

using WriteSink = std::function<Task<void>(store::Write)>;

/// Gives writes that, made in order, leave an empty store as this one was at one revision, which
/// is no older than the call. It holds up no writer, and does not hold the values.
Task<void> copy_store(store::Store& store, WriteSink sink);

}  // namespace drover::controller::backup
