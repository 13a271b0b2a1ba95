#pragma once

// A group is a named set of one table's keys. The same names serve as the state's indexes and as
// the topics that watchers subscribe to, so whatever can be looked up can be watched.

#include <string>
#include <vector>

#include "model/records.hpp"

namespace drover::model::group {

/// Every machine, application, unit, relation, charm or cleanup.
template <typename Record>
std::string all() {
  return Record::table;
}

std::string units_of(const std::string& application);
std::string living_units_of(const std::string& application);

/// Subordinates included.
std::string units_on(const std::string& machine);
std::string subordinates_of(const std::string& unit);
std::string relations_of(const std::string& application);
std::string users_of(const std::string& charm);

/// Members that are in scope.
std::string members_of(int relation);
std::string memberships_of(const std::string& unit);
std::string scope(int relation, const std::string& container, const std::string& application);

/// Members, whether in scope or not.
std::string settings_of(int relation);

constexpr const char* failed_units = "failed-units";
constexpr const char* failed_machines = "failed-machines";

using Names = std::vector<std::string>;

Names containing(const Machine& machine);
Names containing(const Application& application);
Names containing(const Unit& unit);
Names containing(const Report& report);
Names containing(const Relation& relation);
Names containing(const Member& member);
Names containing(const Charm& charm);
Names containing(const Cleanup& cleanup);

/// The other records are only ever found by their keys.
template <typename Record>
Names containing(const Record& /*record*/) {
  return {};
}

}  // namespace drover::model::group
