#include "controller/models/protection.hpp"

#include "model/format.hpp"
#include "model/layout.hpp"
#include "model/rules/guards.hpp"

namespace drover::controller {

Task<void> check_nothing_protected(store::Store& store) {
  co_await model::migrate(store);
  const store::Listing models =
      co_await store.list(std::string(model::catalogue_prefix), store::Detail::with_values);
  for (const store::Entry& entry : models.entries) {
    model::check_none_protected(co_await model::load_state(store, entry.value));
  }
}

}  // namespace drover::controller
