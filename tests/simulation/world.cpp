#include "simulation/world.hpp"

#include <gtest/gtest.h>

#include "agent/agent.hpp"
#include "controller/controller.hpp"
#include "store/sqlite_store.hpp"

namespace drover::simulation {

/// A provider whose calls take time, and now and then fail before or after their effect.
class World::Cloud final : public provider::Provider {
 public:
  explicit Cloud(World& world) : world_(world) {}

  provider::Guard guard() const override { return provider::Guard::own; }
  std::string caveat() const override { return ""; }

  Task<void> revive(std::string id) override {
    co_await travel();
    if (find(id).has_ended) throw Error(ErrorKind::not_found, "instance {} has ended", id);
  }

  void check_constraints(const wire::Constraints& /*constraints*/) const override {}

  Task<bool> has_ended(std::string id) override {
    co_await travel();
    co_return !world_.instances_.contains(id) || find(id).has_ended;
  }

  Task<provider::Instance> start_instance(provider::Tag tag, provider::Demand /*demand*/) override {
    co_await travel();
    const std::string id = fmt::format("i-{}-{}", tag.machine, tag.nonce.substr(0, 4));
    if (!world_.instances_.contains(id)) {
      EXPECT_TRUE(world_.machines_ever_started_.insert(tag.machine).second)
          << "a second instance for machine " << tag.machine;
      const std::string address = "10.0.0." + tag.machine;
      world_.instances_[id] = {.description = {id, tag, {address, address}},
                               .machine = std::make_shared<Machine>(world_.stage_)};
    }
    const provider::Instance started = find(id).description;
    co_await travel();
    co_return started;
  }

  Task<void> stop_instance(std::string id) override {
    co_await travel();
    world_.instances_.erase(id);
    co_await world_.processes_.stop(id);
  }

  Task<std::vector<provider::Instance>> instances() override {
    co_await travel();
    std::vector<provider::Instance> all;
    for (const auto& [id, instance] : world_.instances_) all.push_back(instance.description);
    co_return all;
  }

  Task<void> install_agent(std::string id, wire::AgentConfig config) override {
    co_await travel();
    co_await world_.processes_.stop(id);
    find(id).agent = config;
    world_.start_agent(id);
    co_await travel();
  }

  Task<void> set_firewall(std::string id, provider::Firewall firewall) override {
    const auto told_before = told_.extract(id);
    EXPECT_TRUE(!told_before || told_before.mapped() != firewall)
        << "a call for no difference on " << id;
    co_await travel();
    find(id).ports.clear();
    for (const auto& [range, sources] : firewall.admitted) find(id).ports.insert(range);
    co_await travel();
    told_[id] = firewall;
  }

  Task<void> destroy() override {
    for (const std::string& id : keys_of(world_.instances_)) co_await stop_instance(id);
  }

 private:
  Task<void> travel() {
    co_await world_.clock_.sleep(world_.random_.up_to(200ms));
    if (world_.stage_.has_faults && world_.random_.one_in(20)) {
      throw Error(ErrorKind::failed, "the cloud is busy");
    }
  }

  Instance& find(const std::string& id) {
    if (!world_.instances_.contains(id)) throw Error(ErrorKind::not_found, "no instance {}", id);
    return world_.instances_.at(id);
  }

  World& world_;
  std::map<std::string, provider::Firewall> told_;  ///< What this controller knows to be in force.
};

World::World(std::uint64_t seed)
    : random_(seed),
      stage_{.clock = clock_, .random = random_},
      network_(clock_, random_),
      store_(store::open_in_memory()),
      processes_(clock_, {}, [](const std::string& process, const Error& error) {
        ADD_FAILURE() << process << " ended: " << error.message();
      }) {}

void World::run(Task<void> script) {
  start_controller();
  clock_.run(loop_, processes_.run(std::move(script)));
}

void World::start_controller() {
  processes_.start("controller", [this] { return be_controller(); });
}

Task<void> World::be_controller() {
  const auto run_at_once = [](std::function<void()> work) -> Task<void> { co_return work(); };
  co_await controller::run_controller(
      {.clock = clock_,
       .random = random_,
       .store = *store_,
       .provider_name = "simulated",
       .open_provider = [this](const std::string&) { return std::make_unique<Cloud>(*this); },
       .user_secret = user_secret,
       .most_unread_events = 50,
       .run_blocking = run_at_once},
      network_, [this] { network_.set_listening(true); });
}

void World::start_agent(const std::string& instance) {
  if (!instances_.contains(instance) || !instances_.at(instance).agent) return;
  if (instances_.at(instance).has_ended) return;
  instances_.at(instance).machine->note_crash();
  processes_.start(instance, [this, copy = instances_.at(instance)] { return be_agent(copy); });
}

Task<void> World::be_agent(Instance instance) {
  co_await agent::run_agent(
      {instance.agent.value(), clock_, random_, *instance.machine, network_.dialer()});
}

Task<void> World::crash_controller() {
  stage_.tell("the controller crashes");
  co_await processes_.stop("controller");
  network_.set_listening(false);
  co_await clock_.sleep(random_.up_to(2s));
  start_controller();
}

Task<void> World::crash_an_agent() {
  if (instances_.empty()) co_return;
  const std::string instance = random_.pick(keys_of(instances_));
  stage_.tell("the agent crashes on " + instance);
  co_await processes_.stop(instance);
  co_await clock_.sleep(random_.up_to(1s));
  start_agent(instance);
}

Task<void> World::end_an_instance() {
  if (instances_.empty()) co_return;
  const std::string instance = random_.pick(keys_of(instances_));
  stage_.tell(instance + " ends");
  stage_.has_skipped_hooks = true;
  co_await processes_.stop(instance);
  if (instances_.contains(instance)) instances_.at(instance).has_ended = true;
}

}  // namespace drover::simulation
