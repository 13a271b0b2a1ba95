#pragma once

#include <optional>

#include "base/files.hpp"
#include "data/value.hpp"

namespace drover::playbook {

struct RoleUse;

/// One level of what a task inherits: its play, a role's entry, an import, a block, and last the
/// task itself. Values are as they were written, so any of them may be a template.
struct Scope {
  std::shared_ptr<const Scope> outer;

  /// Those written at this level, but for `vars`. Their names are checked; a value of the wrong
  /// type fails the task when it is reached.
  data::Dict keywords;
  data::Value variables;        ///< A dict, or None.
  bool has_parameters = false;  ///< They are a dynamic include's, and so outrank `set_fact`.

  // Set where a file of tasks begins.
  fs::path folder;
  data::Value search_layer;  ///< A dict with `ansible_search_path`.

  /// Set where a file or role was brought in: "in the file imported at site.yml:4:7".
  std::string frame;
};

/// A task or handler as it was loaded. It is shared by all hosts, and never changes.
struct TaskSpec {
  data::Value name;  ///< None if it has none. It may hold templates.

  /// Without "ansible.builtin." or "ansible.legacy.". Whether drover has it is found out when it
  /// is reached. `local_action` has become this and `delegate_to: localhost`.
  std::string action;
  std::string written_action;
  data::Value action_template;  ///< Not None for `action: "{{ name }}"`, which then decides.

  /// From `args`, the mapping and `k=v`, not yet evaluated. Free-form text is "_raw_params".
  data::Dict arguments;

  /// Templates that each give a dict of arguments, as `args: "{{ all }}"` and `file: "{{ all }}"`
  /// do. Later ones win, and `arguments` wins over them all.
  data::List argument_templates;

  std::optional<data::Value> loop;  ///< The value of `loop`, or of `with_LOOKUP`.
  std::string loop_lookup;          ///< Empty for `loop`.
  data::Dict loop_control;

  // These add up over the scopes, outermost first.
  data::List when;             ///< Conditions.
  data::List environment;      ///< Each a dict, or a template of one.
  data::List module_defaults;  ///< Each a dict by action or "group/NAME", or a template of one.

  std::shared_ptr<const Scope> scope;   ///< Its own.
  std::shared_ptr<const RoleUse> role;  ///< Null outside a role.
  fs::path role_folder;                 ///< Empty outside a role.
  data::Origin origin;
  std::vector<std::string> tags;  ///< With those that it inherits, sorted.
  bool is_handler = false;
  bool is_implicit = false;  ///< drover made it: a flush of handlers, or the gathering of facts.

  /// The nearest scope's value for a keyword such as "become", "register" or "notify". Null if
  /// no scope has one; the settings then decide.
  const data::Value* keyword(std::string_view keyword_name) const;

  /// Every scope's value, nearest first: one that evaluates to `omit` gives way to the next.
  data::List keyword_values(std::string_view keyword_name) const;

  /// Its name as written, or else its action.
  std::string title() const;

  /// Adds the task and its chain of includes as frames, and its place if the error has none.
  Error explain(Error error) const;
};

}  // namespace drover::playbook
