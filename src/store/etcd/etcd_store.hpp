#pragma once

// What a store is in etcd:
//
//   /PREFIX/format     the version of this layout
//   /PREFIX/keys/KEY   an entry
//
// Revisions count from the one that made `format`. They skip numbers if etcd has other users.

#include "store/location.hpp"
#include "store/store.hpp"

namespace drover::store {

constexpr int etcd_format = 1;

/// Calls that are made together take effect in any order. A commit that was cancelled, or that
/// threw `disconnected` or `limit`, may have been made, or may be yet.
///
/// Writing compacts etcd's history, which all of its users share, to about `history_bytes`.
Task<std::unique_ptr<Store>> open_etcd(Location location);

}  // namespace drover::store
