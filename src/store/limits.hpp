#pragma once

#include "store/store.hpp"

namespace drover::store {

/// The feed keeps about this much of the latest changes at most, and half of it at least.
constexpr std::int64_t history_bytes = 16 * 1024 * 1024;

/// Throws what etcd would refuse: `limit` for too much, `invalid` for an empty or repeated key.
void check_limits(const Transaction& transaction);

/// Counting each change as larger than its bytes also bounds the number of small ones.
std::int64_t size_in_history(const Write& write);

}  // namespace drover::store
