#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "charm/config.hpp"
#include "wire/constraints.hpp"
#include "wire/entities.hpp"

namespace drover::charm {

struct Action {
  std::string description;
  JsonObject schema;  ///< A JSON Schema for its parameters, as one object.
};
DROVER_FIELDS(Action, description, schema)

/// One entry of `storage`.
struct Store {
  std::string location;
  std::int64_t size_mb = 0;
  int least = 1;
  int most = 1;
  std::string lacking;  ///< "block", say, for an optional store of a kind that drover lacks.
};
DROVER_FIELDS(Store, location, size_mb, least, most, lacking)

/// Throws `not_supported` if drover lacks the store's kind.
void check_is_available(const Store& store, const std::string& name);

/// What the model needs to know of a charm. It is stored, so fields are only ever added.
struct Metadata {
  std::string name;
  int revision = 0;
  bool subordinate = false;

  /// With the implicit `juju-info` last, unless the charm has an endpoint of that name.
  std::vector<wire::Endpoint> endpoints;
  std::vector<std::string> extra_bindings;
  Options options;
  std::map<std::string, Action> actions;
  std::map<std::string, Store> stores;
  std::map<std::string, std::string> resources;  ///< The name of each one's file.

  bool is_role = false;           ///< It was made of an Ansible role or playbook.
  std::set<std::string> secrets;  ///< The users' secrets that a role's definition refers to.
};
DROVER_FIELDS(Metadata, name, revision, subordinate, endpoints, extra_bindings, options, actions,
              stores, resources, is_role, secrets)

// These throw `invalid`, with the nearest name, for what the charm lacks or does not allow.

const Store& declared_store(const Metadata& charm, const std::string& name);
void check_storage_requests(const Metadata& charm, const wire::StorageRequests& requests);
void check_resource_name(const Metadata& charm, const std::string& name);

}  // namespace drover::charm
