// Storage and resources on the real machine.

#include "agent/system/system_host.hpp"
#include "async/descriptors.hpp"
#include "wire/names.hpp"

namespace drover::agent {

fs::path SystemHost::storage_folder(const std::string& id) const {
  if (id.empty() || id.find('.') != id.npos)
    throw Error(ErrorKind::invalid, "'{}' is not the id of storage", id);
  return folder_ / "storage" / wire::flat_name(id);
}

std::string SystemHost::storage_path(const std::string& id, const std::string& location) const {
  return owns_system_ && !location.empty() ? location : storage_folder(id).string();
}

void SystemHost::attach_storage(const std::string& id, const wire::uniter::StorageView& storage) {
  const fs::path folder = storage_folder(id);
  const auto free_mb = static_cast<std::int64_t>(fs::space(folder_).available >> 20U);
  if (!fs::exists(folder) && free_mb < storage.size_mb) {
    throw Error(ErrorKind::limit, "storage {} needs {} MB, and the machine has {} MB free", id,
                storage.size_mb, free_mb);
  }
  fs::create_directories(folder);

  const fs::path link = storage_path(id, storage.location);
  if (link == folder || (fs::is_symlink(link) && fs::read_symlink(link) == folder)) return;
  // A link to other storage is left by a unit that was forced out.
  const bool is_left_over =
      fs::is_symlink(link) && fs::read_symlink(link).parent_path() == folder.parent_path();
  if (!is_left_over && fs::exists(link) && !fs::is_empty(link)) {
    throw Error(ErrorKind::refused, "cannot put storage {} at {}, which holds other files", id,
                link.string());
  }
  fs::remove(link);
  fs::create_directories(link.parent_path());
  fs::create_directory_symlink(folder, link);
}

void SystemHost::detach_storage(const std::string& id, const std::string& location) {
  const fs::path link = storage_path(id, location);
  if (fs::is_symlink(link) && fs::read_symlink(link) == storage_folder(id)) fs::remove(link);
}

Task<void> SystemHost::destroy_storage(std::string id) {
  co_await async::off_loop([&] { remove_tree(storage_folder(id)); });
}

Task<std::optional<std::string>> SystemHost::keep_resource(std::string unit, std::string name,
                                                           wire::uniter::Piece first,
                                                           std::optional<std::string> bytes) {
  const fs::path folder = folder_of(unit) / "resources" / name;
  const fs::path mark = folder.string() + ".digest";
  const fs::path file = folder / first.file_name;
  if (bytes) {
    co_await async::off_loop([&] {
      fs::create_directories(folder);
      fs::remove(mark);
      replace_file(file, *bytes, 0644);
      replace_file(mark, first.digest);
    });
  }
  const bool is_kept = fs::exists(file) && fs::exists(mark) && read_file(mark) == first.digest;
  co_return is_kept ? std::optional(file.string()) : std::nullopt;
}

}  // namespace drover::agent
