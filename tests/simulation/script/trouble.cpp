#include "simulation/script/trouble.hpp"

namespace drover::simulation {
namespace {

constexpr Duration longest_outage = 3s;

/// Time moves only while all tasks sleep, so a fault that came by the clock would find the victim
/// at few of its awaits. This waits until it has work, and then for some turns of the loop.
Task<void> until_caught_at_work(Stage& stage, std::string victim) {
  const auto catch_it = [&]() -> Task<void> {
    co_await stage.until_stirred(victim);
    for (std::size_t turns = stage.random.below(12); turns > 0; --turns) co_await async::yield();
  };
  co_await async::within(stage.clock, 1s, catch_it());
}

Task<void> strike_controller(World& world, Fault fault) {
  Stage& stage = world.stage;
  co_await until_caught_at_work(stage, the_controller);
  stage.count(fault, the_controller);
  if (fault == Fault::controller_crash)
    world.restart_controller(stage.random.up_to(longest_outage));
  if (fault == Fault::cut) world.network.cut_off(the_user);
  if (fault == Fault::partition) world.network.partition(the_controller, 10s);
}

Task<void> strike_instance(World& world, Fault fault) {
  Stage& stage = world.stage;
  if (world.instances.empty()) co_return;
  const std::string id = stage.random.pick(keys_of(world.instances));
  co_await until_caught_at_work(stage, id);
  if (!world.instances.contains(id) || world.instances.at(id).has_ended) co_return;
  stage.count(fault, id);
  if (fault == Fault::agent_crash) world.restart_agent(id, stage.random.up_to(longest_outage));
  if (fault == Fault::instance_end) world.end_instance(id);
  if (fault == Fault::cut) world.network.cut_off(id);
  // Often for longer than a leader's lease.
  if (fault == Fault::partition) world.network.partition(id, 90s);
}

Task<void> make_fault(World& world, Fault fault) {
  test::SeededRandom& random = world.stage.random;
  switch (fault) {
    case Fault::controller_crash:
      co_return co_await strike_controller(world, fault);
    case Fault::cut:
    case Fault::partition:
      co_return co_await (random.one_in(4) ? strike_controller : strike_instance)(world, fault);
    case Fault::instance_end:
      if (world.stage.is_gentle || random.one_in(2)) co_return;
      [[fallthrough]];
    case Fault::agent_crash:
      co_return co_await strike_instance(world, fault);
    default:
      // Sometimes several in a row, so that a retry fails too.
      world.stage.arm(fault, random.one_in(3) ? 3 : 1);
  }
}

/// Each storm has its own mix and pace. A bug that takes two faults of one kind shows sooner in a
/// storm that has few others.
Task<void> make_faults(World& world) {
  test::SeededRandom& random = world.stage.random;
  std::vector<Fault> mix{Fault::agent_crash, Fault::failed_hook};
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Fault>>(
      [&](auto kind) { mix.insert(mix.end(), random.below(3), kind.value); });
  const Duration longest_lull = 1s + random.up_to(3s);
  for (;;) {
    co_await world.stage.clock.sleep(random.up_to(longest_lull));
    // Now and then the model gets the time to load, or even to settle, whatever the mix.
    if (random.one_in(12)) co_await world.stage.clock.sleep(random.up_to(20s));
    co_await make_fault(world, random.pick(mix));
  }
}

}  // namespace

Task<void> amid_faults(World& world, Task<void> script) {
  Stage& stage = world.stage;
  co_await async::race(make_faults(world), std::move(script));
  stage.disarm_all();
  stage.tell("the faults stop");
  co_await stage.clock.sleep(std::max(world.network.whole_from() - stage.clock.elapsed(), 0ms));
}

}  // namespace drover::simulation
