#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Actions : public System {
 protected:
  void SetUp() override {
    System::SetUp();
    write_file(folder / "db/actions.yaml",
               "backup:\n"
               "  params:\n"
               "    target: {type: string}\n"
               "    level: {type: integer, default: 6, maximum: 9}\n"
               "  required: [target]\n"
               "  additionalProperties: false\n");
    bootstrap();
    change("deploy ./db -n 2");
  }
};

TEST_F(Actions, GetTheirParametersAndGiveResults) {
  cue("db", "backup",
      R"sh(action-log begun; action-set file.path="$(action-get target)" level="$(action-get level)"; echo said)sh");
  write_file(folder / "parameters.yaml", "target: /srv/$(b)");
  const Json task =
      parse_json(drover("run db/leader backup --params parameters.yaml --format json")).at("db/0");

  EXPECT_EQ(text_at(task, "/status"), "completed");
  EXPECT_EQ(text_at(task, "/results/file/path"), "/srv/$(b)");
  EXPECT_EQ(text_at(task, "/results/level"), "6");
  EXPECT_EQ(text_at(task, "/results/stdout"), "said\n");
  EXPECT_THAT(text_at(task, "/log/0"), testing::EndsWith("begun"));
  EXPECT_THAT(drover("actions db"), HasSubstr("backup"));
}

TEST_F(Actions, WithWrongParametersNeverRun) {
  EXPECT_THAT(refusal("run db/0 backup"), HasSubstr("target"));
  EXPECT_THAT(refusal("run db/0 backup target=a level=high"), HasSubstr("level"));
  EXPECT_THAT(refusal("run db/0 backup target=a level=10"), HasSubstr("9"));
  EXPECT_THAT(refusal("run db/0 backup target=a levle=1"), HasSubstr("did you mean 'level'?"));
  EXPECT_THAT(refusal("run db/0 bakup"), AllOf(HasSubstr("(not found)"), HasSubstr("'backup'")));
  EXPECT_THAT(refusal("run db/9 backup target=a"), HasSubstr("(not found)"));
  EXPECT_THAT(journal("db/0"), Not(Contains("backup")));
}

TEST_F(Actions, ThatFailLeaveTheUnitWellAndWriteNothingIfTheyCrash) {
  cue("db/0", "backup", "state-set tried=yes; action-fail 'no room'");
  cue("db/1", "backup", "state-set tried=yes; exit 4");
  const Ended ended = attempt("run db/0 db/1 backup target=a --format json");
  EXPECT_THAT(ended.error, HasSubstr("task failed"));

  const Json tasks = parse_json(ended.output);
  EXPECT_EQ(text_at(tasks, "/db~10/status"), "failed");
  EXPECT_EQ(text_at(tasks, "/db~10/message"), "no room");
  EXPECT_EQ(text_at(tasks, "/db~11/results/return-code"), "4");
  EXPECT_EQ(exec("db/0", "state-get tried"), "yes");
  EXPECT_EQ(exec("db/1", "state-get tried"), "");
  EXPECT_EQ(status().workload("db/1"), "active: started");
}

TEST_F(Actions, OutlastAWaitUntilTheyAreCancelled) {
  const Gate gate = hold("db/0", "backup");
  Program running = begin("run db/0 backup target=a --wait 2s");
  gate.await_arrival();
  EXPECT_THAT(running.finish().error, HasSubstr("timed out"));
  EXPECT_THAT(drover("why db/0"), HasSubstr("running backup action"));
  change("cancel db/0");
  EXPECT_THAT(journal("db/0"), Not(Contains("backup")));
}

}  // namespace
}  // namespace drover::system
