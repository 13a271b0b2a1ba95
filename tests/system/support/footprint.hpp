#pragma once

#include <set>

#include "controller/home/home.hpp"
#include "provider/hosted/machine_folder.hpp"
#include "system/support/status.hpp"

namespace drover::system {

/// A process and all that are below it, parents first.
std::vector<pid_t> family_of(pid_t process);

/// What a running controller and its machines have on this host.
class Footprint {
 public:
  Footprint(const controller::Home& home, const std::vector<provider::MachineFolder>& machines);

  /// What is still there, a line each: "process 12 (systemd)", "namespace ...", "mount ...",
  /// "cgroup ..." or "file ...".
  Words remains() const;

 private:
  void add_process(pid_t process);
  void find_traces_in(const fs::path& process, std::set<std::string>& found) const;

  fs::path home_;
  std::map<std::string, Descriptor> processes_;
  std::vector<fs::path> cgroups_;

  /// Held open, since the kernel would give a namespace's number to another test's new one.
  std::map<std::string, Descriptor> namespaces_;
};

}  // namespace drover::system
