#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Leadership : public System {
 protected:
  void SetUp() override {
    System::SetUp();
    write_charm("ring", "peers: {ring: ring}\nprovides: {db: sql}");
    bootstrap();
    change("deploy ./ring -n 3");
  }

  std::string who_leads() const { return drover("exec --application ring -- is-leader"); }
};

TEST_F(Leadership, IsOneUnitsAndStaysWhenUnitsAreAdded) {
  EXPECT_EQ(who_leads(), "ring/0: True\nring/1: False\nring/2: False\n");
  EXPECT_THAT(journal("ring/0"), Contains("leader-elected"));
  EXPECT_THAT(journal("ring/1"), Not(Contains("leader-elected")));
  change("add-unit ring");
  EXPECT_EQ(exec("ring/leader", "echo $JUJU_UNIT_NAME"), "ring/0");
  EXPECT_EQ(status().of_unit("ring/0", "leader"), "true");

  exec("ring/0", "leader-set token=one");
  drover("wait");
  EXPECT_EQ(journal("ring/2").back(), "leader-settings-changed");
  EXPECT_EQ(exec("ring/2", "leader-get token"), "one");
  for (const char* call :
       {"leader-set token=two", "relation-set -r 0 --app a=b", "status-set --application active"}) {
    EXPECT_THAT(refusal(fmt::format("exec --unit ring/1 -- {}", call)),
                HasSubstr("not the leader"));
  }
}

TEST_F(Leadership, PassesOnBeforeARemovedLeadersLastHooks) {
  const Gate stopping = hold("ring/0", "stop");
  const Gate elected = hold("ring/1", "leader-elected");
  cue("ring", "stop", R"(is-leader >"$stage/led")");
  drover("remove-unit ring/0 --no-prompt");
  stopping.await_arrival();
  elected.await_arrival();
  EXPECT_EQ(read_file(folder / "led"), "False\n");
  stopping.open();
  elected.open();
  drover("wait");
  EXPECT_EQ(who_leads(), "ring/1: True\nring/2: False\n");
}

TEST_F(Leadership, SkipsUnitsThatAreRemovedTogetherWithTheLeader) {
  EXPECT_EQ(drover("remove-unit ring/0 ring/1 --no-prompt"),
            "Removing unit ring/1.\nRemoving unit ring/0.\n");
  drover("wait");
  EXPECT_EQ(exec("ring/2", "is-leader"), "True");
  EXPECT_THAT(journal("ring/1"), Not(Contains("leader-elected")));
}

TEST_F(Leadership, PassesOnWhenTheLeadersMachineEnds) {
  const Gate elected = hold("ring/1", "leader-elected");
  kill_machine("0");
  elected.await_arrival();
  elected.open();
  EXPECT_EQ(exec("ring/1", "is-leader"), "True");
}

TEST_F(Leadership, GivesTheApplicationItsDataStatusAndVersion) {
  drover("deploy ./web");
  change("integrate web ring");
  exec("ring/0",
       "relation-set -r ring:0 --app greeting=peers; relation-set -r db:1 --app greeting=clients;"
       "status-set --application blocked 'no quorum'; application-version-set 7.1");
  drover("wait");

  EXPECT_EQ(heard("ring/2").back(), "peers");
  EXPECT_EQ(heard("web/0").back(), "clients");
  EXPECT_EQ(journal("web/0").back(), "db-relation-changed");
  EXPECT_THAT(refusal("exec --unit ring/1 -- relation-get -r 1 --app - ring"),
              HasSubstr("permission denied"));
  EXPECT_EQ(status().at("/applications/ring/application-status/message"), "no quorum");
  EXPECT_EQ(status().at("/applications/ring/version"), "7.1");

  const Json unit = parse_json(drover("show-unit web/0 --format json"));
  EXPECT_EQ(text_at(unit, "/web~10/relation-info/0/application-data/greeting"), "clients");
  const Json goal = parse_json(exec("web/0", "goal-state --format json"));
  EXPECT_EQ(text_at(goal, "/relations/db/ring~12/status"), "active");
}

}  // namespace
}  // namespace drover::system
