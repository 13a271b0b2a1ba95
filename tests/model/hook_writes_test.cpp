// A hook's writes of application data and of its unit's state.

#include "model/rules/leadership.hpp"
#include "model/shop_rules.hpp"

namespace drover::model {
namespace {

class HookWrites : public ShopRules {
 protected:
  std::optional<wire::Bag> web_data_for(const std::string& reader, int relation) const {
    return visible_application_bag(state, unit(reader), relation, "web");
  }

  Ref<ApplicationBag> web_bag() const {
    return state.find<ApplicationBag>(Member::key_of(web_db, "web"));
  }

  const wire::Bag data{{"name", "shop"}};
};

TEST_F(HookWrites, ApplicationDataIsReadByTheOtherSideAndTheLeaderAlone) {
  commit({.unit = "web/0", .application_bags = {{web_db, data}}});
  EXPECT_EQ(web_data_for("db/0", web_db), data);
  EXPECT_EQ(web_data_for("web/0", web_db), data);
  EXPECT_EQ(web_data_for("web/1", web_db), std::nullopt);
  EXPECT_EQ(web_data_for("logs/0", web_db), std::nullopt);
}

TEST_F(HookWrites, EveryPeerReadsItsApplicationsData) {
  EXPECT_EQ(web_data_for("web/1", web_peers), wire::Bag{});
  commit({.unit = "web/0", .application_bags = {{web_peers, data}}});
  EXPECT_EQ(web_data_for("web/1", web_peers), data);
  EXPECT_EQ(web_data_for("db/0", web_peers), std::nullopt);
}

TEST_F(HookWrites, AFollowersApplicationDataIsLeftOutAndTheRestKept) {
  commit({.unit = "web/1", .state = data, .application_bags = {{web_db, data}}});
  EXPECT_FALSE(web_bag());
  EXPECT_EQ(state.get<UnitState>("web/1").values, data);
}

TEST_F(HookWrites, ALeaderOfAnEarlierTermWritesNoApplicationData) {
  const std::int64_t term = state.get<Leadership>("web").term;
  run(make_leader, unit("web/1"));
  run(make_leader, unit("web/0"));
  commit({.unit = "web/0", .term = term, .application_bags = {{web_db, data}}});
  EXPECT_FALSE(web_bag());
}

TEST_F(HookWrites, OnlyARealChangeOfApplicationDataMakesAVersion) {
  commit({.unit = "web/0", .application_bags = {{web_db, {}}}});
  EXPECT_FALSE(web_bag());
  commit({.unit = "web/0", .application_bags = {{web_db, data}}});
  commit({.unit = "web/0", .application_bags = {{web_db, data}}});
  EXPECT_EQ(web_bag()->version, 1);
  commit({.unit = "web/0", .application_bags = {{web_db, {}}}});
  EXPECT_EQ(web_bag()->version, 2);
}

TEST_F(HookWrites, ApplicationDataGoesWithItsRelationAndDoesNotComeBack) {
  commit({.unit = "web/0", .application_bags = {{web_db, data}}});
  run(destroy_relation, "web", "db", true);
  clean_up();
  EXPECT_FALSE(web_bag());
  commit({.unit = "web/0", .application_bags = {{web_db, data}}});
  EXPECT_FALSE(web_bag());
}

TEST_F(HookWrites, AUnitsStateLastsUntilItIsWrittenAgainOrTheUnitGoes) {
  commit({.unit = "db/0", .state = data});
  commit({.unit = "db/0", .bags = {{web_db, {}}}});
  EXPECT_EQ(state.get<UnitState>("db/0").values, data);
  run(destroy_unit, "db/0", false, sparing_storage);
  wind_down();
  EXPECT_FALSE(state.find<UnitState>("db/0"));
}

TEST_F(HookWrites, ShareOneLimitOfSize) {
  const wire::Bag half{{"key", std::string(600 * 1024, 'x')}};
  commit({.unit = "web/0", .application_bags = {{web_db, half}}});
  EXPECT_EQ(web_data_for("db/0", web_db), half);

  const Commit both{
      .unit = "web/0", .id = "a", .state = half, .application_bags = {{web_db, half}}};
  expect_refusals({{to(commit_hook, both, secrets_key), ErrorKind::limit, "at most 1024 KB"}});
  EXPECT_FALSE(state.find<UnitState>("web/0"));
}

TEST_F(HookWrites, OfTheLargestSizeDoNotKeepAUnitFromBeingForcedOut) {
  const auto bag_of = [](std::size_t kilobytes) {
    return wire::Bag{{"a", std::string(kilobytes * 1024, 'x')}};
  };
  commit({.unit = "web/0", .bags = {{web_db, bag_of(165)}}});
  commit({.unit = "web/0", .bags = {{web_logs, bag_of(1020)}}});
  run(set_leader_settings, wire::uniter::SetLeaderSettings{"web/0", bag_of(255)});
  run(schedule_cleanup, CleanupKind::unit, "web/0", true);
  clean_up();
  EXPECT_EQ(life<Unit>("web/0"), "removed");
}

TEST_F(HookWrites, CannotOffsetTheirNumberWithANegativeCount) {
  Commit writes{.unit = "web/0", .new_storage = {{"data", -100}}};
  for (int relation = 0; relation < 110; ++relation) writes.bags[relation] = {};
  EXPECT_EQ(test::error_of([&] { commit(writes); }).kind(), ErrorKind::limit);
}

}  // namespace
}  // namespace drover::model
