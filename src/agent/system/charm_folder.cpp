#include "agent/system/charm_folder.hpp"

#include <ranges>
#include <set>

#include "base/codec.hpp"
#include "charm/archive.hpp"

namespace drover::agent {
namespace {

constexpr const char* charm_id_file = "charm.id";
constexpr const char* charm_list_file = "charm.files";

/// In this order, a folder comes before what is in it.
using FileList = std::set<std::string>;

FileList files_under(const fs::path& folder) {
  FileList files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    files.insert(entry.path().lexically_relative(folder));
    if (!entry.is_symlink()) sync_path(entry.path());
  }
  return files;
}

bool is_real_folder(const fs::path& path) {
  return fs::is_directory(fs::symlink_status(path));
}

/// A hook may have put a link where a folder was, and nothing is removed through one.
void remove_outdated(const fs::path& root, const std::string& name) {
  const fs::path folder = (root / name).parent_path();
  if (fs::weakly_canonical(folder) != folder) return;
  if (!is_real_folder(root / name) || fs::is_empty(root / name)) fs::remove(root / name);
}

void move_into_place(const fs::path& from, const fs::path& to) {
  if (is_real_folder(from)) {
    if (!is_real_folder(to)) fs::remove(to);
    fs::create_directory(to);
    return;
  }
  if (is_real_folder(to)) remove_tree(to);
  fs::rename(from, to);
}

}  // namespace

std::string CharmFolder::id() const {
  return fs::exists(unit_folder_ / charm_id_file) ? read_file(unit_folder_ / charm_id_file) : "";
}

void CharmFolder::install(const std::string& id, std::string_view archive) const {
  const fs::path staged = unit_folder_ / "charm.new";
  const fs::path list = unit_folder_ / charm_list_file;
  remove_tree(staged);
  charm::unpack(archive, staged);
  const FileList files = files_under(staged);

  FileList old_and_new = fs::exists(list) ? decode<FileList>(read_file(list)) : FileList();
  old_and_new.insert(files.begin(), files.end());
  fs::remove(unit_folder_ / charm_id_file);
  replace_file(list, encode(old_and_new));

  fs::create_directory(path());
  const fs::path root = fs::canonical(path());
  for (const std::string& name : std::views::reverse(old_and_new)) {
    if (!files.contains(name)) remove_outdated(root, name);
  }
  for (const std::string& name : files) move_into_place(staged / name, root / name);
  for (const std::string& name : files) {
    if (is_real_folder(root / name)) sync_path(root / name);
  }
  sync_path(root);
  remove_tree(staged);
  if (files != old_and_new) replace_file(list, encode(files));
  replace_file(unit_folder_ / charm_id_file, id);
}

}  // namespace drover::agent
