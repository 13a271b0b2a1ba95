#include "controller/home/layout.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace drover::controller {
namespace {

template <typename Saved>
std::optional<Saved> load_saved(const fs::path& file) {
  try {
    return decode<Saved>(read_file(file));
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_found) return std::nullopt;
    if (error.kind() != ErrorKind::invalid) throw;
    throw Error(ErrorKind::invalid, "{} is damaged: {}", file.string(), error.message());
  }
}

}  // namespace

fs::path state_folder_in(const fs::path& root) {
  return root / "controller";
}

fs::path lock_file_in(const fs::path& root) {
  return state_folder_in(root) / "drover.lock";
}

fs::path settings_file_in(const fs::path& root) {
  return state_folder_in(root) / "settings.json";
}

fs::path credentials_file_in(const fs::path& root) {
  return state_folder_in(root) / "credentials.json";
}

fs::path secrets_key_file_in(const fs::path& root) {
  return state_folder_in(root) / "secrets.key";
}

fs::path mark_file_in(const fs::path& root) {
  return state_folder_in(root) / "mark";
}

fs::path peers_file_in(const fs::path& root) {
  return state_folder_in(root) / "peers.json";
}

fs::path restore_mark_in(const fs::path& root) {
  return state_folder_in(root) / "restoring";
}

std::optional<SavedSettings> load_settings(const fs::path& root) {
  return load_saved<SavedSettings>(settings_file_in(root));
}

void save_settings(const fs::path& root, const SavedSettings& settings) {
  replace_file(settings_file_in(root), encode(settings), 0644);
}

SavedCredentials load_credentials(const fs::path& root) {
  const fs::path file = credentials_file_in(root);
  if (auto credentials = load_saved<SavedCredentials>(file)) return std::move(*credentials);
  throw Error(ErrorKind::not_found, "{} is missing", file.string())
      .with_hint("restore it from a backup, or start afresh with `drover kill-controller`");
}

void give_to_owner_of(const fs::path& root, const fs::path& path) {
  struct stat home{};
  if (geteuid() != 0) return;
  if (stat(root.c_str(), &home) != 0 || lchown(path.c_str(), home.st_uid, home.st_gid) != 0) {
    throw errno_error("hand over " + path.string());
  }
}

void make_state_folder(const fs::path& root) {
  make_private_folder(state_folder_in(root));
  give_to_owner_of(root, state_folder_in(root));
  write_file(lock_file_in(root), "", 0600);
  give_to_owner_of(root, lock_file_in(root));
}

std::vector<fs::path> paths_in(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  return {fs::directory_iterator(folder), {}};
}

void clear_state_folder(const fs::path& root) {
  for (const fs::path& path : paths_in(state_folder_in(root))) {
    if (path != lock_file_in(root) && path != restore_mark_in(root)) remove_tree(path);
  }
}

std::vector<std::string> load_peers(const fs::path& root) {
  try {
    return decode<std::vector<std::string>>(read_file(peers_file_in(root)));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace drover::controller
