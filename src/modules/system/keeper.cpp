#include "modules/system/keeper.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "modules/system/interruption.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

struct ListedProcess {
  pid_t pid = 0;
  pid_t group = 0;
};

/// Empty on a host with no /proc.
std::multimap<pid_t, ListedProcess> processes_by_parent() {
  std::multimap<pid_t, ListedProcess> processes;
  if (!is_readable("/proc/self/stat")) return processes;
  for (const std::string& name : names_in("/proc")) {
    const auto pid = parse_integer(name);
    if (!pid) continue;
    // "PID (NAME) STATE PARENT GROUP ...", where the name may hold anything.
    const std::string line = read_if_possible("/proc/" + name + "/stat");
    const std::vector<std::string> fields = split(split(line, ')').back(), ' ');
    if (fields.size() < 4) continue;
    const auto parent = static_cast<pid_t>(parse_integer(fields[2]).value_or(0));
    const auto group = static_cast<pid_t>(parse_integer(fields[3]).value_or(0));
    processes.emplace(parent, ListedProcess{.pid = static_cast<pid_t>(*pid), .group = group});
  }
  return processes;
}

/// Parents come first, so that none sees its child die and goes on to its next command. The
/// program has a session of its own, so these groups hold no strangers.
std::vector<pid_t> groups_of_descendants(pid_t program) {
  std::multimap<pid_t, ListedProcess> processes = processes_by_parent();
  std::vector<pid_t> family{getpid()};
  std::vector<pid_t> groups{program};
  std::set<pid_t> seen{program};
  for (std::size_t index = 0; index < family.size(); ++index) {
    while (const auto child = processes.extract(family[index])) {
      const auto [pid, group] = child.mapped();
      family.push_back(pid);
      // To `kill`, the groups 0 and 1 mean something else.
      if (group > 1 && seen.insert(group).second) groups.push_back(group);
    }
  }
  return groups;
}

/// Returns once no child is left, and tells whether that was within the limit.
bool reap_all_within(std::chrono::nanoseconds limit) {
  const HeldSignals endings{SIGCHLD};
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (;;) {
    const pid_t ended = waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return true;
    const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
    if (left.count() <= 0) return false;
    if (ended > 0) continue;
    const timespec wait{.tv_sec = left.count() / std::nano::den,
                        .tv_nsec = left.count() % std::nano::den};
    sigtimedwait(&endings.set(), nullptr, &wait);
  }
}

void stop_descendants(pid_t program) {
  for (const pid_t group : groups_of_descendants(program)) {
    kill(-group, SIGTERM);
    kill(-group, SIGCONT);
  }
  if (reap_all_within(grace_to_stop)) return;

  // More than once, since they may be forking. Not for ever, since another user's cannot be killed.
  constexpr int rounds = 5;
  for (int round = 0; round < rounds; ++round) {
    for (const pid_t group : groups_of_descendants(program)) kill(-group, SIGKILL);
    if (reap_all_within(std::chrono::milliseconds(100))) return;
  }
}

[[noreturn]] void end_by_signal(int number) {
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  kill(getpid(), number);
  _exit(128 + number);
}

void end_if_program_has(pid_t program) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended != program) continue;
    if (WIFSIGNALED(status)) end_by_signal(WTERMSIG(status));
    _exit(WEXITSTATUS(status));
  }
}

[[noreturn]] void keep_until_end(pid_t program, const sigset_t& awaited) noexcept {
  // Whoever reads the program's pipes waits for their last writer.
  closefrom(0);
  while (TEMP_FAILURE_RETRY(sigwaitinfo(&awaited, nullptr)) == SIGCHLD) end_if_program_has(program);
  stop_descendants(program);
  end_by_signal(SIGTERM);
}

/// Returns only in the process that is to become the program, or on failure.
bool split_off_keeper(pid_t caller) {
  const HeldSignals awaited{SIGCHLD, SIGTERM, SIGHUP, SIGINT};
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != caller) _exit(1);
  const pid_t program = fork();
  if (program > 0) keep_until_end(program, awaited.set());
  return program == 0 && setsid() >= 0;
}

}  // namespace

pid_t start_kept_process(Command command, StandardFiles files) {
  command.dies_with_parent = true;
  command.prepare = [caller = getpid()] { return split_off_keeper(caller); };
  return start_process(command, files);
}

}  // namespace drover::modules
