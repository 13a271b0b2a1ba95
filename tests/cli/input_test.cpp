#include <rapidcheck.h>

#include "cli/input/model_choice.hpp"
#include "cli/input/parser.hpp"
#include "cli/input/placement.hpp"
#include "cli/input/settings.hpp"
#include "support/expect.hpp"

namespace drover::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Arguments parsed(std::vector<std::string> words) {
  const CommandSpec command{.name = "try",
                            .operands = {"NAME [MORE]", 1, 2},
                            .examples = {"drover try web"},
                            .flags = {model_flag(),
                                      num_units_flag(),
                                      to_flag(),
                                      config_flag(),
                                      reset_flag(),
                                      {.names = "--force", .help = "force"},
                                      {.names = "--watch", .value = "DURATION", .implied = "5s"},
                                      unsupported("--base,--series", "leave it out")}};
  return parse_arguments(command, std::move(words));
}

Error parse_failure(std::vector<std::string> words) {
  return test::error_of([&] { parsed(words); });
}

TEST(Parser, TakesAFlagInEverySpellingAndPosition) {
  const std::vector<std::vector<std::string>> lines{{"web", "--model", "shop"},
                                                    {"--model", "shop", "web"},
                                                    {"--model=shop", "web"},
                                                    {"-m", "shop", "web"},
                                                    {"-mshop", "web"}};
  for (const std::vector<std::string>& line : lines) {
    EXPECT_EQ(parsed(line).text("model"), "shop") << join(line, " ");
    EXPECT_THAT(parsed(line).operands, ElementsAre("web")) << join(line, " ");
  }
}

TEST(Parser, ReadsASwitchWithOrWithoutAValue) {
  EXPECT_TRUE(parsed({"--force", "web"}).has("force"));
  EXPECT_TRUE(parsed({"--force=true", "web"}).has("force"));
  EXPECT_FALSE(parsed({"--force=false", "web"}).has("force"));
  EXPECT_THAT(parse_failure({"--force=perhaps", "web"}).message(), HasSubstr("--force"));
}

TEST(Parser, SuppliesAnImpliedValue) {
  EXPECT_EQ(parsed({"web", "--watch"}).duration("watch"), 5s);
  EXPECT_EQ(parsed({"--watch", "--force", "web"}).duration("watch"), 5s);
  EXPECT_EQ(parsed({"--watch", "1s", "web"}).duration("watch"), 1s);
}

TEST(Parser, RepeatsOnlyTheFlagsThatMay) {
  EXPECT_THAT(parsed({"--reset", "a,b", "web", "--reset", "c"}).list("reset"),
              ElementsAre("a", "b", "c"));
  EXPECT_EQ(parse_failure({"web", "-m", "a", "-m", "b"}).message(),
            "--model was given more than once");
}

TEST(Parser, SuggestsTheNearestFlag) {
  const Error error = parse_failure({"web", "--modle=shop"});
  EXPECT_EQ(error.message(), "drover try has no flag --modle");
  EXPECT_EQ(error.hint(), "did you mean '--model'?");
}

TEST(Parser, RefusesAFlagOfJujusByName) {
  const Error error = parse_failure({"web", "--series", "jammy"});
  EXPECT_EQ(error.message(), "drover try does not support --series");
  EXPECT_EQ(error.hint(), "leave it out");
}

TEST(Parser, NeverTakesAnotherWordForAMissingValue) {
  EXPECT_THAT(parse_failure({"--model=", "web", "db"}).message(), HasSubstr("--model"));
  EXPECT_THAT(parse_failure({"web", "--model"}).message(), HasSubstr("--model"));
  EXPECT_THAT(parse_failure({"web", "--model", "--force"}).message(), HasSubstr("--model"));
}

TEST(Parser, CountsOperandsUnlessHelpIsAskedFor) {
  EXPECT_EQ(parse_failure({}).message(), "drover try needs NAME [MORE]");
  EXPECT_EQ(parse_failure({"a", "b", "c"}).message(), "unexpected argument 'c'");
  EXPECT_TRUE(parsed({"-h"}).has("help"));
}

TEST(Parser, PassesAnyTextThroughUnchanged) {
  const auto piece = rc::gen::element<std::string>("[", "]", "{}", ",", "=", " ", "\"", "'", "\\",
                                                   "\n", "%%", "++", "a", "é");
  EXPECT_TRUE(rc::check([&] {
    const std::string text =
        join(*rc::gen::resize(4, rc::gen::container<std::vector<std::string>>(piece)), "");
    const Arguments arguments = parsed({text, "--config", text, "--", "-" + text});
    RC_ASSERT(arguments.operands == (std::vector{text, "-" + text}));
    RC_ASSERT(arguments.values("config") == std::vector{text});
  }));
}

