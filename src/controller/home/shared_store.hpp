#pragma once

// A store in etcd belongs to the homes that have one mark, and with it one CA and one secrets key:
//
//   authority     that mark
//   provider/     what the provider would keep in a home, sealed

#include "controller/home/home.hpp"
#include "store/store.hpp"

namespace drover::controller {

constexpr const char* authority_key = "authority";
constexpr const char* providers_prefix = "provider/";

/// An etcd that is out of reach is `failed`: commands take `disconnected` for a controller that is
/// still starting, and would wait.
Task<std::unique_ptr<store::Store>> open_store_of(Home home);

/// The provider's part of the home's store. Null unless that is in etcd, and the machines are
/// outside the home.
std::unique_ptr<store::Store> providers_part(store::Store& store, const Home& home);

/// Throws `refused` unless the store has the home's mark.
Task<void> check_store_is_own(store::Store& store, Home home);

/// Marks a store that is nobody's, unless the home has joined. Throws `refused` for another's.
Task<void> claim_store(store::Store& store, Home home);

enum class StoreClaim { nobodys, own, anothers };
Task<StoreClaim> claim_on_store(store::Store& store, Home home);

/// Deletes every key. Cut short, it leaves a store that can be emptied again.
Task<void> empty_store(store::Store& store);

}  // namespace drover::controller
