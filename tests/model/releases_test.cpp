#include "model/rules/releases.hpp"

#include "model/rules/storage.hpp"
#include "model/shop_rules.hpp"

namespace drover::model {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::client::Rollback;

/// The shop, with three units of web.
class Releases : public ShopRules {
 protected:
  Releases() {
    run(add_units, AddUnits{.application = "web"}, 0);
    bring_up();
  }

  void set_port(int port, std::optional<int> batch = std::nullopt) {
    update({.application = "web", .config = {{"port", port}}, .batch_once = batch});
  }

  /// What each unit of web is given.
  std::vector<std::int64_t> ports() const {
    std::vector<std::int64_t> given;
    for (const auto& each : state.records<Unit>(group::units_of("web"))) {
      const JsonObject& config = state.release_of(*each).config;
      given.push_back(config.contains("port") ? config.at("port").as_int64() : 80);
    }
    return given;
  }

  Names charms() const {
    Names given;
    for (const auto& each : state.records<Unit>(group::units_of("web"))) {
      given.push_back(state.release_of(*each).charm);
    }
    return given;
  }

  void advance() { run(advance_rollout, "web"); }

  void finish() {
    while (state.find<Rollout>("web")) advance();
    clean_up();
  }
};

TEST_F(Releases, WithNoBatchEveryUnitTakesAChangeAtOnce) {
  set_port(1);
  EXPECT_THAT(ports(), ElementsAre(1, 1, 1));
  EXPECT_THAT(names<Rollout>(), IsEmpty());
}

TEST_F(Releases, ABatchTakesItAtATime) {
  set_port(1, 2);
  advance();
  EXPECT_THAT(ports(), ElementsAre(1, 1, 80));
  advance();
  EXPECT_THAT(ports(), ElementsAre(1, 1, 1));
  EXPECT_THAT(state.get<Rollout>("web").units, ElementsAre("web/2"));
  advance();
  EXPECT_THAT(names<Rollout>(), IsEmpty());

  set_port(2);
  EXPECT_THAT(ports(), ElementsAre(2, 2, 2));
}

TEST_F(Releases, AnApplicationsBatchHoldsForEveryChangeUnlessOneSaysOtherwise) {
  update({.application = "web", .batch = 1});
  set_port(1);
  advance();
  EXPECT_THAT(ports(), ElementsAre(1, 80, 80));
  set_port(2, 0);
  EXPECT_THAT(ports(), ElementsAre(2, 2, 2));
  refresh(later_charm("web"));
  advance();
  EXPECT_THAT(charms(), ElementsAre("web-2", "web", "web"));
}

TEST_F(Releases, TheSameConfigIsNoChangeButTheSameCharmIs) {
  set_port(1);
  take_changes();
  set_port(1, 1);
  EXPECT_TRUE(take_changes().empty());

  const int generation = state.release_of(unit("web/0")).generation;
  refresh(sample_charm("web"));
  EXPECT_NE(state.release_of(unit("web/0")).generation, generation);
}

TEST_F(Releases, AChangeDuringARolloutGoesToTheBatchThatIsUnderWay) {
  set_port(1, 1);
  advance();
  set_port(2);
  EXPECT_THAT(ports(), ElementsAre(2, 80, 80));
  finish();
  EXPECT_THAT(ports(), ElementsAre(2, 2, 2));
}

TEST_F(Releases, AUnitInErrorGoesFirstAndANewOneWaitsItsTurn) {
  run(set_failure, wire::uniter::SetFailure{"web/2", wire::HookFailure{.hook = "start"}});
  set_port(1, 1);
  advance();
  run(add_units, AddUnits{.application = "web"}, 0);
  EXPECT_THAT(ports(), ElementsAre(80, 80, 1, 80));
  finish();
  EXPECT_THAT(ports(), ElementsAre(1, 1, 1, 1));
}

TEST_F(Releases, RollingBackAHaltedRefreshTouchesOnlyTheUnitsThatTookIt) {
  const int generation = state.release_of(unit("web/1")).generation;
  refresh(later_charm("web"), 1);
  advance();
  put(Rollout{.application = "web", .units = {"web/0"}, .halted_by = "web/0"});

  run(roll_back, Rollback{.application = "web", .of_charm = true});
  EXPECT_THAT(charms(), ElementsAre("web", "web", "web"));
  EXPECT_EQ(state.get<Rollout>("web").halted_by, "");
  finish();
  EXPECT_EQ(state.get<Application>("web").charm, "web");
  EXPECT_EQ(state.release_of(unit("web/1")).generation, generation);
  EXPECT_FALSE(state.find<Charm>("web-2"));
}

TEST_F(Releases, RollingBackAFinishedRefreshBringsBackTheCharmWithItsConfig) {
  set_port(1);
  Charm later = later_charm("web");
  later.metadata.options.erase("port");
  refresh(later);
  clean_up();
  EXPECT_TRUE(state.get<Config>("web").values.empty());

  run(roll_back, Rollback{.application = "web", .of_charm = true});
  EXPECT_THAT(charms(), ElementsAre("web", "web", "web"));
  EXPECT_THAT(ports(), ElementsAre(1, 1, 1));
}

TEST_F(Releases, RollingBackAConfigGivesTheLastThatEveryUnitHad) {
  set_port(1);
  set_port(2, 1);
  advance();
  advance();
  set_port(3);
  run(roll_back, Rollback{.application = "web"});
  finish();
  EXPECT_THAT(ports(), ElementsAre(1, 1, 1));
  EXPECT_EQ(state.get<Config>("web").values, (JsonObject{{"port", 1}}));
}

TEST_F(Releases, StorageThatTheNewCharmAddedStopsARollbackOnlyWhileAUnitHoldsSome) {
  const Rollback of_charm{.application = "web", .of_charm = true};
  Charm later = later_charm("web");
  later.metadata.stores["cache"] = {.least = 0};
  refresh(later);
  commit({.unit = "web/1", .new_storage = {{"cache", 1}}});
  expect_refusals({{to(roll_back, of_charm), ErrorKind::refused, "the storage 'cache'"}});

  run(release_storage, "web/1", "cache/0");
  run(roll_back, of_charm);
  EXPECT_THAT(charms(), ElementsAre("web", "web", "web"));
}

TEST_F(Releases, ARollbackSaysWhyItCannotBeDone) {
  const Rollback of_config{.application = "web"};
  expect_refusals({{to(roll_back, of_config), ErrorKind::refused, "no change to roll back"}});
  refresh(later_charm("web"), 1);
  expect_refusals(
      {{to(roll_back, of_config), ErrorKind::refused, "drover refresh web --rollback"}});
}

TEST_F(Releases, OnlyTheCharmsInUseAndTheOneBeforeAreKept) {
  refresh(later_charm("web"));
  clean_up();
  EXPECT_TRUE(state.find<Charm>("web"));
  for (int port = 1; port < 30; ++port) set_port(port);
  clean_up();
  EXPECT_FALSE(state.find<Charm>("web"));
  EXPECT_EQ(in(group::releases_of("web")).size(), 2);
}

TEST_F(Releases, ANewPeerRelationReachesAUnitWithItsCharm) {
  refresh(later_charm("web"), 1);
  advance();
  const auto& ring = state.get<Relation>(in(group::relations_of("web")).back());
  EXPECT_EQ(ring.label(), "web:ring");
  EXPECT_TRUE(takes_part(state, unit("web/0"), ring));
  EXPECT_FALSE(takes_part(state, unit("web/1"), ring));
}

TEST_F(Releases, ARefreshMustFitWhatTheApplicationHas) {
  deploy("files", 1);
  const auto refreshing = [](const std::string& application, const std::string& charm) {
    return to(update_application, UpdateApplication{.application = application, .charm_id = charm});
  };
  expect_refusals({
      {refreshing("web", "db"), ErrorKind::refused, "remove-relation web:db db:db"},
      {refreshing("web", "logs"), ErrorKind::refused, "subordinate"},
      {refreshing("files", "db"), ErrorKind::refused, "the storage 'data'"},
      {refreshing("db", "files"), ErrorKind::refused, "more of the storage 'data'"},
      {refreshing("web", "unknown"), ErrorKind::not_found, "unknown"},
  });
}

TEST_F(Releases, AWrongValueOrBatchStartsNoRollout) {
  const UpdateApplication wrong{.application = "web", .config = {{"port", "x"}}, .batch_once = 1};
  const UpdateApplication below{.application = "web", .config = {{"port", 1}}, .batch_once = -1};
  expect_refusals({{to(update_application, wrong), ErrorKind::invalid, "whole number"},
                   {to(update_application, below), ErrorKind::invalid, "batch"}});
  EXPECT_THAT(names<Rollout>(), IsEmpty());
}

// The workbench refuses whatever would not fit one transaction.
TEST_F(Releases, ALargeBatchGoesInSteps) {
  while (in(group::units_of("web")).size() < 150) {
    run(add_units, AddUnits{.application = "web", .count = 150, .up_to = true}, 0);
  }
  set_port(1, 1000);
  finish();
  EXPECT_THAT(ports(), testing::Each(1));
}

}  // namespace
}  // namespace drover::model