TEST(Counts, AreWholeNumbersInRange) {
  EXPECT_EQ(parsed({"web", "-n", "3"}).count("num-units", 1), 3);
  for (const char* text : {"0", "-1", "1.5", "two", "", "4294967297"}) {
    const Error error = test::error_of([&] { parsed({"web", "-n", text}).count("num-units", 1); });
    EXPECT_THAT(error.message(), HasSubstr("--num-units")) << text;
  }
}

TEST(Placement, TakesMachinesForTheFirstUnits) {
  const auto placed = [](const char* to) { return placement_of(parsed({"web", "--to", to}), 2); };
  EXPECT_THAT(placed("3, new"), ElementsAre("3", "new"));
  EXPECT_THAT(placed("db/0"), ElementsAre("db/0"));
  EXPECT_EQ(test::error_of([&] { placed("lxd:0"); }).kind(), ErrorKind::not_supported);
  EXPECT_EQ(test::error_of([&] { placed("1,2,3"); }).message(),
            "--to names 3 machines for 2 units");
}

TEST(ModelReferences, MayNameTheControllerAndTheUser) {
  for (const char* text : {"shop", "drover:shop", "admin/shop", "drover:admin/shop"}) {
    EXPECT_EQ(model_name_in(text), "shop");
  }
  EXPECT_EQ(test::error_of([] { model_name_in("aws:shop"); }).message(),
            "there is no controller 'aws'");
  EXPECT_EQ(test::error_of([] { model_name_in("ada/shop"); }).message(),
            "user 'ada' owns no model");
  EXPECT_EQ(test::error_of([] { model_name_in(""); }).kind(), ErrorKind::invalid);
}

class GivenSettings : public testing::Test {
 protected:
  std::string file_with(std::string_view text) {
    const fs::path path = folder_.path() / fmt::format("{}.yaml", files_++);
    write_file(path, text);
    return path;
  }

  static Json values_of(const std::vector<std::string>& given) {
    const charm::Options options{{"port", {.type = "int"}},
                                 {"title", {.type = "string"}},
                                 {"names", {.type = "list"}},
                                 {"extra", {.type = "any"}}};
    return checked_values(initial_settings({.flags = {{"config", given}}}, "web"), options);
  }

 private:
  TemporaryFolder folder_;
  int files_ = 0;
};

TEST_F(GivenSettings, AreTypedByTheirOptions) {
  EXPECT_EQ(values_of({"port=80", "title=a=1.10"}),
            parse_json(R"({"port": 80, "title": "a=1.10"})"));
}

TEST_F(GivenSettings, OnTheCommandLineWinOverFilesAndLaterFilesOverEarlier) {
  EXPECT_EQ(values_of({"port=3", file_with("port: 1\ntitle: old\n"),
                       file_with("web:\n  port: 2\n  title: 1.10\n")}),
            parse_json(R"({"port": 3, "title": "1.10"})"));
}

TEST_F(GivenSettings, AreReadFromAFileSavedOnWindows) {
  EXPECT_EQ(values_of({file_with("\xef\xbb\xbfport: 1\r\n\r\ntitle: Shop\r\n")}),
            parse_json(R"({"port": 1, "title": "Shop"})"));
}

TEST_F(GivenSettings, MayBeStructuredInAFileWhereTheOptionIs) {
  EXPECT_EQ(values_of({file_with("names: [a, 1]\nextra: no\n")}),
            parse_json(R"({"names": ["a", 1], "extra": false})"));
  const Error error = test::error_of([&] { values_of({file_with("title: [a]\n")}); });
  EXPECT_THAT(error.render(), HasSubstr("'title' does not have a single value"));
}

TEST_F(GivenSettings, TakeAValueFromAFile) {
  EXPECT_EQ(values_of({"title=@" + file_with("two\nlines\n")}).at("title"), "two\nlines\n");
}

TEST_F(GivenSettings, ThatAreWrongAreRefusedWithTheLineAndTheNearestName) {
  const Error error = test::error_of([&] { values_of({file_with("port: 1\ntitel: Shop\n")}); });
  EXPECT_THAT(error.render(), HasSubstr("0.yaml:2:1"));
  EXPECT_EQ(error.hint(), "did you mean 'title'?");
}

TEST_F(GivenSettings, CannotBeSetAndResetAtOnce) {
  const Error error = test::error_of(
      [] { settings_request(parsed({"web", "--reset", "port"}), {"port=1"}, "web"); });
  EXPECT_EQ(error.message(), "'port' is given more than once");
}

}  // namespace
}  // namespace drover::cli
