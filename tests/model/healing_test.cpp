#include "model/rules/healing.hpp"

#include "model/rules/pausing.hpp"
#include "model/shop_rules.hpp"

namespace drover::model {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::client::Pause;
using wire::client::Remove;

/// The shop, with a minimum of two units of web.
class Healing : public ShopRules {
 protected:
  Healing() { update({.application = "web", .min_units = 2}); }

  /// Does what the healer and the cleaner do when the provider says that these have ended.
  void lose(const Names& machines) {
    run(note_ended, machines, 0);
    heal_all();
  }

  void heal_all() {
    for (const std::string& machine : in(group::ended_machines)) run(heal, machine);
    clean_up();
  }

  Names webs() const { return in(group::units_of("web")); }
};

TEST_F(Healing, AUnitWithMinUnitsIsReplacedOnANewMachine) {
  lose({"0"});
  run(restore_min_units, "web");
  EXPECT_THAT(webs(), ElementsAre("web/1", "web/2"));
  EXPECT_EQ(unit("web/2").machine, "3");
  EXPECT_EQ(life<Unit>("logs/0"), "removed");
  EXPECT_EQ(life<Machine>("0"), "dead");
  EXPECT_THAT(in(group::memberships_of("web/0")), IsEmpty());
}

TEST_F(Healing, AnyOtherUnitOnlyDepartsAndReturnsIfItsMachineDoes) {
  lose({"2"});
  EXPECT_THAT(in(group::units_of("db")), ElementsAre("db/0"));
  EXPECT_THAT(in(group::memberships_of("db/0")), IsEmpty());
  EXPECT_EQ(why_not_replaced(state, unit("db/0")), "has no min_units");

  bring_up();
  EXPECT_THAT(in(group::ended_machines), IsEmpty());
  EXPECT_THAT(in(group::memberships_of("db/0")), ElementsAre(Member::key_of(web_db, "db/0")));
}

TEST_F(Healing, AUnitWithStorageIsNeverReplacedUnasked) {
  deploy("files", 1);
  update({.application = "files", .min_units = 1});
  bring_up();
  lose({"3"});
  run(restore_min_units, "files");
  EXPECT_THAT(in(group::units_of("files")), ElementsAre("files/0"));
  EXPECT_EQ(life<Storage>("data/0"), "alive");

  run(replace_machine, Remove{.name = "3", .destroys_storage = true});
  wind_down();
  EXPECT_THAT(in(group::units_of("files")), ElementsAre("files/1"));
  EXPECT_THAT(names<Storage>(), ElementsAre("data/1"));
}

TEST_F(Healing, ASuccessorIsPlacedOnThePoolsHostsAsItsMachineWas) {
  const AddUnits placed{.application = "web", .count = 2, .machines = {"new=a,edge", "@b=b"}};
  expect_refusals({{to(add_units, placed, 0), ErrorKind::not_supported, "no hosts to choose"}});
  Info on_pool = state.info();
  on_pool.provider = "pool";
  put(on_pool);
  run(add_units, placed, 0);
  run(add_units, AddUnits{.application = "db", .machines = {"@b=b"}}, 0);
  EXPECT_THAT(in(group::units_on("4")), ElementsAre("db/1", "web/3"));
  EXPECT_EQ(state.get<Machine>("4").placement, "b");

  run(replace_machine, Remove{.name = "3"});
  EXPECT_EQ(state.get<Machine>("5").placement, "a,edge");
}

TEST_F(Healing, UnitsThatSharedAMachineShareItsSuccessorWhichTakesItsLabel) {
  update({.application = "db", .min_units = 1});
  run(add_units, AddUnits{.application = "web", .machines = {"@7"}}, 0);
  run(add_units, AddUnits{.application = "db", .machines = {"@7"}}, 0);
  bring_up();
  lose({"3"});
  EXPECT_THAT(in(group::units_on("4")), ElementsAre("db/2", "web/3"));
  EXPECT_THAT(in(group::labelled("7")), ElementsAre("4"));
}

TEST_F(Healing, HaltsWhenMoreThanTwoAndMoreThanAFifthVanish) {
  struct Case {
    int machines;
    Names ended;
    std::size_t healed_lately;
    bool halts;
  };
  const std::vector<Case> cases{{2, {"0", "1"}, 0, false},
                                {3, {"0", "1", "2"}, 0, true},
                                {14, {"0", "1", "2"}, 0, true},
                                {15, {"0", "1", "2"}, 0, false},
                                {5, {"0"}, 2, true}};
  for (const Case& each : cases) {
    Workbench bench;
    bench.deploy("web", each.machines);
    bench.bring_up();
    bench.run(note_ended, each.ended, each.healed_lately);
    EXPECT_EQ(bench.state.info().healing_is_halted, each.halts) << each.machines << " machines";
  }
}

TEST_F(Healing, AHaltHoldsUntilTheModelIsResumed) {
  lose({"0", "1", "2"});
  EXPECT_THAT(webs(), ElementsAre("web/0", "web/1"));
  run(set_paused, Pause{.is_paused = false});
  heal_all();
  EXPECT_THAT(webs(), ElementsAre("web/2", "web/3"));
}

TEST_F(Healing, AHaltEndsWhenTheMachinesComeBack) {
  lose({"0", "1", "2"});
  bring_up();
  EXPECT_FALSE(state.info().healing_is_halted);
}

TEST_F(Healing, WaitsWhileTheModelTheApplicationOrAUnitIsPaused) {
  run(note_ended, Names{"0"}, 0);
  for (const char* entity : {"", "web", "web/0", "logs/0"}) {
    run(set_paused, Pause{.entity = entity});
    heal_all();
    EXPECT_THAT(webs(), ElementsAre("web/0", "web/1")) << entity;
    run(set_paused, Pause{.entity = entity, .is_paused = false});
  }
  run(set_paused, Pause{.entity = "web/1"});
  heal_all();
  EXPECT_THAT(webs(), ElementsAre("web/1", "web/2"));
}

TEST_F(Healing, ReplacingByHandRevokesTheOldAgentAtOnce) {
  run(replace_machine, Remove{.name = "2"});
  expect_refusals(
      {{to(start_machine, wire::machiner::Start{.machine = "2"}, "hash"), ErrorKind::denied,
        "permission denied"},
       {to(replace_machine, Remove{.name = "2"}), ErrorKind::refused, "being removed"}});
  clean_up();
  EXPECT_THAT(in(group::units_on("3")), ElementsAre("db/1"));
  EXPECT_EQ(life<Unit>("db/0"), "removed");
  EXPECT_EQ(life<Machine>("2"), "dead");
}

TEST_F(Healing, AMachineWhoseUnitsAreAllLeavingGetsNoSuccessor) {
  run(destroy_application, "db", false, sparing_storage);
  run(replace_machine, Remove{.name = "2"});
  clean_up();
  EXPECT_EQ(life<Machine>("2"), "dead");
  EXPECT_THAT(names<Machine>(), ElementsAre("0", "1", "2"));
}

TEST_F(Healing, ASuccessorGoesIfItsUnitsLeaveBeforeTheyAreReplaced) {
  run(replace_machine, Remove{.name = "2"});
  run(destroy_application, "db", false, sparing_storage);
  clean_up();
  EXPECT_EQ(life<Machine>("2"), "dead");
  EXPECT_EQ(life<Machine>("3"), "dead");
}

TEST_F(Healing, AnEndedMachineTakesNoUnitAndHoldsUpNoRemoval) {
  lose({"2"});
  expect_refusals({{to(add_units, AddUnits{.application = "web", .machines = {"2"}}, 0),
                    ErrorKind::refused, "has ended"}});
  run(destroy_application, "db", false, sparing_storage);
  clean_up();
  EXPECT_EQ(life<Unit>("db/0"), "removed");
  EXPECT_EQ(life<Machine>("2"), "dead");
}

TEST_F(Healing, AUnitThatWasOnItsWayOutIsNotReplaced) {
  run(destroy_unit, "db/0", false, sparing_storage);
  lose({"2"});
  EXPECT_THAT(in(group::units_of("db")), IsEmpty());
}

// The workbench refuses whatever would not fit one transaction.
TEST_F(Healing, ACrowdedMachineIsHealedInSteps) {
  for (int count = 0; count < 60; ++count) {
    run(add_units, AddUnits{.application = "web", .machines = {"0"}}, 0);
  }
  bring_up();
  lose({"0"});
  EXPECT_EQ(in(group::units_on("3")).size(), 61);
  EXPECT_EQ(life<Machine>("0"), "dead");
}

}  // namespace
}  // namespace drover::model
