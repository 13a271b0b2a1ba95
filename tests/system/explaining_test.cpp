#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

using Explaining = System;

TEST_F(Explaining, FollowsARemovalDownToTheHookThatBlocksIt) {
  drover(up(three_tiers));
  EXPECT_EQ(drover("why web"), "web is waiting for nothing.\n");
  drover("model-config automatically-retry-hooks=false");
  cue("logs", "stop", "echo 'cannot flush'; exit 1");
  drover("remove-application web --no-prompt");
  refusal("wait");

  EXPECT_THAT(drover("why web"),
              AllOf(HasSubstr("web is being removed"), HasSubstr("has failed its stop hook"),
                    HasSubstr("cannot flush"), HasSubstr("drover resolved logs/"),
                    HasSubstr("drover remove-application web --force")));
  change("remove-application web --no-prompt --force");
  EXPECT_THAT(status().units(), ElementsAre("db/0"));
}

TEST_F(Explaining, NamesTheRelationThatAWaitingUnitLacks) {
  bootstrap();
  change("deploy ./web");
  exec("web/0", "status-set waiting 'no database'");
  EXPECT_THAT(drover("why web/0"),
              AllOf(HasSubstr("no database"), HasSubstr("drover integrate web:db")));
  EXPECT_THAT(refusal("why wbe"), HasSubstr("did you mean 'web'?"));
}

TEST_F(Explaining, TracesAHookBackToTheUsersCommand) {
  drover(up(three_tiers));
  cue("web/1", "config-changed", R"sh(relation-set -r "$(relation-ids db)" greeting=new)sh");
  cue("db", "db-relation-changed", "echo reloading");
  change("config web title=Private");

  const Json run = parse_json(drover("history db --limit 1 --format json")).at(0);
  EXPECT_EQ(text_at(run, "/hook"), "db-relation-changed");
  EXPECT_EQ(text_at(run, "/exit-status"), "0");
  EXPECT_EQ(text_at(run, "/output"), "reloading\n");
  EXPECT_THAT(
      from_json<Words>(run.at("causes")),
      ElementsAre("web/1 running config-changed hook", HasSubstr("drover config web title")));
  EXPECT_THAT(drover("history"), Not(HasSubstr("Private")));
}

TEST_F(Explaining, ShowsAHookThatNeverEndsWhichCanThenBeCancelled) {
  bootstrap();
  const Gate gate = hold("db/0", "start");
  drover("deploy ./db");
  gate.await_arrival();
  EXPECT_THAT(drover("why db"),
              AllOf(HasSubstr("running start hook"), HasSubstr("drover cancel db/0")));

  drover("cancel db/0");
  EXPECT_THAT(refusal("wait"), HasSubstr("had its start hook cancelled"));
  EXPECT_THAT(refusal("cancel db/0"), HasSubstr("running nothing"));
  change("resolved db/0");
  EXPECT_EQ(status().workload("db/0"), "active: started");
}

}  // namespace
}  // namespace drover::system
