#pragma once

#include <functional>

#include "base/time.hpp"
#include "controller/home/home.hpp"
#include "store/store.hpp"

namespace drover::controller::backup {

using ByteSink = std::function<Task<void>(std::string)>;

/// Gives a backup's file in pieces, none of which is empty or above 2 MB.
Task<void> take(store::Store& store, Home home, Timestamp now, ByteSink sink);

}  // namespace drover::controller::backup
