// The half of `Builder` that brings roles into a play.

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "playbook/builder.hpp"

namespace drover::playbook {

/// How a role was asked for: under `roles` or `dependencies`, or by an import or include.
struct Builder::RoleCall {
  std::string name;
  data::Origin origin;
  RoleFiles files;
  data::Dict keywords;
  data::Value variables;  ///< Its `vars`.
  data::Dict parameters;
  std::optional<bool> allows_duplicates;  ///< Set by imports and includes. Else the role decides.
  bool is_dependency = false;
  bool is_public = false;
  bool validates = true;

  /// Set by `_only_tasks`, which is drover's own, for a live role's actions: no tasks are loaded
  /// but this file's, not even a dependency's. It is one of the role's, or a path that starts with
  /// "./".
  std::optional<std::string> only_tasks;
};

namespace {

data::Value stacked(const data::Value& under, const data::Dict& over, bool merges) {
  return under.is_dict() ? data::combine_variables(under.as_dict(), over, merges) : over;
}

data::Value magic_of(const RoleUse& use) {
  const Role& role = *use.role;
  data::Dict magic{
      {"role_name", role.name},
      {"role_path", role.folder.string()},
      {"ansible_role_name", role.full_name()},
      {"ansible_collection_name", role.collection.empty() ? data::Value() : role.collection}};
  data::List names;
  data::List paths;
  for (const RoleUse* child = &use; child->parent; child = child->parent.get()) {
    if (child->is_dependency) continue;
    names.emplace_back(child->parent->role->full_name());
    paths.emplace_back(child->parent->role->folder.string());
  }
  if (!names.empty()) {
    magic.set("ansible_parent_role_names", std::move(names));
    magic.set("ansible_parent_role_paths", std::move(paths));
  }
  return magic;
}

/// From the lowest: its parents', its dependencies', its own. Parents' defaults, though, outrank
/// those of dependencies.
void stack_role_layers(RoleUse& use, bool merges) {
  for (const auto& dependency : use.dependencies) {
    use.public_defaults = stacked(use.public_defaults, dependency->defaults, merges);
    use.public_variables = stacked(use.public_variables, dependency->variables, merges);
  }
  use.defaults = use.public_defaults;
  std::vector<const Role*> parents;
  for (const RoleUse* above = use.parent.get(); above != nullptr; above = above->parent.get()) {
    parents.insert(parents.begin(), above->role.get());
  }
  for (const Role* parent : parents) use.defaults = stacked(use.defaults, parent->defaults, merges);
  use.defaults = stacked(use.defaults, use.role->defaults, merges);
  use.public_defaults = stacked(use.public_defaults, use.role->defaults, merges);
  use.public_variables = stacked(use.public_variables, use.role->variables, merges);
  use.variables = stacked(use.parent ? use.parent->variables : data::Value(),
                          use.public_variables.as_dict(), merges);
}

}  // namespace

Builder::RoleCall Builder::read_role_entry(const data::Value& entry, const Site& site) {
  RoleCall call;
  call.origin = entry.origin();
  data::Value name = entry;
  if (entry.is_dict()) {
    const data::Dict& keys = entry.as_dict();
    name = keys.get(keys.contains("role") ? "role" : "name");
    if (name.is_none()) name = keys.get("src");
    for (const auto& [key, value] : keys) {
      const bool is_keyword = is_among(data::to_str(key), keywords_of(Holder::role_entry));
      (is_keyword ? call.keywords : call.parameters).set(key, value);
    }
    call.keywords = inherited_keywords(call.keywords);
    call.variables = variables_in(entry, library_.warn());
  }
  if (!name.is_string() && !name.is_int()) {
    throw placed(Error(ErrorKind::invalid, "the entry names no role"), entry);
  }
  call.name = data::to_str(evaluate(name, site));
  if (call.name.find(',') != std::string::npos) {
    throw placed(Error(ErrorKind::invalid, "a role's name cannot hold a comma: {}", call.name),
                 entry);
  }
  return call;
}

Builder::RoleCall Builder::read_role_task(const TaskSpec& task, const data::Dict& arguments) const {
  data::Dict of_ansible = arguments;
  of_ansible.erase("_only_tasks");
  check_keys(of_ansible,
             {"name", "role", "tasks_from", "handlers_from", "defaults_from", "vars_from", "apply",
              "public", "allow_duplicates", "rolespec_validate"},
             task.action);
  const auto text = [&](std::string_view key) {
    const data::Value value = arguments.get(key);
    return value.is_none() ? std::string() : data::to_str(value);
  };
  const auto flag = [&](std::string_view key, bool fallback) {
    const data::Value value = arguments.get(key);
    return value.is_none() ? fallback : flag_of(value, key);
  };
  const settings::Settings& settings = library_.settings();
  const bool follows_setting = task.action == "import_role" || settings.private_role_vars_is_set;

  RoleCall call;
  call.name = text(arguments.contains("name") ? "name" : "role");
  if (call.name.empty()) {
    throw Error(ErrorKind::invalid, "{} needs a 'name'", task.action);
  }
  call.origin = task.origin;
  call.files = {.tasks = text("tasks_from"),
                .handlers = text("handlers_from"),
                .defaults = text("defaults_from"),
                .vars = text("vars_from")};
  call.allows_duplicates = flag("allow_duplicates", true);
  call.is_public = flag("public", follows_setting && !settings.private_role_vars);
  call.validates = flag("rolespec_validate", true);
  if (arguments.contains("_only_tasks")) call.only_tasks = text("_only_tasks");
  return call;
}

std::shared_ptr<const Role> Builder::find_role(const RoleCall& call, const Site& site) {
  RoleSearch search{.playbook_folder = play_.folder,
                    .asker = site.role ? site.role->role.get() : nullptr};
  const auto add = [&](const data::Value& collections) {
    for (const data::Value& name : as_items(collections)) {
      search.collections.push_back(data::to_str(name));
    }
  };
  add(call.keywords.get("collections"));
  if (search.asker != nullptr) add(search.asker->collections);
  for (const Scope* level = site.scope.get(); level != nullptr; level = level->outer.get()) {
    add(level->keywords.get("collections"));
  }
  try {
    return library_.role(call.name, search, call.files);
  } catch (Error& error) {
    if (!error.place() && call.origin) error = Error(error).at(call.origin.place());
    throw;
  }
}

/// Adds all that `role` depends on to `use`. `chain` holds the roles that led here.
void Builder::collect_dependencies(const std::shared_ptr<const Role>& role, const Site& site,
                                   std::vector<std::shared_ptr<const Role>>& chain, RoleUse& use) {
  auto asker = std::make_shared<RoleUse>();
  asker->role = role;
  const Site from{.scope = site.scope, .role = asker};
  chain.push_back(role);
  for (const data::Value& entry : role->dependencies) {
    std::shared_ptr<const Role> dependency;
    library_.attempt([&] { dependency = find_role(read_role_entry(entry, from), from); }, {entry});
    if (!dependency) continue;
    if (std::ranges::find(chain, dependency) != chain.end() || std::ssize(chain) > deepest_import) {
      Names names;
      for (const auto& link : chain) names.push_back(link->name);
      throw placed(Error(ErrorKind::limit, "the dependencies of roles have no end: {} -> {}",
                         join(names, " -> "), dependency->name),
                   entry);
    }
    collect_dependencies(dependency, site, chain, use);
    use.dependencies.push_back(dependency);
  }
  chain.pop_back();
}

std::shared_ptr<const RoleUse> Builder::use_role(const RoleCall& call, const Site& site) {
  const bool merges = library_.settings().merge_hashes;
  auto use = std::make_shared<RoleUse>();
  use->role = find_role(call, site);
  use->parent = site.role;
  use->is_dependency = call.is_dependency;
  std::vector<std::shared_ptr<const Role>> chain;
  collect_dependencies(use->role, site, chain, *use);

  use->allows_duplicates = call.allows_duplicates.value_or(use->role->allows_duplicates);
  use->identity = data::to_repr(data::List{
      use->role->folder.string(), call.files.tasks, call.files.handlers, call.files.defaults,
      call.files.vars, call.parameters, call.variables, as_items(call.keywords.get("when")),
      as_items(call.keywords.get("tags")), call.allows_duplicates.has_value()});

  stack_role_layers(*use, merges);
  if (call.variables.is_dict()) {
    use->variables = stacked(use->variables, call.variables.as_dict(), merges);
  }
  use->parameters =
      stacked(site.role ? site.role->parameters : data::Value(), call.parameters, merges);
  use->magic = magic_of(*use);
  return use;
}

Steps Builder::validation_of(const RoleCall& call, const Site& site) {
  const Role& role = *site.role->role;
  const std::string entry_point = call.files.tasks.empty() ? "main" : call.files.tasks;
  const data::Value* spec = role.argument_specs.find(entry_point);
  if (!call.validates || spec == nullptr || !spec->is_dict() || spec->as_dict().empty()) return {};

  const data::Value options = spec->as_dict().get("options");
  const data::Dict context{{"type", "role"},
                           {"name", role.name},
                           {"argument_spec_name", entry_point},
                           {"path", role.folder.string()}};
  const auto task = make_task("validate_argument_spec",
                              {{"argument_spec", options.is_none() ? data::Dict{} : options},
                               {"provided_arguments", call.parameters},
                               {"validate_args_context", context}},
                              site, "always");
  if (!task) return {};
  const data::Value summary = spec->as_dict().get("short_description");
  task->name = fmt::format("Validating arguments against arg spec '{}'{}", entry_point,
                           summary.is_none() ? "" : " - " + data::to_str(summary));
  task->origin = spec->origin();
  return {std::shared_ptr<const TaskSpec>(task)};
}

Steps Builder::load_role_content(const RoleCall& call, const Site& site, const std::string& frame) {
  const Role& role = *site.role->role;
  Steps steps;
  for (const data::Value& entry : role.dependencies) {
    const auto load_dependency = [&] {
      RoleCall dependency = read_role_entry(entry, site);
      dependency.is_dependency = true;
      if (call.only_tasks) dependency.only_tasks = "";
      const Steps more = load_role(dependency, site);
      steps.insert(steps.end(), more.begin(), more.end());
    };
    library_.attempt(load_dependency, {entry});
  }
  if (const auto file = role_file(role, "handlers", call.files.handlers)) {
    library_.attempt(
        [&] { load_handlers(library_.loader().load(*file), inside_file(site, *file, frame)); });
  }
  if (call.only_tasks == "") return steps;
  Block own{.body = call.only_tasks ? Steps() : validation_of(call, site), .role = site.role};
  const std::string name = call.only_tasks.value_or(call.files.tasks);
  const bool is_outside = call.only_tasks && name.starts_with("./");
  if (const auto file =
          is_outside ? tidy_path(play_.folder / name) : role_file(role, "tasks", name)) {
    const Steps tasks = load_file(*file, site, frame);
    own.body.insert(own.body.end(), tasks.begin(), tasks.end());
  }
  steps.emplace_back(std::make_shared<const Block>(std::move(own)));
  return steps;
}

Steps Builder::load_role(const RoleCall& call, const Site& site) {
  Site within = inside(site, call.keywords);
  within.role = use_role(call, site);
  if (!call.is_dependency) additions_.roles.push_back(within.role);
  if (call.is_public) additions_.public_roles.push_back(within.role);
  const std::string frame =
      fmt::format("in the role '{}', named at {}", call.name, position_of(call.origin));
  return nested(frame, [&] { return load_role_content(call, within, frame); });
}

Steps Builder::load_role_entry(const data::Value& entry, const Site& site) {
  RoleCall call = read_role_entry(entry, site);
  call.is_public = !library_.settings().private_role_vars;
  return load_role(call, site);
}

Steps Builder::load_role_task(const TaskSpec& task, const data::Dict& arguments, const Site& site) {
  RoleCall call = read_role_task(task, arguments);
  call.variables = task.scope ? task.scope->variables : site.scope->variables;
  return load_role(call, site);
}

}  // namespace drover::playbook
