#include <csignal>
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

/// Three web units, whose charm says which edition it is.
class Rollout : public System {
 protected:
  void SetUp() override {
    System::SetUp();
    write_file(folder / "web/edition", "1");
    write_file(folder / "web/only-in-the-first", "");
    drover(up("applications: {web: {charm: ./web, num_units: 3}}"));
    write_file(folder / "web/edition", "2");
    fs::remove(folder / "web/only-in-the-first");
  }

  std::string on_each(const std::string& script) const {
    return fmt::format("{} {} {}", exec("web/0", script), exec("web/1", script),
                       exec("web/2", script));
  }
};

TEST_F(Rollout, WithNoBatchRefreshesAllAndKeepsWhatHooksMade) {
  exec("web/1", "echo kept >.unit-state.db");
  change("refresh web --path ./web");
  EXPECT_EQ(on_each("cat edition"), "2 2 2");
  EXPECT_THAT(last_hooks("web/1", 2), ElementsAre("upgrade-charm", "config-changed"));
  EXPECT_EQ(exec("web/1", "cat .unit-state.db; test ! -e only-in-the-first"), "kept");

  change("refresh web --path ./web");
  EXPECT_THAT(journal("web/1"), Contains("upgrade-charm").Times(2));
}

TEST_F(Rollout, WaitsForEachBatchToBeActiveAlsoAcrossARestart) {
  cue("web/0", "upgrade-charm", "status-set maintenance 'warming up'");
  const Gate gate = hold("web/0", "config-changed");
  drover("refresh web --path ./web --batch 1");
  gate.await_arrival();
  end_process(controller_pid(), SIGKILL);
  bootstrap();
  gate.open();

  EXPECT_THAT(refusal("wait --timeout 5s"), HasSubstr("waits for web/0 to be active and idle"));
  EXPECT_THAT(journal("web/1"), Not(Contains("upgrade-charm")));
  exec("web/0", "status-set active");
  drover("wait");
  EXPECT_EQ(on_each("cat edition"), "2 2 2");
}

TEST_F(Rollout, OfABrokenCharmStopsAfterItsFirstBatchAndRollsBack) {
  cue("web", "upgrade-charm",
      R"sh([ "$(cat edition)" = 1 ] || { echo 'edition 2 is broken'; exit 1; })sh");
  drover("refresh web --path ./web --batch 1");
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("halted"), HasSubstr("edition 2 is broken"),
                                     HasSubstr("drover refresh web --rollback")));
  EXPECT_EQ(on_each("cat edition"), "2 1 1");
  EXPECT_THAT(refusal("config web --rollback"), HasSubstr("drover refresh web --rollback"));

  change("refresh web --rollback");
  EXPECT_EQ(on_each("cat edition"), "1 1 1");
  EXPECT_EQ(status().workload("web/0"), "active: started");
  EXPECT_THAT(journal("web/1"), Not(Contains("upgrade-charm")));
}

TEST_F(Rollout, RollsBackWhatAnUpgradeInstalledWhenALaterHookFails) {
  cue("web", "upgrade-charm", "cp edition installed");
  cue("web", "config-changed", "grep 1 installed");
  drover("refresh web --path ./web --batch 1");
  EXPECT_THAT(refusal("wait"), HasSubstr("web/0 failed its config-changed hook"));
  change("refresh web --rollback");
  EXPECT_EQ(exec("web/0", "cat installed"), "1");
}

TEST_F(Rollout, ThatHaltsOnItsWayBackOffersNoSecondRollback) {
  cue("web", "config-changed", "status-set blocked broken");
  drover("config web port=1 --batch 1");
  EXPECT_THAT(refusal("wait"), HasSubstr("drover config web --rollback"));
  drover("config web --rollback");
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("drover resume web"), Not(HasSubstr("--rollback"))));
}

TEST_F(Rollout, OfAConfigThatBlocksHaltsAndMayGoBackOrOn) {
  cue("web", "config-changed",
      R"sh(if [ "$(config-get port)" = 1 ]; then status-set blocked low; else status-set active; fi)sh");
  drover("config web port=1 --batch 2");
  EXPECT_THAT(refusal("wait"), HasSubstr("is blocked: low"));
  EXPECT_EQ(on_each("config-get port"), "1 1 80");
  change("config web --rollback");
  EXPECT_EQ(on_each("config-get port"), "80 80 80");

  cue("web/0", "config-changed", "status-set blocked unlucky");
  drover("config web port=2 --batch 1");
  EXPECT_THAT(refusal("wait"), HasSubstr("drover resume web"));
  change("resume web");
  EXPECT_EQ(on_each("config-get port"), "2 2 2");
}

TEST_F(Rollout, FollowsABundlesBatchForEveryChange) {
  const Gate first = hold("web/0", "upgrade-charm");
  Program bringing_up = begin(up("applications: {web: {charm: ./web, num_units: 3, batch: 1}}"));
  first.await_arrival();
  EXPECT_THAT(drover("why web/2"), HasSubstr("waits for its turn in a rollout"));
  first.open();
  EXPECT_EQ(bringing_up.finish().status, 0);
  EXPECT_EQ(on_each("cat edition"), "2 2 2");

  const Gate second = hold("web/0", "config-changed");
  drover("config web title=New");
  second.await_arrival();
  EXPECT_EQ(exec("web/1", "config-get title"), "Shop");
  second.open();
}

}  // namespace
}  // namespace drover::system
