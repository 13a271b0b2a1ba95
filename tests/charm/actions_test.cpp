#include "charm/actions.hpp"

#include "charm/samples.hpp"

namespace drover::charm {
namespace {

Metadata with_actions(const std::string& actions) {
  return read_metadata(
      {{"metadata.yaml", {.data = "name: db"}}, {"actions.yaml", {.data = actions}}}, "");
}

constexpr const char* sample_actions = R"(
backup:
  description: Write a dump.
  params:
    target: {type: string}
    level: {type: integer, default: 3}
    tuning:
      type: object
      properties: {jobs: {type: integer, default: 2}}
  required: [target]
  additionalProperties: false
restart:
)";

Json parameters_for(const std::string& action, const std::string& given) {
  return checked_parameters(with_actions(sample_actions), action, parse_json(given).as_object());
}

Error refusal_of(const std::string& action, const std::string& given) {
  return test::error_of([&] { parameters_for(action, given); });
}

TEST(Actions, HaveTheirDescriptions) {
  const Metadata charm = with_actions(sample_actions);
  EXPECT_THAT(keys_of(charm.actions), testing::ElementsAre("backup", "restart"));
  EXPECT_EQ(charm.actions.at("backup").description, "Write a dump.");
}

TEST(Actions, GetTheDefaultsOfWhatWasNotGiven) {
  EXPECT_EQ(parameters_for("backup", R"({"target": "a"})"),
            parse_json(R"({"target": "a", "level": 3})"));
  EXPECT_EQ(parameters_for("backup", R"({"target": "a", "level": 0, "tuning": {}})"),
            parse_json(R"({"target": "a", "level": 0, "tuning": {"jobs": 2}})"));
}

TEST(Actions, TakeOtherParametersUnlessTheyForbidThem) {
  EXPECT_EQ(parameters_for("restart", R"({"any": 1})"), parse_json(R"({"any": 1})"));
  EXPECT_EQ(refusal_of("backup", R"({"target": "a", "levle": 1})").hint(), "did you mean 'level'?");
}

TEST(Actions, NameAParameterThatIsMissingOrWrong) {
  EXPECT_EQ(refusal_of("backup", "{}").message(), "the parameter 'target' is required");
  EXPECT_EQ(refusal_of("backup", R"({"target": "a", "tuning": {"jobs": "2"}})").message(),
            "the parameter 'tuning.jobs' must have the type \"integer\"");
}

TEST(Actions, ThatAreUnknownAreRefusedInTheWordsThatJubilantLooksFor) {
  const Error error = refusal_of("bakup", "{}");
  EXPECT_THAT(error.message(), testing::HasSubstr("(not found)"));
  EXPECT_EQ(error.hint(), "did you mean 'backup'?");
}

TEST(Actions, RefuseMistakesAtTheirLine) {
  expect_refusals("actions.yaml", with_actions,
                  {{"- backup", 1, "must be a map"},
                   {"a:\n../b:", 2, "'../b' is not a valid action name"},
                   {"a:\n  params: [target]", 2, "'params' must be a map"}});
}

}  // namespace
}  // namespace drover::charm
