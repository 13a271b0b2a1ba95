#include "async/runner.hpp"
#include "async/semaphore.hpp"
#include "base/digest.hpp"
#include "controller/views/parties.hpp"
#include "controller/workers/sweeper.hpp"
#include "controller/workers/workers.hpp"
#include "model/model_config.hpp"
#include "model/rules/life.hpp"
#include "model/rules/machines.hpp"
#include "watch/kinds.hpp"

namespace drover::controller {
namespace {

/// For this long, a machine that cannot be reached may just be booting.
constexpr Duration time_to_boot = 5min;

/// Each machine gets a worker of its own, so that one's failure holds up no other. Handing it
/// over acknowledges the event: a machine with no agent, or a dead one, is not settled anyway.
class Provisioner {
 public:
  explicit Provisioner(Host& host)
      : host_(host),
        config_(watch::model_config(host.hub(), party::provisioner)),
        machines_(watch::lifecycle<model::Machine>(host.hub(), model::group::all<model::Machine>(),
                                                   party::provisioner)),
        runner_(host.world().clock, {}, [&host](const std::string& job, const Error& error) {
          host.log(wire::LogLevel::error, party::provisioner,
                   fmt::format("cannot {}: {}", job, error.message()));
        }) {}

  Task<void> run() {
    apply(co_await config_->next());
    co_await sweep_until_it_works();
    async::Worker worker;
    worker.spawn(run_sweeper(host_));
    worker.spawn(follow_config());
    co_await worker.run(runner_.run(follow_machines()));
  }

 private:
  using Job = Task<void> (Provisioner::*)(model::Machine);

  /// Machines that wait for their turn already keep the limit that they came under.
  void apply(const JsonObject& config) {
    turns_ = std::make_shared<async::Semaphore>(model::ModelSettings(config).provision_workers);
  }

  /// No machine may start before a sweep has shown whether the store was rewound.
  Task<void> sweep_until_it_works() {
    for (int failures = 1;; ++failures) {
      const auto outcome = co_await async::attempt(sweep(host_));
      if (outcome.ok()) co_return;
      host_.report_trouble(party::provisioner, outcome.error());
      co_await blame_waiting_machines(outcome.error().message());
      co_await host_.world().clock.sleep(async::Backoff{.longest = 5s}.after(failures));
    }
  }

  Task<void> blame_waiting_machines(std::string error) {
    std::vector<std::string> waiting;
    for (const auto& machine : host_.state().records<model::Machine>()) {
      if (!machine->started || machine->life == wire::Life::dead) waiting.push_back(machine->id);
    }
    for (std::size_t done = 0; done < waiting.size();) {
      done = co_await host_.model().decide([&](model::Draft& draft) {
        std::size_t next = done;
        while (next < waiting.size() && draft.has_room()) {
          model::record_provider_error(draft, waiting[next++], error);
        }
        return next;
      });
    }
  }

  Task<void> follow_config() {
    for (;;) apply(co_await config_->next());
  }

  Task<void> follow_machines() {
    for (;;) {
      for (const std::string& id : co_await machines_->next()) {
        const auto machine = host_.state().find<model::Machine>(id);
        if (!machine) continue;
        if (machine->life == wire::Life::dead) {
          runner_.start("stop machine " + id, [this, id] { return take_down(id); });
        } else {
          const Duration booted_by = host_.world().clock.elapsed() + time_to_boot;
          runner_.start(start_job(id), [this, id, booted_by] {
            return perform(&Provisioner::bring_up, id, booted_by);
          });
        }
      }
    }
  }

  static std::string start_job(const std::string& id) { return "start machine " + id; }

  /// Does a job in its turn, and keeps its failure on the machine for as long as it lasts. Until
  /// `booted_by`, being out of reach is shown there, but is not counted as a failure.
  Task<void> perform(Job job, std::string id, Duration booted_by = 0ms) {
    const std::shared_ptr<async::Semaphore> turns = turns_;
    const async::Semaphore::Permit turn = co_await turns->acquire();
    const auto machine = host_.state().find<model::Machine>(id);
    if (!machine) co_return;
    auto outcome = co_await async::attempt((this->*job)(*machine));
    if (outcome.ok() && machine->error.empty() && machine->failures == 0) co_return;
    const bool may_be_booting =
        outcome.failed_with(ErrorKind::disconnected) && host_.world().clock.elapsed() < booted_by;
    co_await host_.model().change([&](model::Draft& draft) {
      if (may_be_booting) return model::record_provider_delay(draft, id, outcome.error().message());
      model::record_provider_error(draft, id, outcome.ok() ? "" : outcome.error().message());
    });
    outcome.value();
  }

  Task<void> bring_up(model::Machine machine) {
    if (machine.life == wire::Life::dead) co_return;
    co_await (machine.started ? revive(machine) : start(machine));

    // An instance may end before its agent has been heard from, and then nobody would miss it.
    if (host_.hub().ledger().standing(party::machiner(machine.id)) ==
        watch::Ledger::Standing::absent) {
      host_.suspects().insert(machine.id);
      host_.stirred().notify();
    }
  }

  Task<void> start(model::Machine machine) {
    provider::Provider& provider = host_.provider();
    provider.check_constraints(machine.constraints);

    // The tag finds the same instance again after a crash, so none is ever started twice. Only
    // the secret's hash is stored, so an agent that has not reported in gets a new one.
    const provider::Instance instance = co_await provider.start_instance(
        {machine.id, machine.nonce}, {machine.constraints, machine.placement});
    const std::string secret = host_.world().random.token();
    const bool needs_agent = co_await host_.model().decide([&](model::Draft& draft) {
      return model::record_instance(draft, machine.id, instance.id, instance.addresses,
                                    sha256(secret));
    });
    if (!needs_agent) co_return;
    co_await provider.install_agent(instance.id, host_.agent_config(machine.id, secret));
  }

  Task<void> revive(model::Machine machine) {
    auto outcome = co_await async::attempt(host_.provider().revive(machine.instance));
    if (!outcome.failed_with(ErrorKind::not_found)) outcome.value();
  }

  Task<void> take_down(std::string id) {
    co_await runner_.stop(start_job(id));
    co_await perform(&Provisioner::stop_and_remove, id);
  }

  Task<void> stop_and_remove(model::Machine machine) {
    provider::Provider& provider = host_.provider();
    if (!machine.instance.empty()) {
      co_await provider.stop_instance(machine.instance);
    } else {
      // A start may have been cut short before the instance was recorded.
      for (const provider::Instance& instance : co_await provider.instances()) {
        if (instance.tag != provider::Tag{machine.id, machine.nonce}) continue;
        co_await provider.stop_instance(instance.id);
      }
    }
    co_await host_.model().change(
        [&](model::Draft& draft) { model::remove_dead_machine(draft, machine.id); });
  }

  Host& host_;
  watch::Watch<watch::SettingsMerge> config_;
  watch::Watch<watch::LifeMerge> machines_;
  std::shared_ptr<async::Semaphore> turns_;
  async::Runner runner_;
};

}  // namespace

Task<void> run_provisioner(Host& host) {
  Provisioner provisioner(host);
  co_await provisioner.run();
}

}  // namespace drover::controller
