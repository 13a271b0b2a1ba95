// Leadership, and what only a leader may do. A table of two forms has that of ops 2, then ops 3.

#include "agent/tool_fixture.hpp"

namespace drover::agent {
namespace {

using testing::HasSubstr;
namespace uniter = wire::uniter;

using LeaderTools = ToolFixture;

TEST_F(LeaderTools, IsLeaderAsksEachTime) {
  EXPECT_EQ(run({"is-leader", "--format=json"}), "true\n");
  lose_the_lead();
  EXPECT_EQ(run({"is-leader", "--format=json"}), "false\n");
  EXPECT_EQ(run({"is-leader"}), "False\n");
}

TEST_F(LeaderTools, LeaderSetTakesEffectAtOnce) {
  controller.answer(uniter::leader_settings, {{"a", "1"}, {"b", "2"}});
  controller.answer(uniter::set_leader_settings, {});
  EXPECT_EQ(run({"leader-get", "a"}), "1\n");
  run({"leader-set", "a=", "c=3=4"});
  EXPECT_EQ(controller.last_asked(uniter::set_leader_settings).changes,
            (wire::Bag{{"a", ""}, {"c", "3=4"}}));
  EXPECT_EQ(json_from({"leader-get", "--format=json"}), parse_json(R"({"b": "2", "c": "3=4"})"));
  EXPECT_FALSE(context->commit());
}

TEST_F(LeaderTools, ApplicationDataIsReadByTheNameOfTheApplicationOrOfAUnit) {
  controller.answer(uniter::read_bag, {{"host", "pg"}});
  for (const Words& words :
       {Words{"relation-get", "-r", "7", "-", "pg", "--app", "--format=json"},
        Words{"relation-get", "--format=json", "-r", "db:7", "--app", "-", "pg/0"}}) {
    begin();
    EXPECT_EQ(json_from(words), parse_json(R"({"host": "pg"})"));
    EXPECT_EQ(controller.last_asked(uniter::read_bag).member, "pg");
  }
}

TEST_F(LeaderTools, ApplicationDataIsMergedAndWaitsForTheCommitWithItsTerm) {
  controller.answer(uniter::read_bag, {{"kept", "1"}, {"old", "2"}});
  const wire::Bag merged{{"kept", "1"}, {"new", "a b"}};
  for (const auto& [relation, input] :
       wire::Bag{{"7", "new: 'a\n  b'\nold: ''\n"}, {"db:7", R"({"new": "a b", "old": ""})"}}) {
    begin();
    run({"relation-set", "-r", relation, "--app", "--file", "-"}, input);
    EXPECT_EQ(writes().application_bags.at(db), merged);
    EXPECT_EQ(writes().term, term);
    EXPECT_TRUE(writes().bags.empty());
    EXPECT_EQ(run({"relation-get", "-r", relation, "--app", "new", "web"}), "a b\n");
  }
}

TEST_F(LeaderTools, AFollowerIsRefusedInTheWordsThatOpsLooksFor) {
  lose_the_lead();
  controller.refuse(uniter::read_bag, Error(ErrorKind::denied, "permission denied"));
  EXPECT_THAT(refusal({"relation-set", "-r", "7", "--app", "a=1"}), HasSubstr("not the leader"));
  EXPECT_THAT(refusal({"relation-get", "-r", "7", "--app", "-", "web"}),
              HasSubstr("permission denied"));
  EXPECT_THAT(refusal({"relation-get", "-r", "8", "--app", "-", "pg"}),
              HasSubstr("relation not found"));
  EXPECT_FALSE(context->commit());
}

TEST_F(LeaderTools, TooMuchDataIsRefusedWithTheLimitAndLeavesEarlierWrites) {
  controller.answer(uniter::read_bag, {});
  const std::string half = "key=" + std::string(600 * 1024, 'x');
  run({"relation-set", "-r", "7", half});
  EXPECT_THAT(refusal({"relation-set", "-r", "7", "--app", half}), HasSubstr("at most 1024 KB"));
  EXPECT_EQ(writes().bags.size(), 1);
  EXPECT_TRUE(writes().application_bags.empty());
}

TEST_F(LeaderTools, StatusSetNamesTheApplicationOrTheUnit) {
  controller.answer(uniter::set_status, {});
  for (const Words& words : {Words{"status-set", "--application=True", "blocked", "no db"},
                             Words{"status-set", "--application=True", "blocked", "--", "no db"}}) {
    run(words);
    const uniter::SetStatus asked = controller.last_asked(uniter::set_status);
    EXPECT_TRUE(asked.of_application);
    EXPECT_EQ(asked.message, "no db");
  }
  run({"status-set", "--application=False", "active", "--", ""});
  EXPECT_FALSE(controller.last_asked(uniter::set_status).of_application);
}

TEST_F(LeaderTools, StatusGetGivesAllThreeKeysForTheApplicationAndEachUnit) {
  controller.answer(uniter::statuses, {.application = {.current = "active", .message = "up"},
                                       .units = {{"web/0", wire::Status{}}}});
  const Json expected = parse_json(R"({
    "application-status": {"status": "active", "message": "up", "status-data": {}},
    "units": {"web/0": {"status": "unknown", "message": "", "status-data": {}}}})");
  for (const Words& words :
       {Words{"status-get", "--include-data", "--application=True", "--format=json"},
        Words{"status-get", "--include-data", "--format=json", "--application=true"}}) {
    EXPECT_EQ(json_from(words), expected);
  }
}

}  // namespace
}  // namespace drover::agent
