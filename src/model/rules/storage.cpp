#include "model/rules/storage.hpp"

#include <algorithm>

#include "model/rules/life.hpp"

namespace drover::model {
namespace {

std::string store_of(const std::string& id) {
  return id.substr(0, id.find('/'));
}

int count_held(const State& state, const std::string& unit, const std::string& store) {
  return static_cast<int>(std::ranges::count_if(
      state.records<Storage>(group::storage_of(unit)), [&](const Ref<Storage>& held) {
        return store_of(held->id) == store && !held->is_detaching;
      }));
}

int room_on_machine(const State& state, const std::string& machine) {
  return wire::most_storage_on_a_machine -
         static_cast<int>(state.keys(group::storage_on(machine)).size());
}

void check_takes_more(const State& state, const Unit& unit, const std::string& name, int count) {
  const charm::Store& store = charm::declared_store(state.charm_of(unit), name);
  if (count > 0) charm::check_is_available(store, name);
  if (unit.life != Life::alive) throw Error(ErrorKind::refused, "{} is being removed", unit.name);
  if (count_held(state, unit.name, name) + count <= store.most) return;
  throw Error(ErrorKind::refused, "the charm allows {} at most {} of the storage '{}'", unit.name,
              store.most, name);
}

void attach_storage(Draft& draft, const Unit& unit, const std::string& id) {
  Storage storage = draft->get<Storage>(id);
  if (storage.life != Life::alive)
    throw Error(ErrorKind::refused, "storage {} is being removed", id);
  if (!storage.unit.empty()) {
    throw Error(ErrorKind::refused, "storage {} is attached to {}", id, storage.unit)
        .with_hint("detach it or remove that unit, then run `drover wait`");
  }
  if (storage.machine != unit.machine) {
    throw Error(ErrorKind::refused, "storage {} is a folder on machine {}, and {} is on machine {}",
                id, storage.machine, unit.name, unit.machine)
        .with_hint("`drover add-unit {} --attach-storage {}` puts a unit there", unit.application,
                   id);
  }
  check_takes_more(draft.state(), unit, store_of(id), 1);
  storage.unit = unit.name;
  draft.put(std::move(storage));
}

void detach_storage(Draft& draft, const std::string& id) {
  const auto& storage = draft->get<Storage>(id);
  if (storage.unit.empty() || storage.is_detaching) return;
  const auto& unit = draft->get<Unit>(storage.unit);
  const int least = charm::declared_store(draft->charm_of(unit), store_of(id)).least;
  if (unit.life == Life::alive && count_held(draft.state(), unit.name, store_of(id)) <= least) {
    throw Error(ErrorKind::refused, "{} cannot do without the storage {}", unit.name, id)
        .with_hint("`drover remove-unit {}` leaves it detached", unit.name);
  }
  draft.edit<Storage>(id, [](Storage& record) { record.is_detaching = true; });
}

}  // namespace

void furnish_storage(Draft& draft, const Unit& unit, const std::vector<std::string>& detached) {
  for (const std::string& id : detached) attach_storage(draft, unit, id);
  const wire::StorageRequests& requests = draft->get<Application>(unit.application).storage;
  for (const auto& [name, store] : draft->charm_of(unit).stores) {
    const bool is_asked_for = requests.contains(name);
    wire::StorageRequest request = is_asked_for ? requests.at(name) : wire::StorageRequest{};
    const int wanted = request.count.value_or(std::max(store.least, is_asked_for ? 1 : 0));
    request.count = std::max(wanted - count_held(draft.state(), unit.name, name), 0);
    add_storage(draft, unit, name, request);
  }
}

std::map<std::string, int> storage_room(const State& state, const Unit& unit) {
  std::map<std::string, int> room;
  for (const auto& [name, store] : state.charm_of(unit).stores) {
    const int allowed =
        unit.life == Life::alive ? store.most - count_held(state, unit.name, name) : 0;
    room[name] = std::min(allowed, room_on_machine(state, unit.machine));
  }
  return room;
}

void add_storage(Draft& draft, const Unit& unit, const std::string& store,
                 wire::StorageRequest request) {
  const int count = request.count.value_or(1);
  check_takes_more(draft.state(), unit, store, count);
  if (count > room_on_machine(draft.state(), unit.machine)) {
    throw Error(ErrorKind::limit, "machine {} can hold at most {} pieces of storage", unit.machine,
                wire::most_storage_on_a_machine);
  }
  const std::int64_t least_size = draft->charm_of(unit).stores.at(store).size_mb;
  for (int made = 0; made < count; ++made) {
    draft.put(Storage{.id = fmt::format("{}/{}", store, draft.take_number("storage")),
                      .machine = unit.machine,
                      .unit = unit.name,
                      .size_mb = std::max(request.size_mb, least_size)});
  }
}

void change_storage(Draft& draft, const wire::client::ChangeStorage& request) {
  if (request.unit.empty()) return detach_storage(draft, request.storage);
  const auto& unit = draft->get<Unit>(request.unit);
  if (request.request) return add_storage(draft, unit, request.storage, *request.request);
  attach_storage(draft, unit, request.storage);
}

void destroy_storage(Draft& draft, const std::string& id, bool force) {
  const auto& storage = draft->get<Storage>(id);
  if (!storage.unit.empty() && !storage.is_detaching && !force) {
    throw Error(ErrorKind::refused, "storage {} is attached to {}", id, storage.unit)
        .with_hint("run `drover detach-storage {}` first, or add --force", id);
  }
  detach_storage(draft, id);
  doom_storage(draft, id);
  end_machine_if_unused(draft, storage.machine, force);
}

void doom_storage(Draft& draft, const std::string& id) {
  draft.edit<Storage>(id, [](Storage& storage) { storage.life = Life::dying; });
}

void doom_storage_of(Draft& draft, const std::string& unit) {
  for (const std::string& id : living_storage(draft.state(), group::storage_of(unit)))
    doom_storage(draft, id);
  for (const Ref<Unit>& subordinate : draft->records<Unit>(group::subordinates_of(unit))) {
    doom_storage_of(draft, subordinate->name);
  }
}

void release_storage(Draft& draft, const std::string& unit, const std::string& id) {
  const Ref<Storage> held = draft->find<Storage>(id);
  if (!held || held->unit != unit) return;
  // Where no agent has ever run, there is no folder.
  if (!draft->get<Machine>(held->machine).started) return draft.erase<Storage>(id);
  draft.edit<Storage>(id, [](Storage& storage) {
    storage.unit.clear();
    storage.is_detaching = false;
  });
}

void remove_doomed_storage(Draft& draft, const std::string& id) {
  const Ref<Storage> storage = draft->find<Storage>(id);
  if (storage && storage->life != Life::alive && storage->unit.empty()) draft.erase<Storage>(id);
}

std::vector<std::string> living_storage(const State& state, const std::string& group) {
  std::vector<std::string> ids;
  for (const Ref<Storage>& storage : state.records<Storage>(group)) {
    if (storage->life == Life::alive) ids.push_back(storage->id);
  }
  return ids;
}

}  // namespace drover::model
