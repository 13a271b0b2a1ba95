#include "agent/tool_fixture.hpp"

namespace drover::agent {
namespace {

using testing::HasSubstr;

class ActionTools : public ToolFixture {
 protected:
  ActionTools() {
    begin();
    context->action = {.command = {.command = "backup", .parameters = parameters.as_object()}};
  }

  const wire::ExecResult& result() const { return context->action->result; }

  const Json parameters = parse_json(R"({"level": 3, "to": {"host": "a"}})");
};

TEST_F(ActionTools, GetGivesTypedParameters) {
  EXPECT_EQ(json_from({"action-get", "--format=json"}), parameters);
  EXPECT_EQ(json_from({"action-get", "level", "--format=json"}), 3);
  EXPECT_EQ(run({"action-get", "to.host"}), "a\n");
  EXPECT_EQ(run({"action-get", "level.absent"}), "");
}

TEST_F(ActionTools, SetSplitsAtTheFirstEqualsNestsAtDotsAndKeepsText) {
  run({"action-set", "size=10", "dump.file-name=a=b"});
  run({"action-set", "dump.empty="});
  EXPECT_EQ(Json(result().results),
            parse_json(R"({"size": "10", "dump": {"file-name": "a=b", "empty": ""}})"));
}

TEST_F(ActionTools, SetRefusesOtherKeys) {
  for (const char* pair : {"Size=1", "a_b=1", "a-=1", "a..b=1", "a.-b=1"}) {
    EXPECT_THAT(refusal({"action-set", pair}), HasSubstr("not a valid key")) << pair;
  }
  EXPECT_THAT(refusal({"action-set", "return-code=0"}), HasSubstr("drover's own"));
  EXPECT_THAT(refusal({"action-set", "size"}), HasSubstr("KEY=VALUE"));
  EXPECT_TRUE(result().results.empty());
}

TEST_F(ActionTools, FailAndLogTakeAMessageWithOrWithoutDashes) {
  run({"action-fail", "no disk"});
  EXPECT_EQ(result().failure, "no disk");
  run({"action-fail", "--", "-1 bytes"});
  EXPECT_EQ(result().failure, "-1 bytes");

  run({"action-log", "begun"});
  run({"action-log", "--", "--done"});
  const std::string time = format_timestamp(clock.now());
  EXPECT_THAT(result().log, testing::ElementsAre(time + " begun", time + " --done"));
}

TEST_F(ActionTools, WhatAnActionSaysIsBounded) {
  const std::string half = "key=" + std::string(wire::most_exec_output / 2, 'x');
  run({"action-set", half});
  EXPECT_THAT(refusal({"action-log", half}), HasSubstr("at most 4 MB"));
}

TEST_F(ActionTools, WorkOnlyInAnAction) {
  begin(Hook{.kind = HookKind::install});
  for (const char* tool : {"action-get", "action-set", "action-fail", "action-log"}) {
    EXPECT_THAT(refusal({tool, "a=1"}), HasSubstr("only in an action")) << tool;
  }
}

}  // namespace
}  // namespace drover::agent
