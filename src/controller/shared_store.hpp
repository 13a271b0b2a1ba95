#pragma once

// A store in etcd belongs to one first home, which has the CA and the machines of its models. Its
// key `authority` holds that home's mark.

#include "controller/home.hpp"
#include "store/store.hpp"

namespace drover::controller {

/// Marks a store that is nobody's, if this is a first home. Throws `refused` for another's.
Task<void> claim_store(store::Store& store, Home home);

/// Whether it has the mark of another first home.
Task<bool> is_anothers(store::Store& store, Home home);

/// Deletes every key. Cut short, it leaves a store that can be emptied again.
Task<void> empty_store(store::Store& store);

}  // namespace drover::controller
