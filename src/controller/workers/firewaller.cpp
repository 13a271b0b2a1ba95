#include "async/retry.hpp"
#include "async/semaphore.hpp"
#include "async/worker.hpp"
#include "controller/views/parties.hpp"
#include "controller/workers/firewall_rules.hpp"
#include "controller/workers/workers.hpp"
#include "model/model_config.hpp"
#include "watch/kinds.hpp"

namespace drover::controller {
namespace {

class Firewaller {
 public:
  explicit Firewaller(Host& host)
      : host_(host),
        config_(watch::model_config(host.hub(), party::firewaller)),
        changes_(watch::ports(host.hub(), party::firewaller)) {}

  Task<void> run() {
    // Without a valid config, nobody knows whether a table is to stay.
    apply(co_await config_->next());
    for (;;) {
      watch::Ids machines = take_changes({});
      // Nothing is acknowledged while a machine is left, but later changes go ahead beside it.
      for (int failures = 1;; ++failures) {
        machines = co_await correct_all(std::move(machines));
        if (machines.empty()) break;
        co_await async::within(host_.world().clock, async::Backoff{}.after(failures),
                               until_changed());
        machines = take_changes(std::move(machines));
      }
      config_->acknowledge();
      changes_->acknowledge();
      co_await until_changed();
    }
  }

 private:
  Task<void> until_changed() { return api::until_any_ready({config_.get(), changes_.get()}); }

  void apply(const JsonObject& config) {
    keeps_tables_ = host_.provider().guard() == provider::Guard::nftables &&
                    model::ModelSettings(config).wants_nftables;
  }

  /// Adds the machines whose firewall may have to change.
  watch::Ids take_changes(watch::Ids machines) {
    machines.merge(changes_->poll().value_or(watch::Ids{}));
    if (const auto config = config_->poll()) apply(*config);

    std::optional<std::set<std::string>> peers;
    if (keeps_tables_) peers = peer_addresses(host_.state());
    if (peers == peers_) return machines;
    peers_ = std::move(peers);
    const model::Keys& all = host_.state().keys(model::group::all<model::Machine>());
    machines.insert(all.begin(), all.end());
    return machines;
  }

  provider::Firewall wanted_on(const std::string& machine) const {
    if (peers_) return wanted_table(host_.state(), machine, *peers_);
    if (host_.provider().guard() == provider::Guard::nftables) return {};
    return wanted_firewall(host_.state(), machine);
  }

  /// Returns the machines that could not be corrected.
  Task<watch::Ids> correct_all(watch::Ids machines) {
    watch::Ids failed;
    const auto correct_one = [&](std::string machine) -> Task<void> {
      const async::Semaphore::Permit turn = co_await at_a_time_.acquire();
      const auto outcome = co_await async::attempt(correct(machine));
      if (outcome.ok()) co_return;
      applied_.erase(machine);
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
      applied_.erase(id);
      co_return;
    }
    const provider::Firewall wanted = wanted_on(id);
    if (const auto known = applied_.find(id); known != applied_.end() && known->second == wanted) {
      co_return;
    }
    co_await host_.provider().set_firewall(machine->instance, wanted);
    applied_[id] = wanted;
  }

  Host& host_;
  watch::Watch<watch::SettingsMerge> config_;
  watch::Watch<watch::IdsMerge> changes_;
  async::Semaphore at_a_time_{16};
  bool keeps_tables_ = false;
  std::optional<std::set<std::string>> peers_;  ///< While tables are kept.

  /// By machine. One that is missing has its real rules corrected, whatever they are.
  std::map<std::string, provider::Firewall> applied_;
};

}  // namespace

Task<void> run_firewaller(Host& host) {
  Firewaller firewaller(host);
  co_await firewaller.run();
}

}  // namespace drover::controller
