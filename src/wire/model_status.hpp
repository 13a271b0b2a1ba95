#pragma once

// A whole model as its user sees it. Lists are in natural order.

#include <optional>
#include <vector>

#include "wire/constraints.hpp"
#include "wire/entities.hpp"
#include "wire/ports.hpp"

namespace drover::wire {

struct MachineStatus {
  std::string id;
  Life life = Life::alive;
  Status agent;     ///< pending, started, down or stopped.
  Status instance;  ///< pending, running, ended or "provisioning error".
  std::string instance_id;
  std::string hostname;
  Addresses addresses;
  std::string label;  ///< Its id in the bundle that made it.
};
DROVER_FIELDS(MachineStatus, id, life, agent, instance, instance_id, hostname, addresses, label)

struct UnitStatus {
  std::string name;
  Life life = Life::alive;
  std::string machine;    ///< A subordinate has its principal's.
  std::string principal;  ///< Empty unless it is a subordinate.
  Status workload;
  Status agent;  ///< allocating, executing, paused, idle or lost.
  Ports ports;
  Addresses addresses;
  bool is_leader = false;
  bool is_paused = false;  ///< Itself, as opposed to its application or the model.
  bool is_behind = false;  ///< A rollout has yet to reach it.
};
DROVER_FIELDS(UnitStatus, name, life, machine, principal, workload, agent, ports, addresses,
              is_leader, is_paused, is_behind)

struct ApplicationStatus {
  std::string name;
  Life life = Life::alive;
  std::string charm_id;  ///< The SHA-256 of its archive.
  std::string charm_name;
  int charm_revision = 0;
  bool subordinate = false;
  bool exposed = false;
  std::set<std::string> exposed_to;  ///< Networks. None means everywhere.
  int min_units = 0;
  bool is_protected = false;
  JsonObject config;  ///< Only the values that were set.
  Status status;
  std::vector<UnitStatus> units;
  std::string version;  ///< Of its workload.
  int batch = 0;
  bool is_paused = false;
  bool is_trusted = false;
  Constraints constraints;
  StorageRequests storage;
  std::map<std::string, std::string>
      resources;  ///< The digest of each, or nothing while it has no file.
  bool is_role = false;
};
DROVER_FIELDS(ApplicationStatus, name, life, charm_id, charm_name, charm_revision, subordinate,
              exposed, exposed_to, min_units, is_protected, config, status, units, version, batch,
              is_paused, is_trusted, constraints, storage, resources, is_role)

struct RelationStatus {
  int id = 0;
  Life life = Life::alive;
  Scope scope = Scope::global;
  std::vector<Side> sides;  ///< The provider and the requirer, or one peer.
};
DROVER_FIELDS(RelationStatus, id, life, scope, sides)

struct StorageStatus {
  std::string id;
  Life life = Life::alive;
  std::string machine;
  std::string unit;  ///< Empty while it is detached.
  bool is_detaching = false;
};
DROVER_FIELDS(StorageStatus, id, life, machine, unit, is_detaching)

struct ModelStatus {
  std::string name;
  std::string uuid;
  Life life = Life::alive;
  std::string provider;
  std::vector<std::string> notes;  ///< What the operator should know, a sentence or two each.
  std::vector<MachineStatus> machines;
  std::vector<ApplicationStatus> applications;
  std::vector<RelationStatus> relations;
  std::vector<StorageStatus> storage;
  Constraints constraints;
  bool is_paused = false;
  bool is_rewound = false;  ///< Until the instances that show it are stopped.
};
DROVER_FIELDS(ModelStatus, name, uuid, life, provider, notes, machines, applications, relations,
              storage, constraints, is_paused, is_rewound)

}  // namespace drover::wire
