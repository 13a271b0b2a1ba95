#include "provider/local/cgroup.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "provider/local/system_call.hpp"

namespace drover::provider {
namespace {

void await_empty_cgroup(const fs::path& cgroup) {
  constexpr Duration patience = 2min;
  const Descriptor events = open_file(cgroup / "cgroup.events", O_RDONLY);
  while (read_to_end(events.get()).find("populated 0") == std::string::npos) {
    pollfd change{.fd = events.get(), .events = POLLPRI};
    if (poll(&change, 1, patience.count()) == 0) {
      throw Error(ErrorKind::timed_out, "the processes in {} do not end", cgroup.string());
    }
    lseek(events.get(), 0, SEEK_SET);
  }
}

/// A cgroup's files cannot be removed; they go with the folder.
void remove_empty_cgroup(const fs::path& cgroup) {
  for (const fs::directory_entry& entry : fs::directory_iterator(cgroup)) {
    if (entry.is_directory()) remove_empty_cgroup(entry.path());
  }
  checked(rmdir(cgroup.c_str()), "remove " + cgroup.string());
}

}  // namespace

fs::path cgroup_of(const MachineFolder& machine) {
  const fs::path hybrid = "/sys/fs/cgroup/unified";
  const fs::path top = fs::exists(hybrid / "cgroup.controllers") ? hybrid : hybrid.parent_path();
  return top /
         fmt::format("drover-{}-{}", machine.model_folder().filename().string(), machine.id());
}

void join_cgroup(const fs::path& cgroup) {
  const fs::path parent = cgroup.parent_path();
  if (!fs::exists(parent / "cgroup.controllers")) {
    throw Error(ErrorKind::not_supported, "no cgroup v2 tree is mounted at {}", parent.string());
  }
  fs::create_directory(cgroup);
  if (!fs::exists(cgroup / "cgroup.kill")) {
    fs::remove(cgroup);
    throw Error(ErrorKind::not_supported, "cgroups cannot be killed: Linux 5.14 is needed");
  }
  write_file(cgroup / "cgroup.procs", "0");
}

void remove_cgroup(const fs::path& cgroup) {
  if (!fs::exists(cgroup)) return;
  write_file(cgroup / "cgroup.kill", "1");
  await_empty_cgroup(cgroup);
  remove_empty_cgroup(cgroup);
}

}  // namespace drover::provider
