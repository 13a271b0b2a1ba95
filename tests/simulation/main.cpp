// drover-simulate [COUNT [FIRST]]: runs seeds on all cores. `./dev simulate` builds and runs it.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "simulation/script/life.hpp"

namespace drover::simulation {
namespace {

constexpr long long usual_count = 300;
constexpr std::size_t most_failures = 10;

/// Virtual time cannot end a task that spins, so a limit on the processor's time does.
constexpr rlimit seconds_for_a_seed{.rlim_cur = 120, .rlim_max = 120};

enum class Telling { failure, whole_story };

/// A process of its own, so that a crash or a hang is one seed's failure.
pid_t start_seed(std::uint64_t seed, Telling telling) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) throw Error(ErrorKind::failed, "cannot start a process");
  if (child > 0) return child;

  setrlimit(RLIMIT_CPU, &seconds_for_a_seed);
  // The daemons' own diaries go there.
  if (telling == Telling::failure && std::freopen("/dev/null", "w", stderr) == nullptr) _exit(2);
  const Report report = simulate(seed);
  if (telling == Telling::whole_story) fmt::print("{}\n", join(report.story, "\n"));
  if (telling == Telling::whole_story || report.violation) {
    fmt::print("{}\n", verdict_on(seed, report));
  }
  std::fflush(stdout);
  _exit(report.violation ? 1 : 0);
}

/// Gives the seeds that failed. It starts no more once there are enough of those.
std::set<std::uint64_t> run_seeds(std::uint64_t first, std::uint64_t count, Telling telling) {
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  std::map<pid_t, std::uint64_t> running;
  std::set<std::uint64_t> failed;
  for (std::uint64_t next = first;;) {
    for (; next < first + count && running.size() < cores && failed.size() < most_failures;
         ++next) {
      running[start_seed(next, telling)] = next;
    }
    if (running.empty()) return failed;
    int status = 0;
    const auto ended = running.extract(::wait(&status));
    if (!ended || status == 0) continue;
    failed.insert(ended.mapped());
    if (!WIFSIGNALED(status)) continue;
    fmt::print("seed {0} ends with signal {1}\n  to replay it: ./dev simulate 1 {0}\n",
               ended.mapped(), WTERMSIG(status));
  }
}

int run_program(const std::vector<std::string>& arguments) {
  const auto number = [&](std::size_t index, long long usual) {
    return index < arguments.size() ? parse_integer(arguments[index]).value_or(-1) : usual;
  };
  const long long count = number(0, usual_count);
  const long long first = number(1, 0);
  if (arguments.size() > 2 || count < 1 || first < 0) {
    fmt::print(stderr, "usage: ./dev simulate [COUNT [FIRST]], with 1 or more seeds, from 0 up\n");
    return 2;
  }
  if (count == 1) return run_seeds(first, 1, Telling::whole_story).empty() ? 0 : 1;

  archives();  // Packed once, for all seeds.
  const Timestamp began = system_time();
  const std::set<std::uint64_t> failed = run_seeds(first, count, Telling::failure);
  if (failed.empty()) {
    fmt::print("{} seeds from {} pass, in {} s\n", count, first, (system_time() - began) / 1000);
    return 0;
  }
  fmt::print("\nThe story of seed {}:\n", *failed.begin());
  run_seeds(*failed.begin(), 1, Telling::whole_story);
  return 1;
}

}  // namespace
}  // namespace drover::simulation

int main(int argc, char** argv) {
  try {
    return drover::simulation::run_program({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "drover-simulate: %s\n", error.what());
    return 2;
  }
}
