#include "model/rules/leadership.hpp"

#include "model/rules/healing.hpp"
#include "model/shop_rules.hpp"

namespace drover::model {
namespace {

using wire::uniter::SetLeaderSettings;

class Leaders : public ShopRules {
 protected:
  Leadership lead() const { return state.get<Leadership>("web"); }
};

TEST_F(Leaders, TheFirstUnitLeadsAndAddingUnitsDoesNotMoveTheLead) {
  const Leadership before = lead();
  run(add_units, AddUnits{.application = "web", .count = 2}, 0);
  EXPECT_EQ(before.unit, "web/0");
  EXPECT_EQ(lead(), before);
  EXPECT_TRUE(state.is_leader("logs/0"));
}

TEST_F(Leaders, ADyingLeaderHandsOverInANewTermBeforeItIsGone) {
  const Leadership before = lead();
  run(resign, "web/0");
  EXPECT_EQ(lead(), before);

  run(destroy_unit, "web/0", false, sparing_storage);
  run(resign, "web/0");
  EXPECT_EQ(lead().unit, "web/1");
  EXPECT_GT(lead().term, before.term);
  EXPECT_GT(lead().version, before.version);

  const Leadership after = lead();
  run(resign, "web/0");
  wind_down();
  EXPECT_EQ(lead(), after);
}

TEST_F(Leaders, TheLastUnitLeadsUntilItIsGoneAndThenTheNextToCome) {
  run(destroy_unit, "db/0", false, sparing_storage);
  run(resign, "db/0");
  EXPECT_TRUE(state.is_leader("db/0"));
  wind_down();
  run(add_units, AddUnits{.application = "db"}, 0);
  EXPECT_TRUE(state.is_leader("db/1"));
}

TEST_F(Leaders, NoUnitLeadsWhileOneThatWasForcedOutMayStillHoldItsLease) {
  run(destroy_unit, "web/0", true, sparing_storage);
  clean_up();
  run(add_units, AddUnits{.application = "web"}, 0);
  EXPECT_EQ(lead().unit, "");
  EXPECT_TRUE(lead().is_vacant);

  run(pass_leadership_on, "web");
  EXPECT_EQ(lead().unit, "web/1");
  EXPECT_FALSE(lead().is_vacant);
}

TEST_F(Leaders, AUnitWhoseInstanceHasEndedIsPassedOver) {
  run(add_units, AddUnits{.application = "web"}, 0);
  run(note_ended, Names{"1"}, 0);
  run(destroy_unit, "web/0", false, sparing_storage);
  run(resign, "web/0");
  EXPECT_EQ(lead().unit, "web/2");
}

TEST_F(Leaders, SettingsMergeAndOnlyARealChangeIsNews) {
  run(set_leader_settings, SetLeaderSettings{"web/0", {{"a", "1"}, {"b", "2"}}});
  const std::int64_t version = lead().version;
  run(set_leader_settings, SetLeaderSettings{"web/0", {{"a", "1"}}});
  EXPECT_EQ(lead().version, version);
  run(set_leader_settings, SetLeaderSettings{"web/0", {{"a", ""}}});
  EXPECT_GT(lead().version, version);
  EXPECT_EQ(lead().settings, (wire::Bag{{"b", "2"}}));
}

TEST_F(Leaders, AloneSetTheSettingsAndTheApplicationsStatus) {
  const wire::uniter::SetStatus status{
      .unit = "web/1", .current = "active", .of_application = true};
  const wire::Bag large{{"key", std::string(300'000, 'x')}};
  expect_refusals({
      {to(set_workload_status, status), ErrorKind::denied, "not the leader"},
      {to(set_leader_settings, SetLeaderSettings{"web/1", {}}), ErrorKind::denied,
       "not the leader"},
      {to(set_leader_settings, SetLeaderSettings{"web/0", large}), ErrorKind::limit, "256 KB"},
  });
}

}  // namespace
}  // namespace drover::model
