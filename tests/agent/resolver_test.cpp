#include "agent/hooks/resolver.hpp"

#include <gmock/gmock.h>

#include "agent/unit_rig.hpp"

namespace drover::agent {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::Life;

TEST(Resolver, StartsUpInTheContractsOrder) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/10");
  rig.touch(db, "pg/2");
  EXPECT_THAT(rig.settle(), ElementsAre("install", "db-relation-created", "config-changed", "start",
                                        "db-relation-joined pg/2", "db-relation-changed pg/2",
                                        "db-relation-joined pg/10", "db-relation-changed pg/10"));
}

TEST(Resolver, MergesChangesAndPassesOverAUnitThatCameAndWent) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/0");
  rig.settle();
  for (int time = 0; time < 3; ++time) {
    rig.touch(db, "pg/0");
    rig.configure(time);
  }
  rig.touch(db, "pg/1");
  rig.leave(db, "pg/1");
  EXPECT_THAT(rig.settle(), ElementsAre("config-changed", "db-relation-changed pg/0"));
}

TEST(Resolver, AfterARestartRunsOwedThenDepartedThenMissedThenTheRest) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/1");
  rig.touch(db, "pg/2");
  rig.settle();
  rig.touch(db, "pg/3");
  rig.read();
  rig.step();

  rig.touch(db, "pg/0");
  rig.touch(db, "pg/1");
  rig.leave(db, "pg/2");
  rig.restart();
  EXPECT_THAT(rig.settle(), ElementsAre("db-relation-joined pg/3", "db-relation-changed pg/3",
                                        "db-relation-departed pg/2", "db-relation-changed pg/1",
                                        "db-relation-joined pg/0", "db-relation-changed pg/0"));
}

TEST(Resolver, TearsDownAndDiesOnlyAfterItsSubordinates) {
  Rig rig;
  rig.touch(rig.relate(), "pg/0");
  rig.touch(rig.relate(wire::Role::peer), "web/1");
  rig.settle();
  rig.view().life = Life::dying;
  rig.view().has_subordinates = true;
  EXPECT_THAT(rig.settle(),
              ElementsAre("db-relation-departed pg/0", "peers-relation-departed web/1",
                          "db-relation-broken", "stop", "remove"));
  EXPECT_EQ(rig.view().workload.current, "terminated");
  EXPECT_EQ(rig.view().life, Life::dying);

  rig.view().has_subordinates = false;
  EXPECT_THAT(rig.settle(), IsEmpty());
  EXPECT_EQ(rig.view().life, Life::dead);
}

TEST(Resolver, HoldsAFailedHookUntilThereIsAReasonToRetry) {
  Rig rig;
  rig.step(Rig::Fate::fails);
  rig.view().life = Life::dying;
  EXPECT_THAT(rig.settle(), ElementsAre("install"));

  rig.remote().model_config["automatically-retry-hooks"] = false;
  rig.remote().retry_is_due = true;
  rig.configure(1);
  EXPECT_THAT(rig.settle(), IsEmpty());

  rig.view().resolution = wire::Resolution::retry;
  EXPECT_THAT(rig.settle(), ElementsAre("install", "remove"));
}

TEST(Resolver, RetriesAtOnceWithANewConfigAndSkipsWhenToldTo) {
  Rig rig;
  rig.step(Rig::Fate::fails);
  rig.configure(1);
  rig.read();
  EXPECT_TRUE(rig.step(Rig::Fate::fails));
  EXPECT_EQ(rig.local().failure().value().attempts, 2);

  rig.view().resolution = wire::Resolution::skip;
  EXPECT_THAT(rig.settle(), ElementsAre("install", "install", "config-changed", "start"));
}

TEST(Resolver, EndsARemovedRelationButNotOneThatARewoundStoreNeverHad) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/0");
  rig.settle();
  rig.view().relations.erase(db);
  rig.view().next_relation = db;
  EXPECT_THAT(rig.settle(), IsEmpty());

  rig.view().next_relation = db + 1;
  EXPECT_THAT(rig.settle(), ElementsAre("db-relation-departed pg/0", "db-relation-broken"));
}

TEST(Resolver, StartsUpWithStorageFirstAndLeadershipBeforeConfig) {
  for (const bool leads : {true, false}) {
    Rig rig;
    rig.relate(wire::Role::peer);
    rig.add_storage();
    rig.elect(leads);
    rig.remote().status_is_due = true;
    EXPECT_THAT(rig.settle(),
                ElementsAre("data-storage-attached data/0", "install", "peers-relation-created",
                            leads ? "leader-elected" : "leader-settings-changed", "config-changed",
                            "start", "update-status"));
  }
}

TEST(Resolver, TakesPendingWorkInTheContractsOrder) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/0");
  rig.touch(db, "pg/1");
  rig.settle();

  rig.remote().status_is_due = true;
  rig.touch(db, "pg/0");
  rig.touch(db, "pg/2");
  rig.view().relations[db].application_version = 1;
  rig.leave(db, "pg/1");
  rig.configure(1);
  rig.add_storage();
  rig.view().secret_events = {{.id = "s", .revision = 2}};
  rig.elect(true);
  rig.relate(wire::Role::peer);
  EXPECT_THAT(
      rig.settle(),
      ElementsAre("peers-relation-created", "leader-elected", "secret-changed s",
                  "data-storage-attached data/0", "config-changed", "db-relation-departed pg/1",
                  "db-relation-changed pg", "db-relation-joined pg/2", "db-relation-changed pg/2",
                  "db-relation-changed pg/0", "update-status"));
}

