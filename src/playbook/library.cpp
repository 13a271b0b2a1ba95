#include "playbook/library.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "data/python.hpp"
#include "jinja/plugins.hpp"

namespace drover::playbook {
namespace {

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_file(const fs::path& path) {
  return is_there(path) && !is_folder(path);
}

Names names_in(const std::vector<fs::path>& folders) {
  std::set<std::string> names;
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      names.insert(entry.path().filename());
    }
  }
  return {names.begin(), names.end()};
}

/// "geerlingguy.nginx" has two parts.
bool is_galaxy_name(const std::string& name, std::size_t parts) {
  return split(name, '.').size() == parts && name.find('/') == std::string::npos;
}

std::optional<fs::path> first_vars_file(const data::List& names, const fs::path& folder) {
  for (const data::Value& name : names) {
    for (const fs::path& base : {folder / "vars", folder}) {
      if (const fs::path path = base / data::to_str(name); is_file(path)) return tidy_path(path);
    }
  }
  return std::nullopt;
}

}  // namespace

fs::path tidy_path(const fs::path& path) {
  const fs::path tidy = fs::absolute(path.empty() ? "." : path).lexically_normal();
  return tidy.has_filename() ? tidy : tidy.parent_path();
}

std::optional<fs::path> role_file(const Role& role, const std::string& subfolder,
                                  const std::string& name) {
  const fs::path folder = role.folder / subfolder;
  std::string stem = tidy_path(folder / (name.empty() ? "main" : name));
  if (!stem.starts_with(role.folder.string() + "/")) {
    throw Error(ErrorKind::invalid,
                "cannot load '{}' as it is not inside the expected role path {}", name,
                folder.string());
  }
  const bool takes_folder = subfolder == "defaults" || subfolder == "vars";
  if (!name.empty() && is_file(stem)) return stem;
  for (const char* ending : {".yml", ".yaml", ".json", ""}) {
    fs::path path = stem + ending;
    if (takes_folder ? is_there(path) : is_file(path)) return path;
  }
  if (name.empty() || name == "main") return std::nullopt;
  throw Error(ErrorKind::not_found, "the role '{}' has no {}/{}", role.name, subfolder, name)
      .with_nearest(name + ".yml", names_in({folder}));
}

std::optional<fs::path> collection_in(const fs::path& root, const std::string& collection) {
  const Names parts = split(collection, '.');
  if (parts.size() != 2) return std::nullopt;
  fs::path folder = tidy_path(root);
  if (folder.filename() != "ansible_collections") folder /= "ansible_collections";
  folder = folder / parts[0] / parts[1];
  return is_folder(folder) ? std::optional(folder) : std::nullopt;
}

void Library::attempt(const std::function<void()>& load, const data::List& places,
                      const Scope* scope) {
  ++attempts_;
  try {
    load();
    --attempts_;
  } catch (Error& error) {
    --attempts_;
    for (const data::Value& place : places) error = placed(error, place);
    // Going on inside a file that imports itself twice would never end.
    if (faults_ == nullptr || (error.kind() == ErrorKind::limit && attempts_ > 0)) throw;
    for (; scope != nullptr; scope = scope->outer.get()) {
      if (!scope->frame.empty()) error.add_frame(scope->frame);
    }
    const bool is_uncertain = dynamic_cast<const MissingPrerequisite*>(&error) != nullptr ||
                              error.kind() == ErrorKind::refused ||
                              error.kind() == ErrorKind::denied;
    faults_->push_back({.error = error,
                        .is_certain = !is_uncertain,
                        .left_out = places.empty() ? data::Value() : places.front()});
  }
}

void Library::check_each_key(const data::Dict& written, const Names& valid, std::string_view what) {
  if (faults_ == nullptr) return check_keys(written, valid, what);
  for (const data::Dict::Entry& entry : written) {
    attempt([&] { check_keys({entry}, valid, what); });
  }
}

