#include "agent/workers/deployer.hpp"

#include "agent/link/watches.hpp"
#include "agent/uniter/uniter.hpp"
#include "async/runner.hpp"

namespace drover::agent {
namespace {

class Deployer {
 public:
  explicit Deployer(Station& station)
      : station_(station),
        deployed_(station.host.deployments()),
        uniters_(station.clock, {}, [&station](const std::string& unit, const Error& error) {
          station.log.say(
              station.config.machine, wire::LogLevel::error,
              fmt::format("the uniter of {} will start again: {}", unit, error.message()));
        }) {}

  Task<void> run() { return uniters_.run(follow_units()); }

 private:
  Task<void> follow_units() {
    const std::string& machine = station_.config.machine;
    Watches watches(station_.link, wire::deployer::watch, machine);
    watches.add("machine-units", machine);
    watches.add("machine-storage", machine);
    for (;;) {
      for (const Watches::Event& event : co_await watches.wait()) {
        if (event.watch.kind == "machine-storage") {
          co_await keep_trying("destroy storage", [this] { return destroy_doomed_storage(); });
          continue;
        }
        // Only units that an event has named are taken on: of others, no end may be reported.
        auto units = from_json<std::set<std::string>>(event.value);
        if (event.is_first) {
          for (const auto& [unit, deployment] : deployed_) units.insert(unit);
        }
        const auto assigned = co_await station_.link.call(wire::deployer::units, machine);
        for (const std::string& unit : units) {
          co_await keep_trying("deploy or recall " + unit,
                               [&] { return reconcile(unit, assigned); });
        }
      }
    }
  }

  /// Failing instead would end every uniter, and cut their hooks short.
  Task<void> keep_trying(std::string job, std::function<Task<void>()> work) {
    for (int failures = 1;; ++failures) {
      const auto outcome = co_await async::attempt(work());
      if (outcome.ok()) co_return;
      station_.log.say(station_.config.machine, wire::LogLevel::error,
                       fmt::format("cannot {}: {}", job, outcome.error().message()));
      co_await station_.clock.sleep(async::Backoff{}.after(failures));
    }
  }

  Task<void> destroy_doomed_storage() {
    for (const std::string& id :
         co_await station_.link.call(wire::deployer::doomed_storage, station_.config.machine)) {
      co_await station_.host.destroy_storage(id);
      co_await station_.link.call(wire::deployer::remove_storage, id);
    }
  }

  Task<void> reconcile(const std::string& unit, const wire::deployer::Assignments& assigned) {
    const auto found = assigned.units.find(unit);
    if (found != assigned.units.end() && found->second.life != wire::Life::dead) {
      record({.unit = unit, .serial = found->second.serial});
      uniters_.start(unit, [this, unit] { return run_uniter(station_, unit); });
      co_return;
    }
    co_await uniters_.stop(unit);
    if (found == assigned.units.end() && is_unknown_to_store(unit, assigned)) {
      record({.unit = unit, .serial = deployed_.at(unit).serial, .orphaned = true});
      station_.log.say(
          station_.config.machine, wire::LogLevel::warning,
          fmt::format("{} is left as it is: the store has never heard of it, so was rewound",
                      unit));
      co_return;
    }
    co_await station_.host.recall(unit);
    deployed_.erase(unit);
    if (found == assigned.units.end()) co_return;
    auto removal = co_await async::attempt(station_.link.call(wire::deployer::remove, unit));
    if (!removal.failed_with(ErrorKind::denied)) removal.value();  // Denied, it has gone already.
  }

  bool is_unknown_to_store(const std::string& unit,
                           const wire::deployer::Assignments& assigned) const {
    const auto found = deployed_.find(unit);
    return found != deployed_.end() &&
           (found->second.orphaned || found->second.serial > assigned.last_serial);
  }

  void record(const Deployment& deployment) {
    const auto found = deployed_.find(deployment.unit);
    if (found != deployed_.end() && found->second == deployment) return;
    station_.host.deploy(deployment);
    deployed_[deployment.unit] = deployment;
  }

  Station& station_;
  std::map<std::string, Deployment> deployed_;
  async::Runner uniters_;
};

}  // namespace

Task<void> run_deployer(Station& station) {
  Deployer deployer(station);
  co_await deployer.run();
}

}  // namespace drover::agent