TEST(Resolver, TellsALeaderOfEachTermAndTheOthersOfEachChange) {
  Rig rig;
  rig.elect(true);
  rig.settle();
  ++rig.view().leadership.version;
  EXPECT_THAT(rig.settle(), IsEmpty());
  rig.elect(false);
  EXPECT_THAT(rig.settle(), ElementsAre("leader-settings-changed"));
  ++rig.view().leadership.version;
  EXPECT_THAT(rig.settle(), ElementsAre("leader-settings-changed"));
  rig.elect(true);
  EXPECT_THAT(rig.settle(), ElementsAre("leader-elected"));
}

TEST(Resolver, HandsTheLeadOverEvenWhileAHookHasFailed) {
  Rig rig;
  rig.elect(true);
  rig.step(Rig::Fate::fails);
  rig.view().life = Life::dying;
  rig.view().leadership.must_resign = true;
  rig.settle();
  EXPECT_FALSE(rig.view().leadership.is_leader);
  EXPECT_TRUE(rig.local().failure());
}

TEST(Resolver, FollowsARefreshEvenToTheSameCharmWithConfigAndNoRelationHook) {
  Rig rig;
  rig.touch(rig.relate(), "pg/0");
  rig.settle();
  ++rig.view().generation;
  EXPECT_THAT(rig.settle(), ElementsAre("upgrade-charm", "config-changed"));
}

TEST(Resolver, RunsConfigChangedForTrustAndForANewAddress) {
  Rig rig;
  rig.settle();
  rig.view().is_trusted = true;
  EXPECT_THAT(rig.settle(), ElementsAre("config-changed"));
  rig.view().addresses.private_address = "10.0.0.9";
  EXPECT_THAT(rig.settle(), ElementsAre("config-changed"));
}

TEST(Resolver, RetriesAFailedUpgradeWithTheCharmThatARollbackBringsBack) {
  Rig rig;
  rig.settle();
  rig.remote().model_config["automatically-retry-hooks"] = false;
  rig.view().generation = 1;
  rig.read();
  rig.step(Rig::Fate::fails);
  EXPECT_THAT(rig.settle(), ElementsAre("upgrade-charm"));
  rig.view().generation = 0;
  EXPECT_THAT(rig.settle(), ElementsAre("upgrade-charm", "config-changed"));
}

TEST(Resolver, GivesANewCharmItsUpgradeBeforeTheHookThatFailed) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/0");
  rig.settle();
  rig.remote().model_config["automatically-retry-hooks"] = false;
  rig.touch(db, "pg/0");
  rig.read();
  rig.step(Rig::Fate::fails);
  EXPECT_THAT(rig.settle(), ElementsAre("db-relation-changed pg/0"));
  ++rig.view().generation;
  rig.read();
  rig.step(Rig::Fate::fails);
  rig.restart();
  rig.leave(db, "pg/0");
  EXPECT_THAT(rig.settle(), ElementsAre("upgrade-charm"));
  rig.view().resolution = wire::Resolution::retry;
  EXPECT_THAT(rig.settle(), ElementsAre("upgrade-charm", "db-relation-changed pg/0",
                                        "config-changed", "db-relation-departed pg/0"));
}

TEST(Resolver, RunsACancelledHookAgainOnlyWhenResolved) {
  Rig rig;
  rig.step(Rig::Fate::is_cancelled);
  rig.remote().retry_is_due = true;
  EXPECT_THAT(rig.settle(), ElementsAre("install"));
  rig.view().resolution = wire::Resolution::retry;
  EXPECT_THAT(rig.settle(), ElementsAre("install", "config-changed", "start"));
}

TEST(Resolver, TellsOfASecretOnceAndNotBeforeItsTime) {
  using Kind = wire::uniter::SecretEventKind;
  Rig rig;
  rig.settle();
  rig.view().secret_events = {{.kind = Kind::rotate, .id = "s", .due = 100},
                              {.kind = Kind::expired, .id = "s", .revision = 2, .due = 200},
                              {.kind = Kind::remove, .id = "s", .revision = 1}};
  EXPECT_THAT(rig.settle(), ElementsAre("secret-remove s"));
  rig.restart();
  rig.remote().now = 100;
  EXPECT_THAT(rig.settle(), ElementsAre("secret-rotate s"));
  rig.view().secret_events[0].due = 200;
  rig.remote().now = 200;
  EXPECT_THAT(rig.settle(), ElementsAre("secret-rotate s", "secret-expired s"));
}

TEST(Resolver, LetsStorageGoAfterItsHookAndAllOfItBeforeRemove) {
  Rig rig;
  rig.add_storage();
  rig.add_storage();
  rig.settle();
  rig.view().storage["data/1"].is_detaching = true;
  EXPECT_THAT(rig.settle(), ElementsAre("data-storage-detaching data/1"));
  EXPECT_THAT(keys_of(rig.view().storage), ElementsAre("data/0"));

  rig.add_storage();
  rig.view().life = Life::dying;
  EXPECT_THAT(rig.settle(), ElementsAre("stop", "data-storage-detaching data/0", "remove"));
  EXPECT_TRUE(rig.view().storage.empty());
}

}  // namespace
}  // namespace drover::agent
