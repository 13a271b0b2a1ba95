#include "agent/tools/command_line.hpp"

#include "agent/tools/toolbox.hpp"
#include "support/expect.hpp"

namespace drover::agent {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Flags = std::map<std::string, std::string>;

ToolCall parsed(const std::string& tool, const std::vector<std::string>& arguments) {
  return parse_tool_arguments(tool_named(tool), arguments);
}

TEST(ToolArguments, TakeFlagsAnywhereAndInEachForm) {
  for (const std::vector<std::string>& arguments : std::vector<std::vector<std::string>>{
           {"-r", "db:7", "-", "pg/0", "--format=json"},
           {"--format", "json", "-", "-rdb:7", "pg/0"},
           {"-", "--relation=db:7", "pg/0", "--app=False", "--format", "json"},
           {"-r=db:7", "--format=json", "--", "-", "pg/0"}}) {
    const ToolCall call = parsed("relation-get", arguments);
    EXPECT_EQ(call.flags, (Flags{{"format", "json"}, {"relation", "db:7"}}));
    EXPECT_THAT(call.operands, ElementsAre("-", "pg/0"));
  }
}

TEST(ToolArguments, KeepWhatFollowsTwoDashesAndEmptyOnes) {
  EXPECT_THAT(parsed("juju-log", {"-l", "DEBUG", "--", "--help", "", "--"}).operands,
              ElementsAre("--help", "", "--"));
}

TEST(ToolArguments, SayWhatIsWrong) {
  const auto refusal = [](const std::string& tool, const std::vector<std::string>& arguments) {
    return test::error_of([&] { parsed(tool, arguments); }).render();
  };
  EXPECT_THAT(refusal("config-get", {"--fromat=json"}), HasSubstr("'--format'"));
  EXPECT_THAT(refusal("relation-list", {"-r"}), HasSubstr("-r needs a value"));
  EXPECT_THAT(refusal("status-get", {"--include-data=maybe"}), HasSubstr("true or false"));
  EXPECT_THAT(refusal("open-port", {}), HasSubstr("too few"));
  EXPECT_THAT(refusal("status-set", {"active", "two", "words"}), HasSubstr("too many"));
  EXPECT_THAT(refusal("is-leader", {"web/0"}), HasSubstr("too many"));
}

TEST(ToolOutput, IsSmartByDefault) {
  for (const auto& [json, text] : Flags{{"null", ""},
                                        {R"("")", ""},
                                        {R"("a: b")", "a: b\n"},
                                        {"true", "True\n"},
                                        {"8080", "8080\n"},
                                        {"[]", ""},
                                        {R"(["a","b"])", "a\nb\n"},
                                        {R"({"k":"1"})", "k: \"1\"\n"}}) {
    EXPECT_EQ(format_tool_output(parse_json(json), "smart"), text) << json;
    EXPECT_EQ(format_tool_output(parse_json(json), "json"), json + "\n");
  }
}

TEST(ToolOutput, WritesFloatsAsPeopleDo) {
  EXPECT_EQ(format_tool_output(Json(0.5), "smart"), "0.5\n");
  EXPECT_EQ(parse_json(format_tool_output(Json(0.5), "json")), 0.5);
}

TEST(SettingsFile, KeepsValuesAsTheyWereWritten) {
  EXPECT_EQ(parse_settings_file("a: 1.10\r\nb: 'yes'\r\nc:\r\n", "f"),
            (wire::Bag{{"a", "1.10"}, {"b", "yes"}, {"c", ""}}));
  EXPECT_EQ(parse_settings_file(R"({"a": "\ud83d\ude00"})", "f"), (wire::Bag{{"a", "\U0001F600"}}));
  EXPECT_EQ(parse_settings_file(R"({"a": 1})", "f"), (wire::Bag{{"a", "1"}}));
  EXPECT_EQ(test::error_of([] { parse_settings_file("a: 1\nb: [2]", "f"); }).place().value().line,
            2);
}

}  // namespace
}  // namespace drover::agent
