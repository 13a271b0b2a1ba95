#include "async/retry.hpp"
#include "async/semaphore.hpp"
#include "async/worker.hpp"
#include "controller/views/parties.hpp"
#include "controller/workers/firewall_rules.hpp"
#include "controller/workers/workers.hpp"
#include "watch/kinds.hpp"

namespace drover::controller {
namespace {

class Firewaller {
 public:
  explicit Firewaller(Host& host) : host_(host) {}

  Task<void> run() {
    const auto changes = watch::ports(host_.hub(), party::firewaller);
    for (;;) {
      watch::Ids machines = co_await changes->next();
      // Nothing is acknowledged while a machine is left, but later changes go ahead beside it.
      for (int failures = 1;; ++failures) {
        machines = co_await correct_all(std::move(machines));
        if (machines.empty()) break;
        co_await async::within(host_.world().clock, async::Backoff{}.after(failures),
                               api::until_any_ready({changes.get()}));
        machines.merge(changes->poll().value_or(watch::Ids{}));
      }
    }
  }

 private:
  /// Returns the machines that could not be corrected.
  Task<watch::Ids> correct_all(watch::Ids machines) {
    watch::Ids failed;
    const auto correct_one = [&](std::string machine) -> Task<void> {
      const async::Semaphore::Permit turn = co_await at_a_time_.acquire();
      const auto outcome = co_await async::attempt(correct(machine));
      if (outcome.ok()) co_return;
      open_.erase(machine);
      if (outcome.failed_with(ErrorKind::not_found)) co_return;  // No instance, so no ports.
      failed.insert(machine);
      host_.report_trouble(party::firewaller, Error(ErrorKind::failed, "on machine {}: {}", machine,
                                                    outcome.error().message()));
    };
    std::vector<Task<void>> corrections;
    for (const std::string& machine : machines) corrections.push_back(correct_one(machine));
    co_await async::run_all(std::move(corrections));
    co_return failed;
  }

  Task<void> correct(std::string id) {
    const auto machine = host_.state().find<model::Machine>(id);
    if (!machine || machine->instance.empty() || machine->life == wire::Life::dead) {
      open_.erase(id);
      co_return;
    }
    provider::Provider& provider = host_.provider();
    if (!open_.contains(id)) open_.emplace(id, co_await provider.ports(machine->instance));

    const wire::Ports wanted = wanted_ports(host_.state(), id);
    // Closing comes first, so that a port that cannot be opened keeps no other open.
    if (const wire::Ports extra = without(open_[id], wanted); !extra.empty()) {
      co_await provider.close_ports(machine->instance, extra);
    }
    if (const wire::Ports missing = without(wanted, open_[id]); !missing.empty()) {
      co_await provider.open_ports(machine->instance, missing);
    }
    open_[id] = wanted;
  }

  Host& host_;
  async::Semaphore at_a_time_{16};
  std::map<std::string, wire::Ports> open_;  ///< By machine, as the provider has them.
};

}  // namespace

Task<void> run_firewaller(Host& host) {
  Firewaller firewaller(host);
  co_await firewaller.run();
}

}  // namespace drover::controller
