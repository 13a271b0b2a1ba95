#include <gmock/gmock.h>

#include "simulation/onlooker.hpp"
#include "simulation/operator.hpp"
#include "wire/names.hpp"

namespace drover::simulation {
namespace {

using Members = std::map<std::string, std::set<std::string>>;

const wire::ApplicationStatus& application_in(const wire::ModelStatus& model,
                                              const std::string& name) {
  return *std::ranges::find(model.applications, name, &wire::ApplicationStatus::name);
}

std::string word_of(const wire::ApplicationStatus& application) {
  const Json* word = application.config.if_contains("word");
  return word == nullptr ? "first" : from_json<std::string>(*word);
}

/// Whom a unit should have met, by relation.
Members members_for(const wire::ModelStatus& model, const wire::UnitStatus& unit) {
  Members members;
  for (const wire::RelationStatus& relation : model.relations) {
    for (std::size_t side = 0; side < relation.sides.size(); ++side) {
      if (relation.sides[side].application != wire::application_of(unit.name)) continue;
      auto& met = members[fmt::format("{}:{}", relation.sides[side].endpoint.name, relation.id)];
      const std::string& facing = relation.sides[relation.sides.size() - 1 - side].application;
      for (const wire::UnitStatus& other : application_in(model, facing).units) {
        const bool is_beside = other.principal == unit.name || unit.principal == other.name;
        const bool is_seen = relation.scope == wire::Scope::global || is_beside;
        if (is_seen && other.name != unit.name) met.insert(other.name);
      }
      if (relation.scope == wire::Scope::container) EXPECT_EQ(met.size(), 1) << unit.name;
    }
  }
  return members;
}

void expect_unit_converged(World& world, const wire::ModelStatus& model,
                           const wire::UnitStatus& unit) {
  SCOPED_TRACE(unit.name);
  Charm& charm = world.stage().charms[unit.name];
  EXPECT_EQ(unit.life, wire::Life::alive);
  EXPECT_EQ(unit.workload.current, "active");
  EXPECT_TRUE(charm.order.is_started());
  EXPECT_EQ(charm.word, word_of(application_in(model, wire::application_of(unit.name))));
  EXPECT_EQ(charm.order.members(), members_for(model, unit));
  for (const auto& [relation, others] : charm.order.members()) {
    for (const std::string& other : others) {
      EXPECT_EQ((charm.heard[{relation, other}]), world.stage().charms[other].word) << other;
      EXPECT_EQ((charm.heard[{relation, ""}]), world.stage().charms[other].word) << other;
    }
  }
}

void expect_machine_converged(const World::Instance& instance, const wire::ModelStatus& model) {
  SCOPED_TRACE(instance.description.id);
  std::vector<std::string> units;
  bool is_exposed = false;
  for (const wire::ApplicationStatus& application : model.applications) {
    for (const wire::UnitStatus& unit : application.units) {
      if (unit.machine != instance.description.tag.machine) continue;
      units.push_back(unit.name);
      is_exposed = is_exposed || application.exposed;
    }
  }
  EXPECT_THAT(keys_of(instance.machine->deployments()), testing::UnorderedElementsAreArray(units));
  EXPECT_EQ(instance.ports.size(), is_exposed ? 1 : 0);
}

/// Settled must mean that nothing is left to happen, at that very moment and afterwards.
Task<void> expect_converged(World& world, Operator& user) {
  co_await user.settle();
  const std::size_t hooks_so_far = world.stage().story.size();
  const wire::ModelStatus model = co_await user.status();

  std::vector<std::string> instances;
  for (const wire::MachineStatus& machine : model.machines)
    instances.push_back(machine.instance_id);
  EXPECT_THAT(keys_of(world.instances()), testing::UnorderedElementsAreArray(instances));
  for (const auto& [id, instance] : world.instances()) expect_machine_converged(instance, model);
  for (const wire::ApplicationStatus& application : model.applications) {
    EXPECT_GE(application.units.size(), application.min_units) << application.name;
    EXPECT_EQ(std::ranges::count(application.units, true, &wire::UnitStatus::is_leader),
              application.units.empty() ? 0 : 1);
    for (const wire::UnitStatus& unit : application.units)
      expect_unit_converged(world, model, unit);
  }
  co_await world.stage().clock.sleep(2min);
  EXPECT_EQ(world.stage().story.size(), hooks_so_far) << "a hook ran after the model had settled";
}

Task<void> make_trouble(World& world, const bool& is_over) {
  test::SeededRandom& random = world.stage().random;
  while (!is_over) {
    co_await world.stage().clock.sleep(random.up_to(1500ms));
    if (random.one_in(20)) {
      co_await world.end_an_instance();
    } else if (random.one_in(8)) {
      co_await world.crash_controller();
    } else if (random.one_in(3)) {
      world.network().cut_one();
    } else {
      co_await world.crash_an_agent();
    }
  }
}

Task<void> stormy_spell(World& world, Operator& user) {
  bool is_over = false;
  const auto meddle = [&]() -> Task<void> {
    for (int request = 0; request < 12; ++request) {
      co_await world.stage().clock.sleep(world.stage().random.up_to(2s));
      co_await user.meddle();
    }
    is_over = true;
  };
  std::vector<Task<void>> both;
  both.push_back(meddle());
  both.push_back(make_trouble(world, is_over));
  world.stage().has_faults = true;
  co_await async::run_all(std::move(both));
  world.stage().has_faults = false;
}

Task<void> life_of_a_model(World& world, Operator& user) {
  co_await user.deploy_all();
  for (int spell = 0; spell < 2; ++spell) {
    co_await stormy_spell(world, user);
    co_await expect_converged(world, user);
  }
  co_await user.remove_all();
  co_await expect_converged(world, user);
  EXPECT_TRUE(world.instances().empty());
  EXPECT_TRUE((co_await user.status()).applications.empty());
  if (world.stage().has_skipped_hooks) co_return;
  for (const auto& [unit, charm] : world.stage().charms) {
    EXPECT_TRUE(charm.order.is_removed()) << unit;
  }
}

std::vector<std::string> story_of(int seed) {
  World world(seed);
  Operator user(world);
  try {
    world.run(user.run(life_of_a_model(world, user)));
  } catch (const Error& error) {
    ADD_FAILURE() << error.message();
  }
  if (testing::Test::HasFailure()) fmt::print("{}\n", join(world.stage().story, "\n"));
  return world.stage().story;
}

int number_of_seeds() {
  const char* given = std::getenv("DROVER_SIMULATION_SEEDS");
  return given == nullptr ? 12 : std::stoi(given);
}

class Simulation : public testing::TestWithParam<int> {};

TEST_P(Simulation, SettlesDespiteCrashes) {
  EXPECT_THAT(story_of(GetParam()), testing::Contains(testing::HasSubstr("crashes")));
}

INSTANTIATE_TEST_SUITE_P(Seeds, Simulation, testing::Range(0, number_of_seeds()));

class SimulatedEvents : public testing::TestWithParam<int> {};

TEST_P(SimulatedEvents, AlwaysAddUpToTheStatus) {
  World world(GetParam());
  Operator user(world);
  Onlooker eager(world, 0s);
  Onlooker stalling(world, 10s);
  // Alone, one that stalls leaves the stream with no reader, so that it starts afresh.
  const bool has_both = GetParam() % 2 == 0;
  world.run(
      user.run(async::race(async::race(stalling.run(), has_both ? eager.run() : async::forever()),
                           life_of_a_model(world, user))));

  EXPECT_GT(stalling.replay.dropped, 0);
  EXPECT_GT(stalling.comparisons, 0);
  if (!has_both) return;
  EXPECT_GT(eager.comparisons, 50);
  EXPECT_GT(eager.replay.counts[test::Replay::Type::hook], 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SimulatedEvents, testing::Range(0, number_of_seeds() / 3));

TEST(SimulationSeed, GivesTheSameRunAgain) {
  EXPECT_EQ(story_of(7), story_of(7));
}

}  // namespace
}  // namespace drover::simulation
