#pragma once

#include <gtest/gtest.h>

#include "wire/events.hpp"
#include "wire/names.hpp"

namespace drover::test {

/// Puts a model's status together from its events, as a dashboard does. The test fails at an event
/// that says nothing new, or that comes before what it refers to.
class Replay {
 public:
  using Type = wire::client::EventType;

  void take(const wire::client::Event& event) {
    ++counts[event.type];
    if (event.type == Type::reset) entities_.clear();
    if (event.type == Type::reset || event.type == Type::synced) {
      is_synced = event.type == Type::synced;
    } else if (event.type != Type::hook && event.type != Type::progress) {
      take_entity(event);
    }
  }

  /// Takes a `Batch`.
  void take_all(const Json& json) {
    const auto batch = from_json<wire::client::Batch<wire::client::Event>>(json);
    dropped += batch.dropped;
    for (const wire::client::Event& event : batch.items) take(event);
  }

  wire::ModelStatus status() {
    wire::ModelStatus status = all<wire::ModelStatus>(Type::model).at(0);
    status.machines = all<wire::MachineStatus>(Type::machine);
    status.applications = all<wire::ApplicationStatus>(Type::application);
    status.relations = all<wire::RelationStatus>(Type::relation);
    status.storage = all<wire::StorageStatus>(Type::storage);
    for (const wire::UnitStatus& unit : all<wire::UnitStatus>(Type::unit)) {
      const auto application = std::ranges::find(
          status.applications, wire::application_of(unit.name), &wire::ApplicationStatus::name);
      status.applications.at(application - status.applications.begin()).units.push_back(unit);
    }
    return status;
  }

  bool is_synced = false;
  std::map<Type, int> counts;
  std::uint64_t dropped = 0;

 private:
  void take_entity(const wire::client::Event& event) {
    auto& entities = entities_[event.type];
    EXPECT_NE(entities[event.name], event.data) << "nothing is new of '" << event.name << "'";
    entities[event.name] = event.data;
    if (event.data.is_null()) {
      entities.erase(event.name);
    } else if (event.type == Type::unit) {
      EXPECT_TRUE(entities_[Type::application].contains(wire::application_of(event.name)));
      EXPECT_TRUE(
          entities_[Type::machine].contains(from_json<wire::UnitStatus>(event.data).machine));
    }
  }

  template <typename Entity>
  std::vector<Entity> all(Type type) {
    std::vector<Entity> found;
    for (const auto& [name, data] : entities_[type]) found.push_back(from_json<Entity>(data));
    return found;
  }

  std::map<Type, std::map<std::string, Json, NaturalOrder>> entities_;
};

}  // namespace drover::test
