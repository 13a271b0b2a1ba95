#pragma once

// Where things are in the store:
//
//   models/NAME                  the model's UUID
//   model/UUID/head              rewritten by every transaction of the model's owner
//   model/UUID/TABLE/KEY         a record
//   model/UUID/blob/BLOB/INDEX   a chunk of a charm's archive, or of a resource

#include "model/state.hpp"
#include "store/store.hpp"

namespace drover::model {

constexpr std::string_view catalogue_prefix = "models/";
constexpr const char* head_path = "head";
constexpr const char* blob_prefix = "blob/";

std::string prefix_of(const std::string& uuid);
std::string chunk_path(const std::string& blob, int index);

/// With a key relative to the model's prefix.
store::Write write_for(const Change& change);

/// Reads every record of a model. Nothing else may be writing to it.
Task<State> load_state(store::Store& store, std::string uuid);

/// Stores a new model. Throws `already_exists` if its name is taken.
Task<void> create_model(store::Store& store, Info info, ModelConfig config);

/// Deletes all of a model's keys. Cut short, it leaves a model that can be deleted again.
Task<void> delete_model(store::Store& store, Info info);

}  // namespace drover::model
