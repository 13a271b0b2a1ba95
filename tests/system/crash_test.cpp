#include <csignal>

#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Crash : public System {
 protected:
  void restart_controller() const {
    end_process(home.controller_pid().value(), SIGKILL);
    bootstrap();
  }

  /// What `three_tiers` comes to when nothing goes wrong.
  void expect_the_usual_end(Program& bringing_up) const {
    const Ended ended = bringing_up.finish();
    ASSERT_EQ(ended.status, 0) << ended.said();
    EXPECT_THAT(drover(up(three_tiers)), HasSubstr("No changes"));

    const Status model = status();
    EXPECT_THAT(model.units(), ElementsAre("db/0", "logs/0", "logs/1", "web/0", "web/1"));
    EXPECT_THAT(model.machines(), ElementsAre("0", "1", "2"));
    EXPECT_THAT(machines_with_instances(), ElementsAre("0", "1", "2"));
    for (const std::string& unit : model.units()) {
      EXPECT_EQ(model.workload(unit), "active: started") << unit;
      EXPECT_THAT(faults_in_order(unit), IsEmpty()) << unit;
    }
    EXPECT_THAT(heard("db/0"), testing::IsSupersetOf({"hello from web/0", "hello from web/1"}));
    for (const char* unit : {"web/0", "web/1"}) {
      EXPECT_THAT(heard(unit), Contains("hello from db/0")) << unit;
      EXPECT_EQ(model.subordinates_of(unit).size(), 1) << unit;
    }
  }
};

class CrashInHook : public Crash, public testing::WithParamInterface<const char*> {};

TEST_P(CrashInHook, OfTheControllerEndsInTheSameModel) {
  const Gate gate = hold("web/0", GetParam());
  Program bringing_up = begin(up(three_tiers));
  gate.await_arrival();
  end_process(controller_pid(), SIGKILL);
  gate.open();
  bootstrap();
  expect_the_usual_end(bringing_up);
}

TEST_P(CrashInHook, OfAnAgentEndsInTheSameModel) {
  const Gate gate = hold("web/0", GetParam());
  Program bringing_up = begin(up(three_tiers));
  gate.await_arrival();
  end_process(agent_of(status().of_unit("web/0", "machine")), SIGKILL);
  expect_the_usual_end(bringing_up);
}

INSTANTIATE_TEST_SUITE_P(Each, CrashInHook,
                         testing::Values("install", "db-relation-joined", "db-relation-changed"),
                         [](const auto& hook) {
                           const std::string name = hook.param;
                           return name.substr(name.rfind('-') + 1);
                         });

TEST_F(Crash, OfTheControllerWhileMachinesStartMakesNoSecondInstance) {
  Program bringing_up = begin(up(three_tiers));
  bringing_up.await_words("machine 0");
  restart_controller();
  expect_the_usual_end(bringing_up);
}

TEST_F(Crash, OfAnAgentIsFollowedByTheOwedHookAndThenByWhatItMissed) {
  drover(
      up("applications: {db: {charm: ./db, num_units: 1}, web: {charm: ./web, num_units: 2}}\n"
         "relations: [[web, db]]"));
  const Gate gate = hold("db/0", "db-relation-joined");
  const std::size_t before = journal("db/0").size();
  drover("add-unit web");
  gate.await_arrival();
  exec("web/0", "relation-set -r 0 greeting=again");
  const Gate left = hold("web/1", "stop");
  drover("remove-unit web/1 --no-prompt");
  left.await_arrival();
  left.open();

  end_process(agent_of(status().of_unit("db/0", "machine")), SIGKILL);
  drover("wait");
  Words after = journal("db/0");
  after.erase(after.begin(), after.begin() + static_cast<int>(before));
  after.resize(4);  // Whether web/2's greeting needs another hook is a matter of timing.
  EXPECT_THAT(after, ElementsAre("db-relation-joined web/2", "db-relation-changed web/2",
                                 "db-relation-departed web/1", "db-relation-changed web/0"));
}

TEST_F(Crash, OfTheControllerDuringRemovalStillRemovesEverything) {
  drover(up(three_tiers));
  const Gate gate = hold("web/0", "db-relation-departed");
  Program down = begin("down --no-prompt");
  gate.await_arrival();
  restart_controller();
  gate.open();
  const Ended ended = down.finish();
  EXPECT_EQ(ended.status, 0) << ended.said();
  EXPECT_THAT(instances(), IsEmpty());
  EXPECT_THAT(faults_in_order("web/0"), IsEmpty());
  EXPECT_EQ(journal("web/0").back(), "remove");
}

TEST_F(Crash, OrSilenceOfAnAgentIsNamedAndDestroysNothing) {
  bootstrap();
  change("deploy ./db");
  const pid_t agent = agent_of("0");
  kill(agent, SIGSTOP);
  restart_controller();
  EXPECT_THAT(refusal("wait --timeout 0.5s"), HasSubstr("machine 0"));
  kill(agent, SIGCONT);
  drover("wait");
  EXPECT_EQ(agent_of("0"), agent);
  EXPECT_THAT(journal("db/0"), ElementsAre("install", "leader-elected", "config-changed", "start"));
}

}  // namespace
}  // namespace drover::system
