#include "provider/processes.hpp"

#include <poll.h>

#include <csignal>
#include <fstream>

#include "async/descriptors.hpp"
#include "provider/hosted/keeper.hpp"

namespace drover::provider {

std::vector<pid_t> processes_in(const MachineFolder& machine) {
  std::vector<pid_t> processes = {machine.keeper().value()};
  for (std::size_t next = 0; next < processes.size(); ++next) {
    for (const pid_t child : children_of(processes[next])) processes.push_back(child);
  }
  return processes;
}

void kill_and_await(pid_t process) {
  const Descriptor watch = watch_process(process);
  if (!watch) return;
  kill(process, SIGKILL);
  async::Loop::current().run(async::readable(watch.get()));
}

bool is_running(pid_t process) {
  const Descriptor watch = watch_process(process);
  pollfd ended{.fd = watch.get(), .events = POLLIN};
  return watch && poll(&ended, 1, 0) == 0;
}

std::string name_of_process(pid_t process) {
  std::string name;
  std::ifstream(fmt::format("/proc/{}/comm", process)) >> name;
  return name;
}

}  // namespace drover::provider
