#pragma once

// A group is a named set of one table's keys. The same names serve as the state's indexes and as
// the topics that watchers subscribe to, so whatever can be looked up can be watched.

#include <string>
#include <vector>

#include "model/application_records.hpp"
#include "model/secret_records.hpp"

namespace drover::model::group {

/// Every record of a table, for those tables that `containing` puts there.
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

/// The reports of its units that may run handlers now.
std::string turns_of(const std::string& application);

std::string releases_of(const std::string& application);
std::string resources_of(const std::string& application);
std::string bags_read_by(const std::string& application);
std::string storage_of(const std::string& unit);
std::string storage_on(const std::string& machine);
std::string labelled(const std::string& label);

/// Those that it or one of its units owns or was granted.
std::string secrets_for(const std::string& application);
std::string revisions_of(const std::string& secret);
std::string readers_of(const std::string& secret);
std::string readings_by(const std::string& unit);

/// The readers of all that it or one of its units owns.
std::string readings_from(const std::string& application);

constexpr const char* ended_machines = "ended-machines";
constexpr const char* vacant_leaderships = "vacant-leaderships";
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
Names containing(const Storage& storage);
Names containing(const Release& release);
Names containing(const Rollout& rollout);
Names containing(const Leadership& leadership);
Names containing(const ApplicationBag& bag);
Names containing(const Resource& resource);
Names containing(const Secret& secret);
Names containing(const SecretRevision& revision);
Names containing(const SecretReader& reader);

/// The other records are only ever found by their keys.
template <typename Record>
Names containing(const Record& /*record*/) {
  return {};
}

}  // namespace drover::model::group
