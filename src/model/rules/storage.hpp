#pragma once

#include "model/draft.hpp"
#include "wire/client_facade.hpp"

namespace drover::model {

/// Gives a new unit the storage that its application asks for, `detached` first.
void furnish_storage(Draft& draft, const Unit& unit, const std::vector<std::string>& detached);

/// How many more of each store the unit may have.
std::map<std::string, int> storage_room(const State& state, const Unit& unit);

void add_storage(Draft& draft, const Unit& unit, const std::string& store,
                 wire::StorageRequest request);

/// A user's request to add, attach or detach.
void change_storage(Draft& draft, const wire::client::ChangeStorage& request);

/// A user's request. With `force`, storage that a unit holds is detached first.
void destroy_storage(Draft& draft, const std::string& id, bool force);

/// It is destroyed once no unit holds it.
void doom_storage(Draft& draft, const std::string& id);

/// Likewise for all that a unit and its subordinates hold.
void doom_storage_of(Draft& draft, const std::string& unit);

/// The unit has run `storage-detaching`, or is gone.
void release_storage(Draft& draft, const std::string& unit, const std::string& id);

/// The machine's agent has removed the folder.
void remove_doomed_storage(Draft& draft, const std::string& id);

/// The living storage in a group.
std::vector<std::string> living_storage(const State& state, const std::string& group);

}  // namespace drover::model
