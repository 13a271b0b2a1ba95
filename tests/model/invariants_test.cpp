#include "model/wanderer.hpp"

namespace drover::model {
namespace {

using testing::IsEmpty;

// `get` throws for a reference that dangles.

void check_unit(const State& state, const Unit& unit) {
  state.get<Report>(unit.name);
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

void check_references(const State& state) {
  for (const auto& unit : state.records<Unit>()) check_unit(state, *unit);
  for (const auto& application : state.records<Application>()) {
    state.get<Charm>(application->charm);
    state.get<Config>(application->name);
    if (application->is_protected) EXPECT_EQ(application->life, Life::alive);
  }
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

TEST(Invariants, HoldAfterAnySequenceOfRulesAndTheModelCanStillBeDestroyed) {
  for (unsigned seed = 0; seed < 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Workbench bench;
    Wanderer wanderer(bench, seed);
    Journal journal;
    bench.deploy("web", 2);
    bench.deploy("db", 1);
    bench.deploy("logs", 0);
    bench.run(add_relation, "web", "logs");
    for (int step = 0; step < 200 && !HasFailure(); ++step) {
      wanderer.step();
      journal.take(bench.take_changes());
      check_references(bench.state);
    }
    journal.expect_indexes_of(bench.state);

    bench.wind_down();
    for (const std::string& name : bench.names<Application>()) {
      bench.run(update_application, UpdateApplication{.application = name, .is_protected = false});
    }
    bench.run(destroy_model, wanderer.one_in(2));
    bench.wind_down();
    journal.take(bench.take_changes());
    EXPECT_EQ(bench.state.info().life, Life::dead);
    // A charm stays only if it was uploaded and never deployed.
    EXPECT_THAT(journal.tables(),
                testing::IsSubsetOf({"info", "model-config", "sequence", "charm"}));
  }
}

}  // namespace
}  // namespace drover::model
