#pragma once

#include <variant>

#include "playbook/task.hpp"

namespace drover::playbook {

// A playbook as it was loaded: imports and roles are spread out, and the tasks that the tags do not
// select are gone. None of it changes afterwards.

/// What a role's folder holds, but for its tasks and handlers.
struct Role {
  std::string name;
  std::string collection;  ///< "namespace.name", or empty.
  fs::path folder;
  data::Dict defaults;
  data::Dict variables;
  data::List defaults_files;  ///< The dicts that those two were combined from.
  data::List variables_files;
  data::List dependencies;  ///< Entries, as under a play's `roles`.
  data::Value argument_specs;
  data::Value collections;
  bool allows_duplicates = false;

  std::string full_name() const { return collection.empty() ? name : collection + "." + name; }
};

/// A role at one place in a play.
struct RoleUse {
  std::shared_ptr<const Role> role;
  std::shared_ptr<const RoleUse> parent;  ///< What depends on it, imports it or includes it.
  bool is_dependency = false;
  std::vector<std::shared_ptr<const Role>> dependencies;  ///< Indirect ones too, deepest first.

  /// A host runs uses that have the same identity only once, unless they allow duplicates.
  std::string identity;
  bool allows_duplicates = false;

  // Layers of variables for its own tasks, with those of its parents and dependencies in them.
  data::Value defaults;
  data::Value variables;
  data::Value parameters;
  data::Value magic;

  // What the rest of the play sees, if the role is public.
  data::Value public_defaults;
  data::Value public_variables;
};

using RoleUses = std::vector<std::shared_ptr<const RoleUse>>;

struct Block;
using Step = std::variant<std::shared_ptr<const TaskSpec>, std::shared_ptr<const Block>>;
using Steps = std::vector<Step>;

struct Block {
  Steps body;
  Steps rescue;
  Steps always;
  std::shared_ptr<const RoleUse> role;  ///< Set if the body is that role's own tasks.
};

/// Handlers that were defined together: a play's, or one role's.
using HandlerGroup = std::vector<std::shared_ptr<const TaskSpec>>;

struct Play {
  data::Value source;  ///< As written. Keywords such as `hosts` are evaluated when it starts.
  fs::path folder;     ///< That of its own file.
  std::vector<std::string> tags;
  std::shared_ptr<const Scope> scope;

  data::Value variables;
  data::List vars_files;  ///< Each a name, or a list of names of which the first found counts.
  data::List prompts;

  RoleUses roles;         ///< Those under `roles`, and those imported.
  RoleUses public_roles;  ///< Those of them that the next two were combined from.
  data::Value role_defaults;
  data::Value role_variables;

  std::shared_ptr<const TaskSpec> gathering;  ///< Null if the tags leave it out.
  std::shared_ptr<const Block> tasks;         ///< From `pre_tasks` to the last flush.
  std::vector<HandlerGroup> handlers;
};

/// The task that runs the notified handlers after each part of a play.
std::shared_ptr<const TaskSpec> implicit_flush(const Play& play);

}  // namespace drover::playbook
