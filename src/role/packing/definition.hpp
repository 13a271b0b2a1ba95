#pragma once

#include "charm/bundle_documents.hpp"
#include "data/vault.hpp"
#include "role/manifest.hpp"

namespace drover::role::packing {

using SharedVault = std::shared_ptr<const data::Vault>;

struct TaskFile {
  data::Value name;  ///< As it was written.
  fs::path path;     ///< Empty for one in the role's tasks/.
};

struct ActionDefinition {
  TaskFile tasks;
  JsonObject declaration;  ///< Its entry in actions.yaml.
};

/// The few lines that make a service of a role. Its paths are absolute, and its values have places.
struct Definition {
  std::string name;  ///< The charm's.
  std::string application;
  std::string description;
  fs::path folder;  ///< That of the file which names the role or the playbook.

  data::Value source;    ///< The role or the playbook, as it was written.
  fs::path role_folder;  ///< Set if the role was given by its path.
  fs::path playbook;     ///< Empty for a role.

  std::vector<wire::Endpoint> endpoints;
  std::set<std::string> needed_endpoints;
  bool is_subordinate = false;

  data::Dict variables;
  data::List ports;
  data::Dict publications;  ///< By endpoint, its `data` and its `app_data`.

  std::set<std::string> groups;
  std::map<std::string, ActionDefinition> actions;
  std::optional<TaskFile> teardown;
  Drift drift = Drift::report;

  bool is_playbook() const { return !playbook.empty(); }

  /// "the role 'web'"
  std::string title() const;

  /// What `templates_file` holds.
  data::Value templates() const;
};

/// `vault` is for its `!vault` values, and may be null.
Definition read_definition(const charm::WrittenApplication& written, const SharedVault& vault);

/// For a folder that has a `definition_file`, or else is a role.
Definition read_folder_definition(const fs::path& folder, const std::string& application,
                                  const SharedVault& vault);

/// Whether a unit's agent sets the variable.
bool is_set_by_drover(std::string_view variable);

}  // namespace drover::role::packing
