#include "role/packing/cargo.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "role/packing/project_files.hpp"

namespace drover::role::packing {
namespace {

using playbook::is_among;
using playbook::Role;

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// `path`, if `from` were moved to `to`.
fs::path moved(const fs::path& path, const fs::path& from, const fs::path& to) {
  return path == from ? to : to / path.lexically_relative(from);
}

/// Its path is from the top of a role or a collection.
bool serves_a_run(const fs::path& member) {
  if (member == "meta/.galaxy_install_info") return false;  // It has the time of the download.
  if (member.has_parent_path()) return true;
  const std::string name = member.string();
  return !name.starts_with('.') &&
         !is_among(to_upper(member.stem().string()), {"README", "CHANGELOG"}) &&
         !is_among(name, {"molecule", "tests", "docs", "changelogs", "ansible.cfg", "bundle.yaml",
                          definition_file});
}

/// Whether a charm has a use of its own for that name at its top.
bool is_reserved(const fs::path& name) {
  return is_among(name.string(), {"dispatch", "hooks", "revision", "metadata.yaml", "config.yaml",
                                  "actions.yaml", "ansible.cfg", manifest_file, templates_file});
}

/// Empty for a role whose name is a path that leads out of the search path.
fs::path place_on_search_path(const std::string& name) {
  const fs::path place = (fs::path(roles_folder) / name / "").lexically_normal().parent_path();
  return place.has_parent_path() && lies_in(place, roles_folder) ? place : fs::path();
}

fs::path place_of_collection(const std::string& name) {
  return fs::path(collections_folder) / "ansible_collections" / join(split(name, '.'), "/");
}

/// The folder of the collection that a file is in. Empty if it is in none.
fs::path collection_holding(const fs::path& file) {
  fs::path folder = file;
  while (folder.has_relative_path() &&
         folder.parent_path().parent_path().filename() != "ansible_collections") {
    folder = folder.parent_path();
  }
  return folder.has_relative_path() ? folder : fs::path();
}

}  // namespace

Cargo::Cargo(Study& study, const PythonNeeds& python, std::vector<fs::path> withheld,
             data::Warn warn)
    : study_(study),
      withheld_(std::move(withheld)),
      warn_(std::move(warn)),
      collections_(with_dependencies(python.collections, study)) {
  sort_roles();
  std::set<fs::path> files = named_files_of(study, python.is_needed);
  for (const fs::path& read : study.files_read()) {
    const fs::path file = playbook::tidy_path(read);
    const fs::path collection = collection_holding(file);
    if (is_packed_whole(file) || !fs::exists(file)) continue;
    if (collection.empty() || lies_in(study.folder(), collection)) {
      files.insert(file);
    } else {
      collections_.emplace(fmt::format("{}.{}", collection.parent_path().filename().string(),
                                       collection.filename().string()),
                           collection);
    }
  }
  choose_mirror(files);

  for (const auto& [name, folder] : collections_) add_collection(name, folder);
  for (const auto& [key, role] : roles_) {
    if (!idle_roles_.contains(role)) add_role(*role);
  }
  for (const fs::path& file : files) add_path(file, place_of(file));
  for (const SharedRole& role : idle_roles_) add_idle_role(*role);
  if (python.is_needed) add_configured_plugins();
}

void Cargo::sort_roles() {
  for (const SharedRole& role : study_.roles())
    roles_.try_emplace({role->name, role->folder}, role);
  if (const SharedRole& role = study_.role()) roles_.try_emplace({role->name, role->folder}, role);
  const auto add_idle = [&](const SharedRole& role) {
    if (roles_.try_emplace({role->name, role->folder}, role).second) idle_roles_.insert(role);
  };
  for (const playbook::Play& play : study_.idle_plays()) {
    for (const auto& use : play.roles) {
      add_idle(use->role);
      std::ranges::for_each(use->dependencies, add_idle);
    }
  }
  for (const auto& [key, role] : roles_) {
    if (!role->collection.empty())
      collections_.emplace(role->collection, role->folder.parent_path().parent_path());
    if (!name_of(*role).starts_with('/')) continue;
    throw Error(ErrorKind::not_supported,
                "the role {} is named by its absolute path, which a unit does not have", role->name)
        .with_hint("name it by a relative path, or put its folder in roles_path");
  }
}

std::string Cargo::name_of(const Role& role) const {
  const bool is_given_by_path = study_.role() && role.folder == study_.definition().role_folder &&
                                role.name == study_.role()->name;
  return is_given_by_path ? role.folder.filename().string() : role.full_name();
}

void Cargo::choose_mirror(const std::set<fs::path>& files) {
  std::vector<fs::path> paths{study_.folder()};
  std::ranges::copy_if(files, std::back_inserter(paths),
                       [&](const fs::path& file) { return !is_packed_whole(file); });
  for (const auto& [key, role] : roles_) {
    if (role->collection.empty() && place_on_search_path(name_of(*role)).empty())
      paths.push_back(role->folder);
  }
  project_ = study_.folder();
  for (const fs::path& path : paths) {
    while (!lies_in(path, project_)) project_ = project_.parent_path();
  }
  const auto is_in_the_way = [&](const fs::path& path) {
    return is_reserved(*path.lexically_relative(project_).begin());
  };
  if (std::ranges::any_of(paths, is_in_the_way)) mirror_ = "project";
}

fs::path Cargo::mirrored(const fs::path& file) const {
  return moved(file, project_, mirror_);
}

fs::path Cargo::place_of_role(const Role& role) const {
  if (!role.collection.empty()) return place_of_collection(role.collection) / "roles" / role.name;
  const fs::path place = place_on_search_path(name_of(role));
  return place.empty() ? mirrored(role.folder) : place;
}

bool Cargo::is_packed_whole(const fs::path& file) const {
  return std::ranges::any_of(roles_,
                             [&](const auto& role) { return lies_in(file, role.second->folder); });
}

fs::path Cargo::place_of(const fs::path& file) const {
  for (const auto& [key, role] : roles_) {
    if (lies_in(file, role->folder)) return moved(file, role->folder, place_of_role(*role));
  }
  return mirrored(file);
}

fs::path Cargo::source_of(const std::string& member) const {
  for (const auto& [place, source] : std::views::reverse(sources_)) {
    if (lies_in(member, place)) return moved(member, place, source);
  }
  return member;
}

void Cargo::add(const fs::path& place, charm::Member member) {
  const std::string path = charm::member_path(place);
  if (path.empty()) return;
  const auto known = contents_.find(path);
  if (known == contents_.end()) {
    contents_.emplace(path, std::move(member));
  } else if (known->second != member) {
    throw Error(ErrorKind::already_exists, "{} and another file would both be the charm's '{}'",
                source_of(path).string(), path)
        .with_hint("rename one of them; a unit has one folder for all roles");
  }
}

bool Cargo::may_leave(const fs::path& file) const {
  std::error_code missing;
  if (std::ranges::none_of(
          withheld_, [&](const fs::path& other) { return fs::equivalent(file, other, missing); }))
    return true;
  warn_(fmt::format("{} gives a vault's password, so it is not packed", file.string()));
  return false;
}

void Cargo::add_path(const fs::path& source, const fs::path& place,
                     const charm::MemberFilter& is_wanted) {
  // It is there already, or is behind a link that is.
  const std::string path = charm::member_path(place);
  if (!is_wanted && (contents_.contains(path) || charm::follow_links(contents_, path) != path))
    return;
  if (!fs::is_directory(source)) {
    if (may_leave(source)) add(place, charm::read_member_file(source));
  } else {
    add(place, {.kind = charm::Member::Kind::folder});
    const auto is_packed = [&](const fs::path& member) {
      return (!is_wanted || is_wanted(member)) && may_leave(source / member);
    };
    for (auto& [name, member] : charm::read_folder(source, is_packed))
      add(place / name, std::move(member));
  }
  sources_.emplace(place, source);
}

void Cargo::add_role(const Role& role) {
  add_path(role.folder, place_of_role(role), serves_a_run);
}

/// A unit loads every play, but it gets none of the values and files that are meant for others.
void Cargo::add_idle_role(const Role& role) {
  const fs::path place = place_of_role(role);
  add_path(role.folder, place, [](const fs::path& member) {
    return serves_a_run(member) &&
           is_among(member.begin()->string(), {"handlers", "meta", "tasks"});
  });
  for (const fs::path& file : study_.files_read()) {
    if (lies_in(file, role.folder) && !contents_.contains(place_of(file))) add(place_of(file), {});
  }
}

/// Its roles are packed only if they are used.
void Cargo::add_collection(const std::string& name, const fs::path& folder) {
  add_path(folder, place_of_collection(name),
           [](const fs::path& member) { return serves_a_run(member) && member != "roles"; });
}

/// Those that ansible.cfg names go where a unit finds them without it.
void Cargo::add_configured_plugins() {
  const settings::Settings& settings = study_.settings();
  for (const auto& [name, folders] : {std::pair{"library", &settings.module_path},
                                      {"action_plugins", &settings.action_plugin_path},
                                      {"filter_plugins", &settings.filter_plugin_path},
                                      {"lookup_plugins", &settings.lookup_plugin_path},
                                      {"test_plugins", &settings.test_plugin_path}}) {
    const fs::path place = play_folder() / name;
    const auto is_new = [&](const fs::path& member) { return !contents_.contains(place / member); };
    for (const fs::path& folder : *folders) {
      if (fs::is_directory(folder)) add_path(folder, place, is_new);
    }
  }
}

}  // namespace drover::role::packing
