#include "simulation/world/world.hpp"

#include "agent/agent.hpp"
#include "controller/controller.hpp"
#include "simulation/world/cloud.hpp"

namespace drover::simulation {

World::World(std::uint64_t seed)
    : stage(clock_, seed),
      processes_(clock_, {}, [this](const std::string& process, const Error& error) {
        // A controller that cannot list its models ends, and its service manager starts it again.
        stage.tell(fmt::format("{} ends: {}", process, error.message()));
        stage.expect(process == the_controller && error.message().ends_with(injected),
                     Check::settling, "{} ended by itself: {}", process, error.message());
      }) {}

void World::run(Task<void> script) {
  constexpr Duration longest_life = 4h;
  const auto run_script = [&]() -> Task<void> {
    const bool has_ended = co_await async::within(
        clock_, longest_life, async::race(stage.until_violated(), std::move(script)));
    stage.expect(has_ended, Check::settling, "a command never returned");
  };
  processes_.start(the_controller, [this] { return be_controller(); });
  try {
    clock_.run(loop_, processes_.run(restarts_.run(run_script())));
  } catch (const std::exception& error) {
    stage.expect(false, Check::settling, "the run broke off: {}", error.what());
  }
}

Task<void> World::be_controller() {
  const auto run_at_once = [](std::function<void()> work) -> Task<void> { co_return work(); };
  const std::shared_ptr<void> leaving(nullptr, [this](void*) { network.set_listening(false); });
  co_await controller::run_controller(
      {.clock = clock_,
       .random = stage.random,
       .store = store,
       .provider_name = "simulated",
       .open_provider = [this](const std::string&) { return open_cloud(*this); },
       .user_secret = user_secret,
       .secrets_key = secrets_key,
       .most_unread_events = 50,
       .run_blocking = run_at_once},
      network, [this] { network.set_listening(true); });
}

Task<void> World::be_agent(std::string id) {
  if (!instances.contains(id) || instances.at(id).has_ended) co_return;
  const Instance instance = instances.at(id);
  if (!instance.agent) co_return;
  instance.machine->note_start();
  co_await agent::run_agent(
      {*instance.agent, clock_, stage.random, *instance.machine, network.dialer_for(id)});
}

void World::add_instance(const std::string& id, const provider::Tag& tag) {
  stage.tell(id + " starts");
  stage.expect(machines_ever_started_.insert(tag.machine).second, Check::one_instance,
               "machine {} gets a second instance", tag.machine);
  const std::string address = "10.0.0." + tag.machine;
  instances[id] = {.description = {id, tag, {address, address}},
                   .machine = std::make_shared<Machine>(stage, charms, id)};
}

Task<void> World::remove_instance(std::string id) {
  if (!instances.contains(id)) co_return;
  stage.tell(id + " is stopped");
  stage.expect(!stage.is_gentle || instances.at(id).machine->deployments().empty(), Check::teardown,
               "{} is stopped with a unit on its disk", id);
  end_instance(id);
  instances.erase(id);
  co_await processes_.stop(id);
}

void World::end_instance(const std::string& id) {
  Instance& instance = instances.at(id);
  instance.has_ended = true;
  stage.doomed_machines.insert(instance.description.tag.machine);
  restart_agent(id, 0ms);
}

void World::restart_controller(Duration pause) {
  network.set_listening(false);
  network.cut_off(the_controller);
  restarts_.spawn(start_again(the_controller, pause, [this] { return be_controller(); }));
}

void World::restart_agent(const std::string& instance, Duration pause) {
  instances.at(instance).machine->note_kill();
  network.cut_off(instance);
  restarts_.spawn(start_again(instance, pause, [this, instance] { return be_agent(instance); }));
}

Task<void> World::start_again(std::string process, Duration pause, async::Runner::Start start) {
  co_await processes_.stop(process);
  co_await clock_.sleep(pause);
  processes_.start(process, std::move(start));
}

}  // namespace drover::simulation
