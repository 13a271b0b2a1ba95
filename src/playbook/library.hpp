#pragma once

#include <map>

#include "playbook/faults.hpp"
#include "playbook/keywords.hpp"
#include "playbook/layers.hpp"
#include "settings/settings.hpp"

namespace drover::playbook {

/// Which of a role's files to use. What is empty is `main`, and need not exist.
struct RoleFiles {
  std::string tasks;
  std::string handlers;
  std::string defaults;
  std::string vars;
};

/// Where a role is looked for, beside the settings' paths.
struct RoleSearch {
  fs::path playbook_folder;
  const Role* asker = nullptr;  ///< Its neighbours and its collection count too.
  Names collections;
};

/// Finds and reads what playbooks refer to, for one run. Each role is read once.
class Library {
 public:
  /// Gives the layers that outrank a play's own: the extra variables, then the magic ones.
  using Overrides = std::function<data::List(const fs::path& playbook_folder)>;

  Library(const settings::Settings& settings, jinja::Engine& engine, Overrides overrides)
      : settings_(settings), engine_(engine), overrides_(std::move(overrides)) {}

  const settings::Settings& settings() const { return settings_; }
  jinja::Engine& engine() const { return engine_; }
  data::Loader& loader() const { return engine_.options().loader; }
  const data::Warn& warn() const { return engine_.options().warn; }
  data::List overrides(const fs::path& playbook_folder) const {
    return overrides_(playbook_folder);
  }

  /// While this is not null, loading notes each error there and goes on. Gives the former one.
  Faults* collect_faults(Faults* faults) { return std::exchange(faults_, faults); }

  /// Runs one piece of loading, which is left out if it fails while faults are collected. Its
  /// error gets the first of the `places` that has one.
  void attempt(const std::function<void()>& load, const data::List& places = {},
               const Scope* scope = nullptr);

  /// `check_keys`, with an attempt for each key.
  void check_each_key(const data::Dict& written, const Names& valid, std::string_view what);

  /// By its name, its path or its name in a collection. Throws `not_found`.
  std::shared_ptr<const Role> role(const std::string& name, const RoleSearch& search,
                                   const RoleFiles& files);

  /// A playbook given as "namespace.collection.name".
  std::optional<fs::path> collection_playbook(const std::string& name,
                                              const fs::path& playbook_folder) const;

  /// A play's `vars_files`, each named by the variables in `sources` and in the files before it.
  /// One whose name is undefined is left out unless `needs_names`, and one that is missing unless
  /// `needs_files`.
  data::List read_vars_files(Sources sources, bool needs_names, bool needs_files) const;

 private:
  std::optional<fs::path> in_collections(const std::string& collection, const fs::path& inside,
                                         const fs::path& playbook_folder) const;
  Role locate_role(const std::string& name, const RoleSearch& search) const;
  void read_role_meta(Role& role) const;
  data::Dict read_variables(const fs::path& path, data::List* files = nullptr) const;

  const settings::Settings& settings_;
  jinja::Engine& engine_;
  Overrides overrides_;
  Faults* faults_ = nullptr;
  int attempts_ = 0;  ///< How many are under way.
  std::map<Names, std::shared_ptr<const Role>> roles_;
};

/// The file (for variables, perhaps the folder) of that name in the role's `subfolder`. None only
/// for `main`, which an empty `name` stands for: any other that is missing throws `not_found`.
std::optional<fs::path> role_file(const Role& role, const std::string& subfolder,
                                  const std::string& name);

/// The folder of "namespace.name", if it is under this entry of `collections_path`.
std::optional<fs::path> collection_in(const fs::path& root, const std::string& collection);

/// Absolute, with no "." or "..", and no slash at its end.
fs::path tidy_path(const fs::path& path);

}  // namespace drover::playbook
