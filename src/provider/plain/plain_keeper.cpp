#include "provider/plain/plain_keeper.hpp"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/log.hpp"

namespace drover::provider {
namespace {

pid_t start_plain_agent(const MachineFolder& machine) {
  // It must not outlive a keeper that is killed, or the next keeper would start a second one.
  return start_process(
      {.argv = {machine.agent_program(), plain_agent_folder(machine)}, .dies_with_parent = true},
      {.output = STDERR_FILENO, .error = STDERR_FILENO});
}

}  // namespace

fs::path plain_agent_folder(const MachineFolder& machine) {
  return machine.path() / "agent";
}

void keep_plain_machine(Keeper& keeper) {
  const MachineFolder& machine = keeper.machine();
  std::optional<pid_t> agent;
  keeper.appear();
  if (fs::exists(plain_agent_folder(machine) / wire::agent_config_file)) {
    agent = start_plain_agent(machine);
  }
  keeper.report_ready();

  for (;;) {
    const Keeper::Event event = keeper.next_event();
    if (event.kind == Keeper::Event::Kind::stop) return;
    if (event.kind == Keeper::Event::Kind::restart_agent) {
      if (agent && kill(*agent, SIGKILL) == 0) reap_process(*agent);
      agent = start_plain_agent(machine);
    } else if (event.child == agent && event.status == 0) {
      agent.reset();
    } else if (event.child == agent) {
      log_warning("the agent ended with status {}, and will start again", event.status);
      std::this_thread::sleep_for(restart_delay);
      agent = start_plain_agent(machine);
    }
  }
}

}  // namespace drover::provider
