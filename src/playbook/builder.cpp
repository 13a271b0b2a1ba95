#include "playbook/builder.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "playbook/action.hpp"
#include "playbook/selection.hpp"

namespace drover::playbook {
namespace {

using data::Dict;
using data::List;
using data::Value;

bool is_block(const Value& written) {
  return written.find("block") || written.find("rescue") || written.find("always");
}

/// A keyword's items over all the scopes, outermost first.
List added_up(const TaskSpec& task, std::string_view keyword) {
  List all;
  for (const Value& value : task.keyword_values(keyword)) {
    const List items = as_items(value);
    all.insert(all.begin(), items.begin(), items.end());
  }
  return all;
}

void check_meta(const TaskSpec& task) {
  static const Names actions{"clear_facts",       "clear_host_errors", "end_batch",      "end_host",
                             "end_play",          "end_role",          "flush_handlers", "noop",
                             "refresh_inventory", "reset_connection"};
  const Value written = task.arguments.get("_raw_params");
  const std::string action = data::to_str(written);
  if (!is_among(action, actions)) {
    throw placed(Error(ErrorKind::invalid, "there is no meta action '{}'", action)
                     .with_nearest(action, actions),
                 written);
  }
  if (task.is_handler && (action == "flush_handlers" || action == "end_role")) {
    throw Error(ErrorKind::invalid, "{} cannot serve as a handler", action);
  }
  if (action == "end_role" && !task.role) {
    throw Error(ErrorKind::invalid, "end_role cannot be used outside a role");
  }
}

/// Refuses what is plainly wrong in the tasks that drover's own language is made of.
void check_language_task(const TaskSpec& task) {
  const bool is_for_role = task.action == "include_role" || task.action == "import_role";
  if (task.action == "meta") check_meta(task);
  if (is_for_role && task.is_handler) {
    throw Error(ErrorKind::invalid, "{} cannot serve as a handler", task.action);
  }
  if (task.action == "import_playbook") {
    throw Error(ErrorKind::invalid, "import_playbook belongs among plays, not among tasks");
  }
  if (task.action == "include") {
    throw Error(ErrorKind::invalid, "'include' has been removed from Ansible")
        .with_hint("write include_tasks or import_tasks");
  }
  if (task.loop && (task.action == "import_tasks" || task.action == "import_role")) {
    throw Error(ErrorKind::invalid, "{} cannot loop", task.action)
        .with_hint("write {}", is_for_role ? "include_role" : "include_tasks");
  }
}

void flatten_handlers(const Steps& steps, HandlerGroup& group, const data::Warn& warn) {
  for (const Step& step : steps) {
    if (const auto* task = std::get_if<std::shared_ptr<const TaskSpec>>(&step)) {
      group.push_back(*task);
      continue;
    }
    const Block& block = *std::get<std::shared_ptr<const Block>>(step);
    if (!block.rescue.empty() || !block.always.empty()) {
      warn("'rescue' and 'always' never run among handlers; move the block to an included file");
    }
    flatten_handlers(block.body, group, warn);
  }
}

int include_depth(const TaskSpec& task) {
  int depth = 0;
  for (const Scope* level = task.scope.get(); level != nullptr; level = level->outer.get()) {
    if (level->has_parameters) ++depth;
  }
  return depth;
}

}  // namespace

Value search_layer(const RoleUse* role, const fs::path& folder, const Play& play) {
  List paths;
  const auto add = [&](const fs::path& path) {
    const Value text = path.string();
    if (std::ranges::find(paths, text) == paths.end()) paths.push_back(text);
  };
  for (; role != nullptr; role = role->parent.get()) add(role->role->folder);
  add(folder);
  add(play.folder);
  return Dict{{"ansible_search_path", std::move(paths)}};
}

Value Builder::evaluate(const Value& value, const Site& site) {
  if (!jinja::has_templates(value)) return value;
  const List overrides = library_.overrides(play_.folder);
  Sources sources{.play = &play_,
                  .scope = site.scope.get(),
                  .role = site.role.get(),
                  .public_roles = additions_.public_roles,
                  .overrides = overrides};
  if (!vars_files_) vars_files_ = library_.read_vars_files(sources, false, false);
  sources.play_files = *vars_files_;
  const Layers variables(sources, library_.settings().merge_hashes);
  try {
    return jinja::Templar(library_.engine(), variables).evaluate(value);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_supported) throw MissingPrerequisite(error);
    if (error.kind() != ErrorKind::not_found) throw;
    throw MissingPrerequisite(Error(error).with_hint(
        "this is evaluated as the play is loaded, when no host's variables or facts are known"));
  }
}

Names Builder::tags_at(const Site& site) {
  Names tags;
  for (const Scope* level = site.scope.get(); level != nullptr; level = level->outer.get()) {
    if (const Value* written = level->keywords.find("tags"))
      add_tags(evaluate(*written, site), tags);
  }
  return tags;
}

