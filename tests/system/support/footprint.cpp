#include "system/support/footprint.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "base/text.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/local/cgroup.hpp"
#include "system/support/program.hpp"

namespace drover::system {
namespace {

// Any process may end while /proc is read, and then these find nothing.

std::string proc_text(const fs::path& file) {
  std::string text;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) text += line + "\n";
  return text;
}

std::vector<fs::path> proc_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
    entries.push_back(entry->path());
  }
  return entries;
}

std::string proc_link(const fs::path& link) {
  std::error_code gone;
  return fs::read_symlink(link, gone);
}

std::string process_label(const fs::path& process) {
  return fmt::format("process {} ({})", process.filename().string(),
                     trim(proc_text(process / "comm")));
}

}  // namespace

std::vector<pid_t> family_of(pid_t process) {
  std::vector<pid_t> family{process};
  for (std::size_t next = 0; next < family.size(); ++next) {
    std::ranges::copy(provider::children_of(family[next]), std::back_inserter(family));
  }
  return family;
}

Footprint::Footprint(const controller::Home& home,
                     const std::vector<provider::MachineFolder>& machines)
    : home_(home.root()) {
  if (const auto controller = home.controller_pid()) add_process(*controller);
  for (const provider::MachineFolder& machine : machines) {
    for (const pid_t process : family_of(machine.keeper().value())) add_process(process);
    cgroups_.push_back(provider::cgroup_of(machine));
  }
}

void Footprint::add_process(pid_t process) {
  const fs::path folder = fmt::format("/proc/{}", process);
  processes_[process_label(folder)] = watch_process(process);
  for (const char* kind : {"ns/cgroup", "ns/ipc", "ns/mnt", "ns/net", "ns/pid", "ns/uts"}) {
    const std::string name = proc_link(folder / kind);
    if (name.empty() || name == proc_link(fs::path("/proc/self") / kind)) continue;
    namespaces_.emplace(name, open((folder / kind).c_str(), O_RDONLY | O_CLOEXEC));
  }
}

/// A namespace lasts while a process is in it, has it open, or has it mounted.
void Footprint::find_traces_in(const fs::path& process, std::set<std::string>& found) const {
  std::string held = proc_text(process / "mountinfo");
  if (held.find(home_) != std::string::npos) found.insert("mount of " + process_label(process));
  if (proc_text(process / "cmdline").find(home_) != std::string::npos ||
      proc_link(process / "cwd").starts_with(home_.string())) {
    found.insert(process_label(process));
  }
  if (process.filename() != std::to_string(getpid())) {
    for (const fs::path& link : proc_entries(process / "ns")) held += proc_link(link);
    for (const fs::path& link : proc_entries(process / "fd")) held += proc_link(link);
  }
  for (const auto& [name, handle] : namespaces_) {
    if (held.find(name) != std::string::npos) found.insert("namespace " + name);
  }
}

Words Footprint::remains() const {
  std::set<std::string> found;
  for (const auto& [label, process] : processes_) {
    if (!has_ended(process)) found.insert(label);
  }
  for (const fs::path& entry : proc_entries("/proc")) {
    if (parse_integer(entry.filename().string())) find_traces_in(entry, found);
  }
  for (const fs::path& cgroup : cgroups_) {
    if (fs::exists(cgroup)) found.insert("cgroup " + cgroup.string());
  }
  for (const fs::path& entry : proc_entries(home_)) found.insert("file " + entry.string());
  return {found.begin(), found.end()};
}

}  // namespace drover::system
