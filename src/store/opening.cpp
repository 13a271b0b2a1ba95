#include "store/opening.hpp"

#include "store/etcd/etcd_store.hpp"
#include "store/sqlite_store.hpp"

namespace drover::store {

Task<std::unique_ptr<Store>> open_store(Location location) {
  if (location.is_etcd()) co_return co_await open_etcd(std::move(location));
  co_return open_sqlite(location.url);
}

}  // namespace drover::store
