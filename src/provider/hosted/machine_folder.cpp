#include "provider/hosted/machine_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/locking.hpp"

namespace drover::provider {

DROVER_FIELDS(Tag, machine, nonce)
DROVER_FIELDS(Instance, id, tag, addresses)

namespace {

constexpr const char* record_file = "instance.json";
constexpr const char* ports_file = "ports.json";
constexpr const char* keeper_lock_file = "keeper.lock";

/// Empty if there is no such file.
Descriptor open_if_there(const fs::path& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno != ENOENT) throw errno_error("open " + path.string());
  return file;
}

template <typename T>
std::optional<T> read_if_there(const fs::path& path) {
  const Descriptor file = open_if_there(path);
  if (!file) return std::nullopt;
  try {
    return decode<T>(read_to_end(file.get()));
  } catch (const Error& error) {
    throw Error(ErrorKind::failed, "{} is damaged: {}", path.string(), error.message());
  }
}

}  // namespace

std::vector<MachineFolder> MachineFolder::all_in(const fs::path& model_folder) {
  std::vector<MachineFolder> folders;
  if (!fs::exists(model_folder)) return folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(model_folder)) {
    if (entry.is_directory()) folders.emplace_back(entry.path());
  }
  return folders;
}

std::optional<Instance> MachineFolder::record() const {
  return read_if_there<Instance>(path_ / record_file);
}

void MachineFolder::write_record(const Instance& instance) const {
  replace_file(path_ / record_file, encode(instance));
}

Instance MachineFolder::instance() const {
  if (std::optional<Instance> found = record()) return *found;
  throw Error(ErrorKind::not_found, "there is no instance {}", id());
}

wire::Ports MachineFolder::ports() const {
  return read_if_there<wire::Ports>(path_ / ports_file).value_or(wire::Ports{});
}

void MachineFolder::write_ports(const wire::Ports& ports) const {
  replace_file(path_ / ports_file, encode(ports));
}

Descriptor MachineFolder::lock() const {
  Descriptor folder = open_if_there(path_);
  return folder ? lock_exclusively(std::move(folder), path_) : Descriptor();
}

Descriptor MachineFolder::lock_ports() const {
  // The record is never replaced, so it serves as a second thing to lock.
  return lock_exclusively(path_ / record_file);
}

std::optional<pid_t> MachineFolder::keeper() const {
  const Descriptor file = open_if_there(path_ / keeper_lock_file);
  if (!file) return std::nullopt;
  struct flock holder{.l_type = F_WRLCK};
  if (fcntl(file.get(), F_GETLK, &holder) != 0) throw errno_error("find the keeper of " + id());
  if (holder.l_type == F_UNLCK) return std::nullopt;
  if (holder.l_pid <= 0) {
    throw Error(ErrorKind::refused, "instance {} runs in another process namespace", id())
        .with_hint("run the controller where it ran when it started this machine");
  }
  return holder.l_pid;
}

Descriptor MachineFolder::become_keeper() const {
  Descriptor file = open_file(path_ / keeper_lock_file, O_RDWR | O_CREAT);
  struct flock whole{.l_type = F_WRLCK};
  if (fcntl(file.get(), F_SETLK, &whole) != 0) throw errno_error("become the keeper of " + id());
  return file;
}

void MachineFolder::remove() const {
  if (!fs::exists(path_)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (entry.path().filename() != record_file) remove_tree(entry.path());
  }
  remove_tree(path_);
}

}  // namespace drover::provider
