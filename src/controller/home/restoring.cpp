// A home while a backup is put back into it.

#include <fcntl.h>

#include <algorithm>

#include "base/locking.hpp"
#include "controller/home/home.hpp"
#include "controller/home/layout.hpp"

namespace drover::controller {
namespace {

/// A model's is named by its UUID, and the local provider's trial has one of its own.
bool is_providers_folder(const fs::path& path) {
  const std::string name = path.filename();
  constexpr std::size_t length_of_uuid = 36;
  return name.starts_with("trial-") ||
         (name.size() == length_of_uuid &&
          name.find_first_not_of("0123456789abcdef-") == std::string::npos);
}

}  // namespace

void Home::check_restorable() const {
  const auto is_lock = [&](const fs::path& path) { return path == lock_file_in(root_); };
  if (!fs::exists(restore_mark_in(root_)) &&
      !std::ranges::all_of(paths_in(state_folder_in(root_)), is_lock)) {
    throw Error(ErrorKind::refused, "{} has a controller already", root_.string())
        .with_hint(
            "a restore overwrites nothing: use another DROVER_HOME, or stop this controller and "
            "move {} away",
            state_folder_in(root_).string());
  }
  if (!std::ranges::all_of(paths_in(machines_folder()), is_providers_folder)) {
    throw Error(ErrorKind::refused, "{} holds files that are not drover's",
                machines_folder().string())
        .with_hint("set DROVER_HOME to a folder of its own");
  }
}

std::unique_ptr<HomeLock> Home::begin_restore() const {
  make_private_folder(root_);
  const Descriptor turn = lock_exclusively(open_file(root_, O_RDONLY | O_DIRECTORY), root_);
  check_restorable();
  make_state_folder(root_);
  auto lock = std::make_unique<HomeLock>(*this);
  write_file(restore_mark_in(root_), "");
  sync_path(state_folder_in(root_));
  clear_state_folder(root_);
  return lock;
}

void Home::put_back(const fs::path& path_in_home, const std::string& content) const {
  replace_file(root_ / path_in_home, content);
  give_to_owner_of(root_, root_ / path_in_home);
}

void Home::finish_restore(const HomeSettings& settings) const {
  save_settings(root_, {.provider = settings.provider,
                        .listen = settings.listen,
                        .has_listened = true,
                        .provider_options = settings.provider_options,
                        .store = settings.store});
  fs::remove(restore_mark_in(root_));
  sync_path(state_folder_in(root_));
  sync_path(root_);
}

}  // namespace drover::controller
