#include "provider/local/boot.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "base/digest.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/local/cgroup.hpp"
#include "provider/local/root_file_system.hpp"
#include "provider/local/system_call.hpp"

namespace drover::provider {
namespace {

/// No namespace confines what these allow, so services would change the host by accident.
constexpr std::array host_capabilities = {CAP_SYS_TIME,      CAP_SYS_MODULE, CAP_SYS_BOOT,
                                          CAP_SYS_RAWIO,     CAP_SYSLOG,     CAP_WAKE_ALARM,
                                          CAP_AUDIT_CONTROL, CAP_AUDIT_READ, CAP_MAC_ADMIN};

Identity identity_of(const MachineFolder& machine, const fs::path& home) {
  const Instance instance = machine.instance();
  std::vector<fs::path> hidden = home_folders(read_file("/etc/passwd"));
  hidden.insert(hidden.end(), {home, machine.model_folder().parent_path()});
  return {.hostname = instance.id,
          .address = instance.addresses.private_address,
          .machine_id =
              sha256(cgroup_of(machine).filename().string() + instance.tag.nonce).substr(0, 32),
          .hidden = hidden};
}

/// Turns the first process of a new process namespace into the machine's.
void become_machine(const MachineFolder& machine, const fs::path& home, int network) {
  // In this order, the machine sees its own cgroup as the top of the tree.
  join_cgroup(cgroup_of(machine) / "machine");
  checked(unshare(CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC), "make namespaces");
  checked(setns(network, CLONE_NEWNET), "enter the machine's network");

  const Identity identity = identity_of(machine, home);
  checked(sethostname(identity.hostname.data(), identity.hostname.size()), "set the host name");
  enter_root_file_system(machine, identity);
  for (const int capability : host_capabilities) {
    checked(prctl(PR_CAPBSET_DROP, capability), "drop a capability");
  }
}

/// systemd touches its socket once it listens there, for the sake of whoever waits like this.
void watch_for_systemd(const Descriptor& watch) {
  fs::create_directory("/run/systemd");
  checked(inotify_add_watch(watch.get(), "/run/systemd", IN_ATTRIB), "watch for systemd");
}

void await_systemd(pid_t init, const Descriptor& watch) {
  constexpr Duration patience = 1min;
  const std::string socket_name("\0private\0", 9);
  const Descriptor process = watch_process(init);
  std::array<pollfd, 2> waits = {
      {{.fd = process.get(), .events = POLLIN}, {.fd = watch.get(), .events = POLLIN}}};
  do {
    if (TEMP_FAILURE_RETRY(poll(waits.data(), waits.size(), patience.count())) <= 0) {
      throw Error(ErrorKind::timed_out, "systemd did not start in {}", format_duration(patience));
    }
    if (waits[0].revents != 0) {
      throw Error(ErrorKind::failed, "systemd ended with status {}", reap_process(init));
    }
  } while (read_some(watch.get()).find(socket_name) == std::string::npos);
}

/// While it lasts, the next child is the first process of a new process namespace.
class NewProcessNamespace {
 public:
  NewProcessNamespace() { checked(unshare(CLONE_NEWPID), "make a process namespace"); }
  ~NewProcessNamespace() { setns(own_.get(), CLONE_NEWPID); }

 private:
  Descriptor own_ = open_file("/proc/self/ns/pid", O_RDONLY);
};

/// A keeper has one thread, so `prepare` may do more here than make system calls.
pid_t start_systemd(const std::function<void()>& prepare) {
  Pipe complaint = make_pipe();
  const auto prepare_or_complain = [&] {
    try {
      prepare();
      return true;
    } catch (const std::exception& error) {
      write_all(complaint.write.get(), error.what());
      errno = ECANCELED;
      return false;
    }
  };
  const NewProcessNamespace process_namespace;
  try {
    return start_process({.argv = {"/lib/systemd/systemd"},
                          .environment = Environment{{"container", "drover"}},
                          .dies_with_parent = true,
                          .prepare = prepare_or_complain},
                         {});
  } catch (const Error&) {
    complaint.write = {};
    const std::string cause = read_to_end(complaint.read.get());
    if (cause.empty()) throw;
    throw Error(ErrorKind::failed, "{}", cause);
  }
}

}  // namespace

pid_t boot_machine(const MachineFolder& machine, const fs::path& home, int network) {
  remove_cgroup(cgroup_of(machine) / "machine");
  const Descriptor watch(checked(inotify_init1(IN_CLOEXEC), "watch for systemd"));
  const pid_t init = start_systemd([&] {
    become_machine(machine, home, network);
    watch_for_systemd(watch);
  });
  await_systemd(init, watch);
  return init;
}

std::optional<pid_t> init_of(const MachineFolder& machine) {
  const std::optional<pid_t> keeper = machine.keeper();
  if (!keeper) return std::nullopt;
  for (const pid_t child : children_of(*keeper)) {
    // Until it has this name it may still see the host's files. When it ends, it loses its
    // namespaces first, and only then kills the rest of the machine.
    std::string name;
    std::ifstream(fmt::format("/proc/{}/comm", child)) >> name;
    if (name == "systemd" && access(fmt::format("/proc/{}/ns/mnt", child).c_str(), F_OK) == 0) {
      return child;
    }
  }
  return std::nullopt;
}

}  // namespace drover::provider