Site Builder::inside(const Site& site, const Value& written) const {
  auto scope = std::make_shared<Scope>();
  scope->outer = site.scope;
  scope->keywords = inherited_keywords(written.as_dict());
  scope->variables = variables_in(written, library_.warn());
  return {.scope = scope, .role = site.role, .is_for_handlers = site.is_for_handlers};
}

Site Builder::inside_file(const Site& site, const fs::path& file, const std::string& frame) const {
  auto scope = std::make_shared<Scope>();
  scope->outer = site.scope;
  scope->folder = file.parent_path();
  scope->search_layer = search_layer(site.role.get(), scope->folder, play_);
  scope->frame = frame;
  return {.scope = scope, .role = site.role, .is_for_handlers = site.is_for_handlers};
}

Steps Builder::nested(const std::string& frame, const std::function<Steps()>& load) {
  constexpr int most_frames = 10;
  if (depth_ >= deepest_import) {
    throw Error(ErrorKind::limit, "imports and roles are nested more than {} deep", deepest_import)
        .with_hint("a file or a role probably imports itself");
  }
  ++depth_;
  try {
    Steps steps = load();
    --depth_;
    return steps;
  } catch (Error& error) {
    if (--depth_ < most_frames) error.add_frame(frame);
    throw;
  }
}

Steps Builder::load_steps(const Value& list, const Site& site, std::string_view what) {
  if (!list.is_none() && !list.is_list()) {
    throw placed(Error(ErrorKind::invalid, "{} must be a list of tasks, not a value of type {}",
                       what, list.type_name()),
                 list);
  }
  Steps steps;
  for (const Value& written : as_items(list)) {
    const auto load = [&] {
      const Steps more = load_step(written, site);
      steps.insert(steps.end(), more.begin(), more.end());
    };
    library_.attempt(load, {written, list}, site.scope.get());
  }
  return steps;
}

void Builder::load_handlers(const Value& list, Site site) {
  site.is_for_handlers = true;
  HandlerGroup group;
  flatten_handlers(load_steps(list, site, "'handlers'"), group, library_.warn());
  if (!group.empty()) additions_.handlers.push_back(std::move(group));
}

Steps Builder::load_step(const Value& written, const Site& site) {
  if (written.is_none()) return {};
  if (!written.is_dict()) {
    throw Error(ErrorKind::invalid, "a task must be a dictionary, not a value of type {}",
                written.type_name());
  }
  return is_block(written) ? load_block(written, site) : load_task(written, site);
}

Steps Builder::load_block(const Value& written, const Site& site) {
  const Dict& keys = written.as_dict();
  library_.check_each_key(keys, keywords_of(Holder::block), "a Block");
  if (!keys.contains("block")) {
    throw Error(ErrorKind::invalid, "'rescue' and 'always' cannot be used without 'block'");
  }
  for (const Value& inner : site.is_for_handlers ? as_items(keys.get("block")) : List{}) {
    if (!is_block(inner)) continue;
    throw placed(Error(ErrorKind::invalid, "a block inside a block cannot serve as a handler"),
                 inner);
  }
  const Site within = inside(site, written);
  Block block{.body = load_steps(keys.get("block"), within, "'block'"),
              .rescue = load_steps(keys.get("rescue"), within, "'rescue'"),
              .always = load_steps(keys.get("always"), within, "'always'")};
  return {std::make_shared<const Block>(std::move(block))};
}

/// Gives the task what its site holds, and tells whether the tags select it.
bool Builder::inherit(TaskSpec& task, const Site& site) {
  task.scope = site.scope;
  task.role = site.role;
  if (site.role) task.role_folder = site.role->role->folder;
  task.when = added_up(task, "when");
  task.environment = added_up(task, "environment");
  task.module_defaults = added_up(task, "module_defaults");
  if (task.is_handler) return true;
  task.tags = tags_at(site);
  return is_selected(task.tags, library_.settings().run_tags, library_.settings().skip_tags);
}

Steps Builder::load_task(const Value& written, const Site& site) {
  auto task = std::make_shared<TaskSpec>();
  task->origin = written.origin();
  task->is_handler = site.is_for_handlers;
  task->role = site.role;
  const Dict keywords = read_action(written, *task);
  task->name = keywords.get("name");
  check_language_task(*task);
  if (task->action == "import_tasks" || task->action == "import_role") {
    return load_import(*task, written, site);
  }

  auto scope = std::make_shared<Scope>();
  scope->outer = site.scope;
  scope->keywords = inherited_keywords(keywords);
  for (const char* own : {"async", "changed_when", "delay", "failed_when", "listen", "poll",
                          "register", "retries", "until"}) {
    if (const Value value = keywords.get(own); !value.is_none()) scope->keywords.set(own, value);
  }
  scope->variables = variables_in(written, library_.warn());
  if (!inherit(*task, {.scope = scope, .role = site.role})) return {};
  return {std::shared_ptr<const TaskSpec>(std::move(task))};
}

