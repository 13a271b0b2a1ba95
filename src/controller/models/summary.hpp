#pragma once

#include "model/state.hpp"
#include "store/store.hpp"
#include "wire/controller_facade.hpp"

namespace drover::controller {

wire::controller::ModelSummary summary_of(const model::State& state);

/// For a model that this controller does not hold. None if it has been deleted.
Task<std::optional<wire::controller::ModelSummary>> stored_summary(store::Store& store,
                                                                   std::string uuid);

}  // namespace drover::controller
