#include "model/wanderer.hpp"

namespace drover::model {
namespace {

using testing::IsEmpty;

// `get` throws for a reference that dangles.

void check_unit(const State& state, const Unit& unit) {
  state.get<Report>(unit.name);
  state.release_of(unit);
  EXPECT_NE(state.get<Machine>(unit.machine).life, Life::dead);
  EXPECT_EQ(state.get<Application>(unit.application).subordinate, !unit.principal.empty());
  if (unit.life == Life::dead) EXPECT_THAT(state.keys(group::memberships_of(unit.name)), IsEmpty());

  std::set<std::string> applications;
  for (const auto& subordinate : state.records<Unit>(group::subordinates_of(unit.name))) {
    EXPECT_TRUE(applications.insert(subordinate->application).second) << subordinate->name;
  }
  if (unit.principal.empty()) return;
  const auto& principal = state.get<Unit>(unit.principal);
  EXPECT_EQ(principal.machine, unit.machine);
  EXPECT_NE(principal.life, Life::dead);
  if (principal.life == Life::dying) EXPECT_NE(unit.life, Life::alive);
}

void check_application(const State& state, const Application& application) {
  const std::string& name = application.name;
  state.get<Charm>(application.charm);
  state.get<ApplicationReport>(name);
  if (application.is_protected) EXPECT_EQ(application.life, Life::alive);

  const auto& newest = state.get<Release>(Release::key_of(name, application.release));
  EXPECT_EQ(newest.charm, application.charm);
  EXPECT_EQ(newest.config, state.get<Config>(name).values);
  for (const auto& release : state.records<Release>(group::releases_of(name))) {
    state.get<Charm>(release->charm);
  }
  if (application.earlier) state.get<Release>(Release::key_of(name, *application.earlier));
  EXPECT_EQ(state.find<Rollout>(name) != nullptr, application.floor != application.release);

  const auto& leadership = state.get<Leadership>(name);
  if (leadership.unit.empty()) return;
  EXPECT_EQ(state.get<Unit>(leadership.unit).application, name);
  EXPECT_FALSE(leadership.is_vacant);
}

void check_belongings(const State& state) {
  for (const auto& storage : state.records<Storage>()) {
    state.get<Machine>(storage->machine);
    if (!storage->unit.empty()) EXPECT_EQ(state.get<Unit>(storage->unit).machine, storage->machine);
  }
  for (const auto& secret : state.records<Secret>()) {
    EXPECT_THAT(secret_content(state, secret->key(), 0, secrets_key), testing::SizeIs(1));
  }
}

void check_references(const State& state) {
  for (const auto& unit : state.records<Unit>()) check_unit(state, *unit);
  for (const auto& application : state.records<Application>()) {
    check_application(state, *application);
  }
  check_belongings(state);
  for (const auto& relation : state.records<Relation>()) {
    for (const wire::Side& side : relation->sides) state.get<Application>(side.application);
  }
  for (int id = 0; id < state.next_in(relation_sequence); ++id) {
    for (const auto& member : state.records<Member>(group::members_of(id))) {
      const auto& relation = state.get<Relation>(std::to_string(id));
      EXPECT_TRUE(takes_part(state, state.get<Unit>(member->unit), relation));
    }
  }
}

/// What a store would hold after the committed changes.
class Journal {
 public:
  void take(const std::vector<Change>& changes) {
    for (const Change& change : changes) {
      std::visit([this](const auto& delta) { take_one(delta); }, change);
    }
  }

  void expect_indexes_of(const State& state) const {
    State rebuilt;
    for (const auto& [path, creation] : records_) rebuilt.apply(creation);
    for (const std::string& name : groups_) EXPECT_EQ(state.keys(name), rebuilt.keys(name)) << name;
  }

  std::set<std::string> tables() const {
    std::set<std::string> names;
    for (const auto& [path, creation] : records_) names.insert(split(path, '/').front());
    return names;
  }

 private:
  template <typename Record>
  void take_one(const Delta<Record>& delta) {
    const std::string path = path_of<Record>(delta.latest().key());
    EXPECT_EQ(records_.erase(path), delta.before ? 1 : 0) << path;
    if (!delta.after) return;
    records_.emplace(path, Delta<Record>{nullptr, delta.after});
    for (const std::string& name : group::containing(*delta.after)) groups_.insert(name);

    if constexpr (std::same_as<Record, Leadership>) {
      // A term has one leader.
      if (delta.before && !delta.after->unit.empty() && delta.after->unit != delta.before->unit) {
        EXPECT_GT(delta.after->term, delta.before->term) << path;
      }
    }
    if constexpr (requires { delta.after->life; }) {
      if (delta.before) EXPECT_GE(delta.after->life, delta.before->life) << path;
      // Only an application's name may be used again.
      if (!delta.before && !std::same_as<Record, Application>) {
        EXPECT_TRUE(ever_made_.insert(path).second) << path;
      }
    }
  }

  std::map<std::string, Change> records_;
  std::set<std::string> groups_;
  std::set<std::string> ever_made_;
};

/// Leaves the model in whatever state the seed leads to, checked at each step, and unprotected.
void wander(Workbench& bench, Journal& journal, unsigned seed) {
  Wanderer wanderer(bench, seed);
  bench.deploy("web", 2);
  bench.deploy("db", 1);
  bench.deploy("files", 1);
  bench.deploy("logs", 0);
  bench.run(add_relation, "web", "db");
  bench.run(add_relation, "web", "logs");
  for (int step = 0; step < 200 && !testing::Test::HasFailure(); ++step) {
    wanderer.step();
    journal.take(bench.take_changes());
    check_references(bench.state);
  }
  journal.expect_indexes_of(bench.state);

  bench.clean_up();
  for (const std::string& name : bench.names<Application>()) {
    if (bench.life<Application>(name) != "alive") continue;
    bench.run(update_application, UpdateApplication{.application = name, .is_protected = false});
  }
}

void expect_nothing_left(Workbench& bench, Journal& journal) {
  journal.take(bench.take_changes());
  EXPECT_EQ(bench.state.info().life, Life::dead);
  // A charm stays only if it was uploaded and never deployed.
  EXPECT_THAT(journal.tables(), testing::IsSubsetOf({"info", "model-config", "sequence", "charm"}));
}

constexpr unsigned seeds = 16;

TEST(Invariants, HoldAfterAnySequenceOfRulesAndTheModelCanStillBeDestroyed) {
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Workbench bench;
    Journal journal;
    wander(bench, journal, seed);
    bench.run(destroy_model, false, destroying_storage);
    bench.wind_down();
    expect_nothing_left(bench, journal);
  }
}

TEST(Invariants, ForceLeavesNoRecordFromAnyStateThoughNoAgentHelps) {
  for (unsigned seed = seeds; seed < 2 * seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Workbench bench;
    Journal journal;
    wander(bench, journal, seed);
    bench.run(destroy_model, true, destroying_storage);
    bench.clean_up();
    for (const std::string& machine : bench.names<Machine>()) {
      bench.run(remove_dead_machine, machine);
    }
    expect_nothing_left(bench, journal);
  }
}

}  // namespace
}  // namespace drover::model