std::optional<fs::path> Library::in_collections(const std::string& collection,
                                                const fs::path& inside,
                                                const fs::path& playbook_folder) const {
  std::vector<fs::path> roots{playbook_folder / "collections"};
  roots.insert(roots.end(), settings_.collections_path.begin(), settings_.collections_path.end());
  for (const fs::path& root : roots) {
    const std::optional<fs::path> folder = collection_in(root, collection);
    if (folder && is_there(*folder / inside)) return *folder / inside;
  }
  // Those that came with Ansible are where only its Python knows.
  jinja::Plugins* plugins = engine_.options().plugins;
  const auto folder = plugins ? plugins->collection_folder(collection) : std::nullopt;
  return folder && is_there(*folder / inside) ? std::optional(*folder / inside) : std::nullopt;
}

std::optional<fs::path> Library::collection_playbook(const std::string& name,
                                                     const fs::path& playbook_folder) const {
  const Names parts = split(name, '.');
  if (parts.size() < 3) return std::nullopt;
  const std::string inside = "playbooks/" + join(Names(parts.begin() + 2, parts.end()), "/");
  for (const char* ending : {".yml", ".yaml"}) {
    auto path = in_collections(parts[0] + "." + parts[1], inside + ending, playbook_folder);
    if (path) return path;
  }
  const bool is_a_files_name =
      is_among(parts.back(), {"yml", "yaml", "json"}) || is_there(playbook_folder / name);
  const std::string collection = parts[0] + "." + parts[1];
  if (is_galaxy_name(name, 3) && !is_a_files_name &&
      !in_collections(collection, "", playbook_folder)) {
    throw MissingPrerequisite(
        Error(ErrorKind::not_found, "the playbook '{}' was not found", name)
            .with_hint("run `ansible-galaxy collection install {}`", collection));
  }
  return std::nullopt;
}

Role Library::locate_role(const std::string& name, const RoleSearch& search) const {
  Role role;
  Names collections = search.collections;
  role.name = name;
  if (const Names parts = split(name, '.'); parts.size() == 3) {
    collections = {parts[0] + "." + parts[1]};
    role.name = parts[2];
  } else if (search.asker != nullptr && !search.asker->collection.empty()) {
    collections.insert(collections.begin(), search.asker->collection);
  }
  for (const std::string& collection : collections) {
    const auto found = in_collections(collection, "roles/" + role.name, search.playbook_folder);
    if (!found) continue;
    role.collection = collection;
    role.folder = *found;
    return role;
  }

  std::vector<fs::path> places{search.playbook_folder / "roles"};
  places.insert(places.end(), settings_.roles_path.begin(), settings_.roles_path.end());
  if (search.asker != nullptr) places.push_back(search.asker->folder.parent_path());
  places.push_back(search.playbook_folder);
  Names searched;
  for (const fs::path& place : places) {
    searched.push_back(place);
    if (!is_folder(place / name)) continue;
    role.folder = tidy_path(place / name);
    role.name = name;
    return role;
  }
  if (is_folder(name)) {
    role.folder = tidy_path(name);
    role.name = role.folder.filename();
    return role;
  }
  Error error(ErrorKind::not_found, "the role '{}' was not found in {}", name, join(searched, ":"));
  const auto nearest = closest_match(name, names_in(places));
  const std::string unless_misspelt =
      nearest ? fmt::format("did you mean '{}'? If not, ", *nearest) : "";
  for (const std::string& collection : collections) {
    if (collection == "ansible.builtin" || collection == "ansible.legacy") continue;
    if (in_collections(collection, "", search.playbook_folder)) continue;
    throw MissingPrerequisite(std::move(error).with_hint(
        "{}run `ansible-galaxy collection install {}`", unless_misspelt, collection));
  }
  if (is_galaxy_name(name, 2)) {
    throw MissingPrerequisite(std::move(error).with_hint("{}run `ansible-galaxy role install {}`",
                                                         unless_misspelt, name));
  }
  throw nearest ? std::move(error).with_nearest(name, {*nearest}) : error;
}