std::shared_ptr<TaskSpec> Builder::make_task(const std::string& action, Dict arguments,
                                             const Site& site, const Value& tags) {
  auto task = std::make_shared<TaskSpec>();
  task->action = task->written_action = action;
  task->arguments = std::move(arguments);
  return inherit(*task, inside(site, Dict{{"tags", tags}})) ? task : nullptr;
}

Steps Builder::load_import(const TaskSpec& task, const Value& written, const Site& site) {
  if (task.arguments.contains("apply")) {
    throw Error(ErrorKind::invalid, "{} has no option 'apply'", task.action)
        .with_hint("imported tasks inherit the import's own keywords");
  }
  const Site within = inside(site, written);
  Dict arguments;
  for (const Value& more : task.argument_templates) {
    arguments.update(evaluate(more, within).as_dict());
  }
  arguments.update(evaluate(task.arguments, within).as_dict());
  if (task.action == "import_role") return load_role_task(task, arguments, within);

  const fs::path file = find_task_file(arguments, within);
  const std::string frame = "in the file imported at " + position_of(task.origin);
  return nested(frame, [&] { return load_file(file, within, frame); });
}

fs::path Builder::find_task_file(const Dict& arguments, const Site& site) const {
  check_keys(arguments, {"file", "apply", "_raw_params"}, "an include or import of tasks");
  const Value given = arguments.get(arguments.contains("file") ? "file" : "_raw_params");
  if (!data::is_truthy(given)) throw Error(ErrorKind::invalid, "no file of tasks is named");
  const std::string name = data::to_str(given);

  std::vector<fs::path> folders;
  const auto add = [&](const fs::path& folder) {
    if (std::ranges::find(folders, folder) == folders.end()) folders.push_back(folder);
  };
  const auto add_role = [&](const RoleUse& use) {
    if (site.is_for_handlers) add(use.role->folder / "handlers");
    add(use.role->folder / "tasks");
    add(use.role->folder);
  };
  // A role's own files come before those beside whatever called the role.
  const std::string own = site.role ? site.role->role->folder.string() + "/" : "";
  for (const Scope* level = site.scope.get(); level != nullptr; level = level->outer.get()) {
    if (level->folder.empty()) continue;
    if (site.role && !folders.empty() && !level->folder.string().starts_with(own)) {
      add_role(*site.role);
    }
    add(level->folder);
  }
  add(play_.folder / "tasks");

  Names neighbours;
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    if (fs::is_regular_file(folder / name, ignored)) return tidy_path(folder / name);
  }
  const fs::path expected = tidy_path(folders.front() / name);
  for (const auto& entry : fs::directory_iterator(expected.parent_path(), ignored)) {
    neighbours.push_back(entry.path().filename());
  }
  Error error(ErrorKind::not_found, "Could not find or access '{}'", expected.string());
  const auto nearest = closest_match(expected.filename().string(), neighbours);
  throw nearest ? std::move(error).with_nearest(expected.filename(), {*nearest}) : error;
}

Steps Builder::load_file(const fs::path& file, const Site& site, const std::string& frame) {
  return load_steps(library_.loader().load(file), inside_file(site, file, frame), file.string());
}

std::pair<Steps, std::string> Builder::load_include(const TaskSpec& include, const Dict& arguments,
                                                    const Dict& loop_variables) {
  if (include_depth(include) >= deepest_include) {
    throw Error(ErrorKind::limit, "includes are nested more than {} deep", deepest_include)
        .with_hint("a file or a role probably includes itself without end");
  }
  // The included tasks inherit from what is around the include, but not from the include itself.
  auto scope = std::make_shared<Scope>();
  scope->outer = include.scope->outer;
  scope->has_parameters = true;
  Dict parameters =
      include.scope->variables.is_dict() ? include.scope->variables.as_dict() : Dict{};
  parameters.update(loop_variables);
  scope->variables = std::move(parameters);
  if (const Value* collections = include.scope->keywords.find("collections")) {
    scope->keywords.set("collections", *collections);
  }
  Site site{.scope = scope, .role = include.role, .is_for_handlers = include.is_handler};

  if (const Value apply = include.arguments.get("apply"); !apply.is_none()) {
    if (!apply.is_dict()) throw Error(ErrorKind::invalid, "'apply' must be a dictionary");
    check_keys(apply.as_dict(), keywords_of(Holder::block), "'apply'");
    site = inside(site, apply);
  }
  if (include.action == "include_role") {
    Steps steps = load_role_task(include, arguments, site);
    return {std::move(steps),
            data::to_str(arguments.get(arguments.contains("name") ? "name" : "role"))};
  }
  const fs::path file = find_task_file(arguments, site);
  return {load_file(file, site, "in the file included at " + position_of(include.origin)), file};
}

}  // namespace drover::playbook
