#pragma once

// What a role's charm holds, beside the files of any charm. `packing/` writes it where the user is,
// and `running/` reads it on a unit. Charms are stored, so fields are only ever added.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "wire/roles.hpp"

namespace drover::role {

constexpr const char* manifest_file = "role.json";

/// Ansible's YAML, as the user wrote it: `vars`, `ports`, and under `publishes` each endpoint's
/// `data` and `app_data`. All three keys are there.
constexpr const char* templates_file = "templates.yml";

// Ansible's search paths for roles and for collections.
constexpr const char* roles_folder = "roles";
constexpr const char* collections_folder = "collections";

/// The peer endpoint of a role whose text names a variable that lists units. The others have none,
/// since every unit of a peer relation runs hooks for every other.
constexpr const char* own_peers_endpoint = "role-peers";

enum class Drift { report, repair, ignore };
BOOST_DESCRIBE_ENUM(Drift, report, repair, ignore)

struct Manifest {
  int format = 1;

  // Playbooks, by their paths in the charm. A role or a task file has one written for it.
  std::string playbook;
  std::string teardown;  ///< Empty for none.
  std::map<std::string, std::string> actions;

  std::vector<std::string> groups;         ///< That its units are in, beside their application's.
  std::set<std::string> endpoints;         ///< All that the user declared.
  std::set<std::string> needed_endpoints;  ///< Those under `requires` that are not optional.
  std::set<std::string> needed_options;    ///< Required by the argument specs, with no value yet.
  Drift drift = Drift::report;
  bool needs_python = false;
};
DROVER_FIELDS(Manifest, format, playbook, teardown, actions, groups, endpoints, needed_endpoints,
              needed_options, drift, needs_python)

}  // namespace drover::role
