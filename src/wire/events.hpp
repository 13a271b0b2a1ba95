#pragma once

// A model's stream of events, for `drover events` and the dashboard: the watcher kind "events".

#include "wire/client_facade.hpp"

namespace drover::wire::client {

/// The stream begins with `reset`, the present state, the newest hooks and `synced`; changes
/// follow. A reader that fell too far behind gets all of that again, so it never misses a change.
enum class EventType {
  reset,        ///< Forget all that came before.
  synced,       ///< The state is complete.
  model,        ///< A `ModelStatus` without its machines, applications, relations and storage.
  machine,      ///< A `MachineStatus`.
  application,  ///< An `ApplicationStatus` without its units.
  unit,         ///< A `UnitStatus`.
  relation,     ///< A `RelationStatus`.
  storage,      ///< A `StorageStatus`.
  hook,         ///< A `HookRun` that has ended.
  progress,     ///< A `Progress`.
};
BOOST_DESCRIBE_ENUM(EventType, reset, synced, model, machine, application, unit, relation, storage,
                    hook, progress)

struct Event {
  Timestamp time = 0;
  EventType type = EventType::reset;
  std::string name;  ///< Of the entity: "3", "web", "web/0", "data/0", or a relation's number.
  Json data;         ///< The whole entity, or null if it is gone.
};
DROVER_FIELDS(Event, time, type, name, data)

/// Its watcher's events are `Batch<Event>`.
constexpr const char* events_kind = "events";

}  // namespace drover::wire::client
