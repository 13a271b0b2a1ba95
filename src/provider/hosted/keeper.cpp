#include "provider/hosted/keeper.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>

#include "async/descriptors.hpp"
#include "base/log.hpp"
#include "provider/hosted/loopback.hpp"

namespace drover::provider {
namespace {

constexpr std::string_view ready_report = "ready";

sigset_t keeper_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGHUP, SIGTERM}) sigaddset(&signals, number);
  return signals;
}

/// The controller that asked may be gone, and then nobody needs the answer.
void tell_controller(std::string_view report) {
  std::ignore = write(STDOUT_FILENO, report.data(), report.size());
}

/// Each round's orphans become children, and are the next round.
void end_descendants() {
  for (bool found = true; found;) {
    std::vector<pid_t> children = children_of(getpid());
    // One that has become another user cannot be killed, and waiting for it would never end.
    std::erase_if(children, [](pid_t child) { return kill(child, SIGKILL) != 0; });
    for (const pid_t child : children) reap_process(child);
    found = !children.empty();
  }
}

}  // namespace

int Keeper::main(const MachineFolder& machine, const std::function<void(Keeper&)>& keep) {
  Keeper keeper(machine);
  int status = 0;
  try {
    keeper.take_charge();
    keep(keeper);
  } catch (const std::exception&) {
    const Error error = to_error(std::current_exception());
    log_warning("the machine is going down: {}", error.message());
    tell_controller(error.message());
    status = 1;
  }
  end_descendants();
  // Only the end of the process may say that the keeper is gone, since its cgroup is removed then.
  std::ignore = keeper.presence_.release();
  return status;
}

void Keeper::take_charge() {
  const sigset_t signals = keeper_signals();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  prctl(PR_SET_NAME, "drover-keeper");
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) throw errno_error("adopt the machine's processes");
  if (!fs::exists("/proc/thread-self/children")) {
    throw Error(ErrorKind::not_supported,
                "/proc lists no process's children: the kernel lacks CONFIG_PROC_CHILDREN");
  }

  const std::string address = machine_.instance().addresses.public_address;
  address_claim_ = claim_loopback_address(address);
  if (!address_claim_) {
    throw Error(ErrorKind::refused, "another machine on this host has its address, {}", address);
  }
}

void Keeper::appear() {
  presence_ = machine_.become_keeper();
}

void Keeper::report_ready() {
  tell_controller(ready_report);
  const Descriptor null = open_file("/dev/null", O_RDWR);
  dup2(null.get(), STDIN_FILENO);
  dup2(null.get(), STDOUT_FILENO);
}

Keeper::Event Keeper::next_event() {
  const sigset_t signals = keeper_signals();
  for (;;) {
    const int number = sigwaitinfo(&signals, nullptr);
    if (number == SIGTERM) return {Event::Kind::stop};
    if (number == SIGHUP) return {Event::Kind::restart_agent};

    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0) {
      kill(getpid(), SIGCHLD);  // One signal may have stood for several children.
      return {Event::Kind::child_ended, ended.si_pid, reap_process(ended.si_pid)};
    }
  }
}

Task<void> start_keeper(std::vector<std::string> argv, MachineFolder machine,
                        const Descriptor& lock) {
  Pipe pipe = make_pipe();
  const Descriptor log = open_file(machine.log(), O_WRONLY | O_CREAT | O_APPEND);
  argv.push_back(machine.path());
  start_daemon({.argv = argv, .directory = machine.path()},
               {.input = lock.get(), .output = pipe.write.get(), .error = log.get()});
  pipe.write = {};

  std::string report;
  for (bool ended = false; !ended;) {
    co_await async::readable(pipe.read.get());
    const std::string more = read_some(pipe.read.get());
    report += more;
    ended = more.empty();
  }
  if (report == ready_report) co_return;
  if (report.empty()) report = fmt::format("its keeper ended; see {}", machine.log().string());
  throw Error(ErrorKind::failed, "{}", valid_utf8(report));
}

Task<void> stop_keeper(async::Clock& clock, MachineFolder machine) {
  const std::optional<pid_t> keeper = machine.keeper();
  if (!keeper) co_return;
  const Descriptor process = watch_process(*keeper);
  // Still the keeper after the descriptor was made, so the descriptor is not some successor's.
  if (!process || machine.keeper() != keeper) co_return;
  // In the other order, SIGCONT can undo the stop that LeakSanitizer awaits as the keeper exits.
  kill(*keeper, SIGCONT);
  kill(*keeper, SIGTERM);
  if (!co_await async::within(clock, 2min, async::readable(process.get()))) {
    throw Error(ErrorKind::timed_out, "the processes of instance {} do not end", machine.id())
        .with_hint("look below process {} for one that is stuck in the kernel", *keeper);
  }
}

std::string restart_agent_command(pid_t keeper) {
  return fmt::format("kill -HUP {}", keeper);
}

std::vector<pid_t> children_of(pid_t parent) {
  std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", parent));
  return {std::istream_iterator<pid_t>(list), {}};
}

}  // namespace drover::provider