data::Dict Library::read_variables(const fs::path& path, data::List* files) const {
  if (!is_folder(path)) {
    const data::Value content = loader().load(path);
    if (files != nullptr && content.is_dict()) files->push_back(content);
    if (content.is_dict()) return content.as_dict();
    if (!data::is_truthy(content)) return {};
    if (content.is_list() && std::ranges::all_of(content.as_list(), &data::Value::is_dict)) {
      data::Dict joined;
      for (const data::Value& part : content.as_list()) joined.update(part.as_dict());
      return joined;
    }
    throw placed(Error(ErrorKind::invalid, "{} must hold a dictionary, not a {}", path.string(),
                       content.type_name()),
                 content);
  }
  data::Dict all;
  for (const std::string& name : names_in({path})) {
    if (name.starts_with('.') || name.ends_with('~')) continue;
    if (!is_among(fs::path(name).extension().string(), {"", ".yml", ".yaml", ".json"})) continue;
    all = data::combine_variables(all, read_variables(path / name, files), settings_.merge_hashes);
  }
  return all;
}

void Library::read_role_meta(Role& role) const {
  if (const auto file = role_file(role, "meta", "")) {
    const data::Dict meta = read_variables(*file);
    const data::Value dependencies = meta.get("dependencies");
    if (data::is_truthy(dependencies) && !dependencies.is_list()) {
      throw placed(Error(ErrorKind::invalid, "a role's 'dependencies' must be a list"),
                   dependencies);
    }
    if (dependencies.is_list()) role.dependencies = dependencies.as_list();
    role.argument_specs = meta.get("argument_specs");
    role.collections = meta.get("collections");
    const data::Value duplicates = meta.get("allow_duplicates");
    role.allows_duplicates = !duplicates.is_none() && flag_of(duplicates, "allow_duplicates");
  }
  for (const char* name : {"meta/argument_specs.yaml", "meta/argument_specs.yml"}) {
    if (!is_file(role.folder / name)) continue;
    role.argument_specs = read_variables(role.folder / name).get("argument_specs");
  }
}

std::shared_ptr<const Role> Library::role(const std::string& name, const RoleSearch& search,
                                          const RoleFiles& files) {
  Role role = locate_role(name, search);
  const Names key{role.folder, role.full_name(), files.defaults, files.vars};
  if (const auto known = roles_.find(key); known != roles_.end()) return known->second;

  if (jinja::Plugins* plugins = engine_.options().plugins; plugins && role.collection.empty())
    plugins->add_role_folder(role.folder);
  attempt([&] { read_role_meta(role); });
  if (const auto path = role_file(role, "defaults", files.defaults)) {
    attempt([&] { role.defaults = read_variables(*path, &role.defaults_files); });
  }
  if (const auto path = role_file(role, "vars", files.vars)) {
    attempt([&] { role.variables = read_variables(*path, &role.variables_files); });
  }
  return roles_[key] = std::make_shared<const Role>(std::move(role));
}

data::List Library::read_vars_files(Sources sources, bool needs_names, bool needs_files) const {
  const Play& play = *sources.play;
  data::List layers(sources.play_files.begin(), sources.play_files.end());
  for (const data::Value& entry : play.vars_files) {
    sources.play_files = layers;
    const Layers variables(sources, settings_.merge_hashes);
    const jinja::Templar templar(engine_, variables);
    std::optional<fs::path> file;
    Names tried;
    try {
      for (const data::Value& choice : as_items(entry)) {
        const data::List names = as_items(templar.evaluate(choice));
        for (const data::Value& name : names) tried.push_back(data::to_str(name));
        file = first_vars_file(names, play.folder);
        if (file) break;
      }
    } catch (const Error&) {
      if (needs_names) throw;
      continue;
    }
    if (file) {
      layers.emplace_back(read_variables(*file));
    } else if (needs_files) {
      throw placed(Error(ErrorKind::not_found, "the vars file {} was not found in {}",
                         join(tried, " or "), play.folder.string()),
                   entry);
    }
  }
  return layers;
}

}  // namespace drover::playbook
