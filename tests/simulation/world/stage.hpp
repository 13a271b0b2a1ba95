#pragma once

#include <map>
#include <optional>
#include <set>

#include "async/clock.hpp"
#include "async/signal.hpp"
#include "base/codec.hpp"
#include "support/seeded_random.hpp"

namespace drover::simulation {

/// The promises of docs/operations/reliability.md, and last the simulator's own: that a seed did
/// enough.
enum class Check {
  acknowledged_writes,
  hook_order,
  all_or_nothing,
  one_leader,
  one_instance,
  ports,
  settling,
  wait,
  teardown,
  coverage,
};
BOOST_DESCRIBE_ENUM(Check, acknowledged_writes, hook_order, all_or_nothing, one_leader,
                    one_instance, ports, settling, wait, teardown, coverage)

enum class Fault {
  controller_crash,
  agent_crash,
  instance_end,
  cut,
  partition,
  lost_reply,
  late_reply,
  failed_read,
  failed_commit,
  doubtful_commit,  ///< It is applied, and reported as failed.
  slow_commit,
  failed_hook,
  slow_hook,
  provider_error,
  doubtful_provider_error,  ///< It comes after the deed.
};
BOOST_DESCRIBE_ENUM(Fault, controller_crash, agent_crash, instance_end, cut, partition, lost_reply,
                    late_reply, failed_read, failed_commit, doubtful_commit, slow_commit,
                    failed_hook, slow_hook, provider_error, doubtful_provider_error)

struct Violation {
  Check check = Check::coverage;
  std::string detail;
};

/// What came of one seed.
struct Report {
  std::vector<std::string> story;  ///< Every command, hook and fault, with its time.
  std::optional<Violation> violation;
  int commands = 0;
  std::set<std::string> accepted_commands;  ///< Their kinds.
  std::multiset<Fault> faults;              ///< Those that struck.
};

/// The names of the processes that are no agents. An agent goes by its instance's id.
constexpr const char* the_controller = "controller";
constexpr const char* the_user = "user";

/// What all parts of one simulated run share: time, chance, the faults that are due, the report.
class Stage {
 public:
  Stage(async::Clock& time, std::uint64_t seed) : clock(time), random(seed) {}

  void tell(const std::string& line);

  /// The first violation ends the run. It does not throw, since the product would catch that.
  template <typename... Args>
  void expect(bool holds, Check check, fmt::format_string<Args...> detail, Args&&... args) {
    if (!holds) violate({check, fmt::format(detail, std::forward<Args>(args)...)});
  }
  Task<void> until_violated();

  void count(Fault fault, const std::string& victim);

  /// Lets a fault strike so many times, at its next chances. What has found none soon lapses:
  /// faults that piled up could keep a model from ever loading.
  void arm(Fault fault, int times) { armed_[fault] = {times, clock.elapsed() + 8s}; }
  void disarm_all() { armed_.clear(); }

  /// Gives a fault its chance, and counts it if it strikes.
  bool strikes(Fault fault, const std::string& victim);

  /// Stand-ins call this when a process hears from them, which is when it has work in hand.
  void note_stir(const std::string& process);
  Task<void> until_stirred(std::string process);

  async::Clock& clock;
  test::SeededRandom random;
  Report report;

  /// A gentle run forces nothing and loses no instance, so every unit must run its last hooks.
  const bool is_gentle = random.one_in(3);

  /// Their instances have ended, or the user has tried to remove them with their units.
  std::set<std::string> doomed_machines;

 private:
  struct Charge {
    int times = 0;
    Duration lapses{0};
  };

  void violate(Violation violation);

  std::map<Fault, Charge> armed_;
  std::map<std::string, async::Signal> stirs_;
  async::Signal violated_;
};

}  // namespace drover::simulation
