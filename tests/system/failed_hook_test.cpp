#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class FailedHook : public System {
 protected:
  /// Leaves web/0 in error, where only the user can help it.
  void fail_config_changed() const {
    bootstrap();
    drover("model-config automatically-retry-hooks=false");
    change("deploy ./web");
    cue("web", "config-changed", "echo 'the disk is full' >&2; exit 3");
    drover("config web title=New");
    EXPECT_THAT(refusal("wait"), HasSubstr("the disk is full"));
    EXPECT_EQ(status().workload("web/0"), "error: hook failed: \"config-changed\"");
  }
};

TEST_F(FailedHook, IsRetriedUntilItSucceeds) {
  cue("db", "install", "echo try >>tries; [ $(wc -l <tries) = 3 ] || exit 1");
  drover(up("applications: {db: {charm: ./db, num_units: 1}}"));
  EXPECT_THAT(journal("db/0"), ElementsAre("install", "leader-elected", "config-changed", "start"));
  EXPECT_EQ(exec("db/0", "wc -l <tries"), "3");
}

TEST_F(FailedHook, EndsUpAndWaitAtTheThirdFailureWithItsOutput) {
  cue("db", "start", "echo try >>tries; echo \"no luck on try $(wc -l <tries)\"; exit 1");
  const auto names_the_cause = AllOf(HasSubstr("db/0"), HasSubstr("start"));
  EXPECT_THAT(refusal(up("applications: {db: {charm: ./db, num_units: 1}}")),
              AllOf(names_the_cause, HasSubstr("| no luck on try 3")));
  EXPECT_THAT(refusal("wait"), AllOf(names_the_cause, HasSubstr("| no luck on try")));
  EXPECT_EQ(status().at("/applications/db/application-status/current"), "error");

  cue("db", "start", "");
  change("resolved db/0");
  EXPECT_EQ(status().workload("db/0"), "active: started");
}

TEST_F(FailedHook, RunsAgainWithThePresentConfigWhenResolved) {
  fail_config_changed();
  drover("config web title=Newer");
  cue("web", "config-changed", "config-get title >>titles");
  change("resolved web/0");
  EXPECT_EQ(exec("web/0", "cat titles"), "Newer");
  EXPECT_EQ(status().workload("web/0"), "active: started");
  EXPECT_THAT(drover("resolved web/0"), HasSubstr("web/0 is not in error"));
}

TEST_F(FailedHook, HoldsUpRemovalButNotExecUntilItIsSkipped) {
  fail_config_changed();
  drover("remove-unit web/0 --no-prompt");
  EXPECT_EQ(exec("web/0", "config-get title"), "New");
  EXPECT_THAT(refusal("wait"), HasSubstr("config-changed"));

  change("resolved --all --no-retry");
  EXPECT_THAT(journal("web/0"), ElementsAre("install", "leader-elected", "config-changed", "start",
                                            "stop", "remove"));
}

TEST_F(FailedHook, WritesNothing) {
  bootstrap();
  drover("model-config automatically-retry-hooks=false");
  cue("db", "db-relation-joined", "relation-set half=done; open-port 99; exit 1");
  EXPECT_THAT(refusal(up("applications:\n"
                         "  db: {charm: ./db, num_units: 1}\n"
                         "  web: {charm: ./web, num_units: 1}\n"
                         "relations: [[web, db]]")),
              HasSubstr("db-relation-joined"));
  change("resolved db/0 --no-retry");
  EXPECT_EQ(exec("web/0", "relation-get -r $(relation-ids db) --format json half db/0"), "null");
  EXPECT_EQ(status().of_unit("db/0", "open-ports"), "");
}

TEST_F(FailedHook, OrASlowOneIsNamedWhenTimeRunsOut) {
  bootstrap();
  const Gate gate = hold("db/0", "install");
  cue("db", "install", "echo 'still downloading'");
  Program log = begin("debug-log --tail");
  drover("deploy ./db");
  log.await_words("still downloading");
  EXPECT_THAT(refusal("wait --timeout 0.2s"),
              AllOf(HasSubstr("timed out"), HasSubstr("db/0"), HasSubstr("install"),
                    HasSubstr("still downloading")));
  EXPECT_EQ(status().of_unit("db/0", "juju-status/current"), "executing");
  gate.open();
  drover("wait");
}

}  // namespace
}  // namespace drover::system
