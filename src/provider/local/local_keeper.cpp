#include "provider/local/local_keeper.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <thread>

#include "base/log.hpp"
#include "provider/local/boot.hpp"
#include "provider/local/cgroup.hpp"
#include "provider/local/network.hpp"

namespace drover::provider {

void keep_local_machine(Keeper& keeper, const fs::path& home) {
  const MachineFolder& machine = keeper.machine();
  // The user's umask is not for a system's files, and the user's PATH may lack `ip`.
  umask(022);
  setenv("PATH", (current_environment()["PATH"] + ":/usr/sbin:/sbin").c_str(), 1);

  // What a killed keeper left may still be ending.
  remove_cgroup(cgroup_of(machine));
  join_cgroup(cgroup_of(machine));

  const MachineNetwork network(keeper);
  pid_t slirp = network.start_slirp();
  pid_t init = boot_machine(machine, home, network.inside());
  keeper.report_ready();

  for (;;) {
    const Keeper::Event event = keeper.next_event();
    if (event.kind == Keeper::Event::Kind::stop) return;
    if (event.child != slirp && event.child != init) continue;

    log_warning("{} ended with status {}, and will start again",
                event.child == slirp ? "slirp4netns" : "systemd", event.status);
    std::this_thread::sleep_for(restart_delay);
    if (event.child == slirp) {
      slirp = network.start_slirp();
    } else {
      init = boot_machine(machine, home, network.inside());
    }
  }
}

}  // namespace drover::provider
