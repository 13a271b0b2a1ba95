#pragma once

#include "playbook/library.hpp"

namespace drover::playbook {

/// Imports are loaded by recursion, so they nest less deeply than includes, which may be loops.
constexpr int deepest_import = 40;
constexpr int deepest_include = 400;

/// Where tasks are being loaded.
struct Site {
  std::shared_ptr<const Scope> scope;
  std::shared_ptr<const RoleUse> role;
  bool is_for_handlers = false;
};

/// What loading adds to a play, beside the tasks themselves.
struct Additions {
  std::vector<HandlerGroup> handlers;
  RoleUses roles;
  RoleUses public_roles;
};

/// Turns YAML into the tasks of one play: all of them at first, or those of one dynamic include.
class Builder {
 public:
  Builder(Library& library, const Play& play) : library_(library), play_(play) {}

  /// A list of tasks and blocks. `what` names it for an error.
  Steps load_steps(const data::Value& list, const Site& site, std::string_view what);
  void load_handlers(const data::Value& list, Site site);

  /// One entry of a play's `roles`.
  Steps load_role_entry(const data::Value& entry, const Site& site);

  /// What an `include_tasks` or `include_role` brings in, and the name of that file or role.
  /// Throws `not_found` if there is none.
  std::pair<Steps, std::string> load_include(const TaskSpec& include, const data::Dict& arguments,
                                             const data::Dict& loop_variables);

  /// A task that drover adds itself. Null if the tags leave it out.
  std::shared_ptr<TaskSpec> make_task(const std::string& action, data::Dict arguments,
                                      const Site& site, const data::Value& tags);

  /// With the variables that are known before any host is.
  data::Value evaluate(const data::Value& value, const Site& site);
  Names tags_at(const Site& site);

  Additions& additions() { return additions_; }

 private:
  struct RoleCall;

  // builder.cpp
  Steps load_step(const data::Value& written, const Site& site);
  Steps load_block(const data::Value& written, const Site& site);
  Steps load_task(const data::Value& written, const Site& site);
  bool inherit(TaskSpec& task, const Site& site);
  Steps load_import(const TaskSpec& task, const data::Value& written, const Site& site);
  fs::path find_task_file(const data::Dict& arguments, const Site& site) const;
  Steps load_file(const fs::path& file, const Site& site, const std::string& frame);
  Site inside(const Site& site, const data::Value& written) const;
  Site inside_file(const Site& site, const fs::path& file, const std::string& frame) const;
  Steps nested(const std::string& frame, const std::function<Steps()>& load);

  // roles.cpp
  RoleCall read_role_entry(const data::Value& entry, const Site& site);
  RoleCall read_role_task(const TaskSpec& task, const data::Dict& arguments) const;
  std::shared_ptr<const Role> find_role(const RoleCall& call, const Site& site);
  void collect_dependencies(const std::shared_ptr<const Role>& role, const Site& site,
                            std::vector<std::shared_ptr<const Role>>& chain, RoleUse& use);
  std::shared_ptr<const RoleUse> use_role(const RoleCall& call, const Site& site);
  Steps load_role(const RoleCall& call, const Site& site);
  Steps load_role_content(const RoleCall& call, const Site& site, const std::string& frame);
  Steps load_role_task(const TaskSpec& task, const data::Dict& arguments, const Site& site);
  Steps validation_of(const RoleCall& call, const Site& site);

  Library& library_;
  const Play& play_;
  Additions additions_;
  std::optional<data::List> vars_files_;
  int depth_ = 0;
};

/// The layer that holds `ansible_search_path`, for tasks written in `folder`.
data::Value search_layer(const RoleUse* role, const fs::path& folder, const Play& play);

}  // namespace drover::playbook
