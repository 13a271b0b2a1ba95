#pragma once

// A whole model as its user sees it. Lists are in natural order.

#include <optional>
#include <vector>

#include "wire/entities.hpp"
#include "wire/ports.hpp"

namespace drover::wire {

struct MachineStatus {
  std::string id;
  Life life = Life::alive;
  Status agent;     ///< pending, started, down or stopped.
  Status instance;  ///< pending, running or "provisioning error".
  std::string instance_id;
  std::string hostname;
  Addresses addresses;
};
DROVER_FIELDS(MachineStatus, id, life, agent, instance, instance_id, hostname, addresses)

struct UnitStatus {
  std::string name;
  Life life = Life::alive;
  std::string machine;    ///< A subordinate has its principal's.
  std::string principal;  ///< Empty unless it is a subordinate.
  Status workload;
  Status agent;  ///< allocating, executing, idle or lost.
  Ports ports;
  Addresses addresses;
};
DROVER_FIELDS(UnitStatus, name, life, machine, principal, workload, agent, ports, addresses)

struct ApplicationStatus {
  std::string name;
  Life life = Life::alive;
  std::string charm_id;  ///< The SHA-256 of its archive.
  std::string charm_name;
  int charm_revision = 0;
  bool subordinate = false;
  bool exposed = false;
  int min_units = 0;
  bool is_protected = false;
  JsonObject config;  ///< Only the values that were set.
  Status status;
  std::vector<UnitStatus> units;
};
DROVER_FIELDS(ApplicationStatus, name, life, charm_id, charm_name, charm_revision, subordinate,
              exposed, min_units, is_protected, config, status, units)

struct RelationStatus {
  int id = 0;
  Life life = Life::alive;
  Scope scope = Scope::global;
  std::vector<Side> sides;  ///< The provider and the requirer, or one peer.
};
DROVER_FIELDS(RelationStatus, id, life, scope, sides)

struct ModelStatus {
  std::string name;
  std::string uuid;
  Life life = Life::alive;
  std::string provider;
  std::vector<std::string> notes;  ///< What the operator should know, a sentence or two each.
  std::vector<MachineStatus> machines;
  std::vector<ApplicationStatus> applications;
  std::vector<RelationStatus> relations;
};
DROVER_FIELDS(ModelStatus, name, uuid, life, provider, notes, machines, applications, relations)

}  // namespace drover::wire
