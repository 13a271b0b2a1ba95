#include "controller/views/why.hpp"

#include "controller/scene_fixture.hpp"
#include "model/rules/healing.hpp"
#include "model/rules/pausing.hpp"
#include "model/rules/releases.hpp"

namespace drover::controller {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Why : public SceneFixture {
 protected:
  /// Each line is indented by its depth.
  Names why(const std::string& entity) const {
    Names lines;
    for (const auto& each : explain(scene(), entity)) {
      lines.push_back(fmt::format("{:{}}{} {}", "", 2 * each.depth, each.entity, each.reason));
    }
    return lines;
  }

  /// What the last line says would free it.
  std::string way_out(const std::string& entity) const {
    const auto lines = explain(scene(), entity);
    return lines.empty() ? "" : lines.back().hint;
  }

  void lose_agent(const std::string& machine) {
    parties.erase(party::machiner(machine));
    for (const std::string& unit : in(model::group::units_on(machine))) {
      parties.erase(party::uniter(unit));
    }
  }
};

TEST_F(Why, WhatIsSettledWaitsForNothingAndWhatIsUnknownIsNotFound) {
  for (const char* entity : {"web", "web/0", "0"}) EXPECT_THAT(why(entity), IsEmpty()) << entity;
  for (const char* entity : {"wbe", "web/9", "9"}) {
    EXPECT_EQ(test::error_of([&] { why(entity); }).kind(), ErrorKind::not_found) << entity;
  }
}

TEST_F(Why, ARemovalLeadsDownToTheFailedHookOfASubordinate) {
  run(model::destroy_unit, "web/0", false, model::sparing_storage);
  fail_hook("logs/0", 2);
  EXPECT_THAT(why("web/0"),
              ElementsAre("web/0 is being removed, and must first run its last hooks",
                          "  logs/0 is being removed, and must first run its last hooks",
                          "    logs/0 has failed its start hook 2 times"));
  EXPECT_THAT(explain(scene(), "web/0").front().hint, HasSubstr("remove-unit web/0 --force"));
  EXPECT_THAT(way_out("web/0"), HasSubstr("drover resolved logs/0"));
}

TEST_F(Why, AnApplicationsRemovalLeadsThroughItsRelationToALostAgent) {
  run(model::destroy_application, "db", false, model::sparing_storage);
  clean_up();
  run(model::leave_scope, "db/0", web_db);
  run(model::leave_scope, "web/0", web_db);
  run(model::ensure_unit_dead, "db/0");
  run(model::remove_dead_unit, "db/0");
  lose_agent("1");
  EXPECT_THAT(
      why("db"),
      ElementsAre("db is being removed, and waits for its units and relations to go",
                  "  relation web:db db:db is being removed, and waits for its units to leave it",
                  "    web/1 is waiting for machine 1", "      machine 1 has lost its agent"));
  EXPECT_THAT(way_out("db"), HasSubstr("drover replace 1"));
}

TEST_F(Why, AUnitWaitsForTheHookOfItsNeighbourWhichCanBeCancelled) {
  set_activity("logs/0", "running install hook");
  parties[party::uniter("web/0")] = watch::cleanups(hub, party::uniter("web/0"));
  EXPECT_THAT(why("web/0"),
              ElementsAre("web/0 is taking in a change", "  logs/0 is running install hook"));
  EXPECT_THAT(way_out("web/0"), HasSubstr("drover cancel logs/0"));
}

TEST_F(Why, AWaitingCharmLeadsToTheOtherSideOrToTheRelationThatItLacks) {
  set_status("web/0", "waiting", "no database");
  set_status("db/0", "blocked", "no disk");
  EXPECT_THAT(why("web/0"),
              ElementsAre("web/0 says 'waiting': no database", "  db/0 says 'blocked': no disk"));

  run(model::destroy_relation, "web", "db", true);
  clean_up();
  EXPECT_THAT(why("web/0"), Contains("  web:db is related to nothing"));
  EXPECT_THAT(way_out("web/0"), HasSubstr("drover integrate web:db"));
}

TEST_F(Why, AUnitBehindInARolloutWaitsForTheBatchBeforeIt) {
  refresh(model::later_charm("web"), 1);
  run(model::advance_rollout, "web");
  set_activity("web/0", "running upgrade-charm hook");
  EXPECT_THAT(why("web/1"),
              ElementsAre("web/1 waits for its turn in a rollout",
                          "  the rollout of web waits for web/0 to be active and idle",
                          "    web/0 is running upgrade-charm hook"));
}

TEST_F(Why, APausedUnitNamesWhatToResume) {
  set_activity("web/0", wire::uniter::held_activity);
  for (const std::string entity : {"web", "web/0", ""}) {
    run(model::set_paused, wire::client::Pause{.entity = entity});
    EXPECT_THAT(way_out("web/0"), HasSubstr("`" + trim("drover resume " + entity) + "`"));
  }
}

TEST_F(Why, AnEndedMachineSaysWhyItIsNotHealed) {
  lose_agent("2");
  run(model::note_ended, Names{"2"}, 2);
  EXPECT_THAT(why("2"), ElementsAre(HasSubstr("healing is halted")));
  EXPECT_THAT(way_out("2"), HasSubstr("drover resume"));

  run(model::set_paused, wire::client::Pause{.is_paused = false});
  run(model::heal, "2");
  clean_up();
  EXPECT_THAT(why("db/0"), Contains("  machine 2 has ended, and is not replaced unasked"));
  EXPECT_EQ(explain(scene(), "2").at(0).output, "db/0 has no min_units\n");
  EXPECT_THAT(way_out("2"), HasSubstr("drover replace 2"));
}

TEST_F(Why, AnEndedMachineNamesThePauseThatHoldsItsHealing) {
  lose_agent("2");
  run(model::note_ended, Names{"2"}, 0);
  for (const std::string entity : {"db", "db/0", ""}) {
    run(model::set_paused, wire::client::Pause{.entity = entity});
    EXPECT_THAT(way_out("2"), HasSubstr("`" + trim("drover resume " + entity) + "`"));
  }
}

TEST_F(Why, ALostMachineWithStorageNamesTheFlagThatGivesItUp) {
  deploy("files", 1);
  bring_up();
  all_arrive();
  lose_agent("3");
  EXPECT_THAT(way_out("3"), HasSubstr("`drover replace 3 --destroy-storage`"));
}

TEST_F(Why, AnEmptyMachineNamesTheStorageThatKeepsIt) {
  deploy("files", 1);
  bring_up();
  run(model::destroy_unit, "files/0", false, model::sparing_storage);
  wind_down();
  all_arrive();
  EXPECT_THAT(why("3"), ElementsAre("machine 3 has no unit, and is kept for the storage data/0"));
  EXPECT_THAT(why("files"), ElementsAre("files has no units"));
}

}  // namespace
}  // namespace drover::controller
