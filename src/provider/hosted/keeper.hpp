#pragma once

// A keeper is the process that a machine on this host hangs from. It is no child of the
// controller, restarts what ends, and adopts every orphan below it, so it can end them all.
//
// The controller starts it with the machine's lock as its standard input, and waits until it says
// on its standard output that it is ready, or why not. So even if that controller is killed, the
// next one meets no half-started machine.

#include <functional>
#include <optional>
#include <vector>

#include "async/clock.hpp"
#include "provider/hosted/machine_folder.hpp"

namespace drover::provider {

/// How long a keeper lets pass before it starts again what has ended.
constexpr Duration restart_delay = 250ms;

/// The keeper's own side. It blocks, and is its process's only thread.
class Keeper {
 public:
  struct Event {
    enum class Kind { stop, restart_agent, child_ended };
    Kind kind;
    pid_t child = 0;
    int status = 0;  ///< As `reap_process` gives it.
  };

  /// The whole life of a keeper process. When `keep` ends, so does everything that it started.
  static int main(const MachineFolder& machine, const std::function<void(Keeper&)>& keep);

  const MachineFolder& machine() const { return machine_; }

  /// From now on, `MachineFolder::keeper` finds this process.
  void appear();

  /// Lets the controller go on.
  void report_ready();

  Event next_event();

 private:
  explicit Keeper(const MachineFolder& machine) : machine_(machine) {}

  void take_charge();

  const MachineFolder& machine_;
  Descriptor address_claim_;
  Descriptor presence_;
};

/// Starts `argv`, with the machine's folder added, as its keeper, and returns when that is ready.
/// The caller holds `lock`.
Task<void> start_keeper(std::vector<std::string> argv, MachineFolder machine,
                        const Descriptor& lock);

/// Returns when the keeper, if there is one, has ended with all that was below it.
Task<void> stop_keeper(async::Clock& clock, MachineFolder machine);

/// Shell text that makes a keeper see `restart_agent`.
std::string restart_agent_command(pid_t keeper);

/// Those of a process with one thread. None if it is gone.
std::vector<pid_t> children_of(pid_t parent);

}  // namespace drover::provider
