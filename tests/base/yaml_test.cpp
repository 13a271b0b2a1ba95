#include "base/yaml.hpp"

#include <rapidcheck.h>

#include <cmath>

#include "base/text.hpp"
#include "support/expect.hpp"

namespace drover::yaml {
namespace {

using testing::HasSubstr;

std::string as_json(std::string_view text) {
  return dump_json(parse(text, "f.yaml").to_json());
}

Error yaml_error(std::string_view text) {
  return test::error_of([&] { as_json(text); });
}

TEST(Yaml, TypesPlainScalarsAsVersion11Does) {
  const std::vector<std::pair<std::string, Json>> cases{{"~", nullptr},
                                                        {"Null", nullptr},
                                                        {"yes", true},
                                                        {"OFF", false},
                                                        {"yEs", "yEs"},
                                                        {"y", "y"},
                                                        {"-12", -12},
                                                        {"+1_000", 1000},
                                                        {"0755", 493},
                                                        {"0x1F", 31},
                                                        {"0b101", 5},
                                                        {"089", "089"},
                                                        {"1:30", 90},
                                                        {"80:80", "80:80"},
                                                        {"1.5", 1.5},
                                                        {".5", 0.5},
                                                        {"1.0e+3", 1000.0},
                                                        {"1e3", "1e3"},
                                                        {"1.2.3", "1.2.3"},
                                                        {".", "."},
                                                        {"2024-01-02", "2024-01-02"},
                                                        {"'12'", "12"},
                                                        {"!!str 12", "12"},
                                                        {"!!float 12", 12.0},
                                                        {"-9223372036854775808", INT64_MIN}};
  for (const auto& [text, value] : cases) EXPECT_EQ(parse(text, "f").to_json(), value) << text;
  EXPECT_TRUE(std::isinf(parse("-.inf", "f").to_json().as_double()));
}

TEST(Yaml, KeepsAScalarAsItWasWritten) {
  EXPECT_EQ(parse("version: 1.10", "f").find("version")->text("it"), "1.10");
}

TEST(Yaml, KnowsWhereEachValueIs) {
  const Place place = parse("a:\n  - one\n  - two\n", "f.yaml").find("a")->items("a")[1].place();
  EXPECT_EQ(place.file, "f.yaml");
  EXPECT_EQ(place.line, 3);
  EXPECT_EQ(place.column, 5);
  EXPECT_EQ(place.source_line, "  - two");
}

TEST(Yaml, SaysWhatShapeItWantedAndFound) {
  const Node root = parse("\nunits: two\nbig: 99999999999999999999\n", "f.yaml");
  EXPECT_EQ(test::error_of([&] { root.find("units")->integer("'units'"); }).render(),
            "ERROR 'units' must be a whole number, not the text 'two'\n"
            "  --> f.yaml:2:8\n"
            "2 | units: two\n"
            "  |        ^\n");
  EXPECT_EQ(test::error_of([&] { root.items("it"); }).message(), "it must be a list, not a map");
  EXPECT_THAT(test::error_of([&] { root.find("big")->integer("it"); }).message(),
              HasSubstr("64 bits"));
}

TEST(Yaml, ReadsAFileHoweverItWasSaved) {
  const std::string clean = R"({"a":1,"b":"x\ny\n"})";
  for (const char* text :
       {"a: 1\nb: |\n  x\n  y\n", "a: 1\r\nb: |\r\n  x\r\n  y\r\n", "a: 1\rb: |\r  x\r  y\r",
        "\xEF\xBB\xBF"
        "a: 1\nb: |\n  x\n  y\n",
        "\n\n---\na: 1  \n\n# note\nb: |\n  x\n  y\n---\n"}) {
    EXPECT_EQ(as_json(text), clean) << text;
  }
  EXPECT_EQ(as_json(std::string_view("\xFF\xFE"
                                     "a\0:\0 \0"
                                     "1\0",
                                     10)),
            R"({"a":1})");

  const Place place = parse(
                          "\xEF\xBB\xBF"
                          "a: 1\r\nb: 2\r\n",
                          "f")
                          .find("b")
                          ->place();
  EXPECT_EQ(place.line, 2);
  EXPECT_EQ(place.source_line, "b: 2");
}

TEST(Yaml, ResolvesAliasesAndMerges) {
  EXPECT_EQ(as_json("- &p {a: 1, b: 1}\n- &q {b: 2, c: 2}\n- {<<: [*p, *q], a: 3}\n- *q"),
            R"([{"a":1,"b":1},{"b":2,"c":2},{"a":3,"b":1,"c":2},{"b":2,"c":2}])");
}

TEST(Yaml, NamesTheCauseAndLineOfAFault) {
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"a: 1\nb: 2\na: 3\n", 3, "the key 'a' is given twice, first on line 1"},
      {"a:\n\tb: 1\n", 2, "indent with spaces"},
      {"a:\n  b:\u00A0x\n  c: 1\n", 2, "no-break space"},
      {"a:\n\u00A0\u00A0b: x\n", 2, "no-break space"},
      {"```yaml\na: 1\n```\n", 1, "Markdown fence"},
      {"a: [1\nb: 2\n", 2, "from line 1"},
      {"a: 1\nb: caf\xE9 noir\n", 2, "save the file as UTF-8"},
      {"a: &common 1\nb: *comon\n", 2, "did you mean 'common'?"},
      {"a: &self [*self]\n", 1, "no value before this has the anchor 'self'"},
      {"a: 1\nb: !vault x\n", 2, "the YAML tag '!vault' is not supported"},
      {"a: !!int x\n", 1, "does not fit its tag"},
      {"[a]: 1\n", 1, "a key must be text, not a list"},
      {"a: 1\n---\nb: 2\n", 3, "a second YAML document"}};
  for (const auto& [text, line, words] : cases) {
    EXPECT_THAT(yaml_error(text).render(),
                testing::AllOf(HasSubstr(words), HasSubstr(fmt::format("f.yaml:{}:", line))));
  }
}

TEST(Yaml, BlamesANoBreakSpaceInAValueOnlyIfTextWasNotWanted) {
  const Node value = *parse("a:\n  b:\u00A0x\n", "f").find("a");
  EXPECT_EQ(value.text("it"), "b:\u00A0x");
  EXPECT_THAT(test::error_of([&] { value.entries("it"); }).message(), HasSubstr("no-break space"));
}

TEST(Yaml, RefusesWhatIsPastItsLimits) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(parse(nested(64), "f").is_list());
  EXPECT_EQ(yaml_error(nested(65)).kind(), ErrorKind::limit);
  EXPECT_EQ(yaml_error(nested(1'000'000)).kind(), ErrorKind::limit);
  EXPECT_EQ(yaml_error("- &a " + nested(63) + "\n- [*a]").kind(), ErrorKind::limit);

  std::string doubling = "- &a0 x\n";
  for (int i = 1; i < 40; ++i) doubling += fmt::format("- &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(yaml_error(doubling).message(), HasSubstr("counting each alias"));

  EXPECT_EQ(test::error_of([] { load("/dev/zero"); }).message(), "YAML of more than 16 MB");
}

TEST(Yaml, IsWrittenInBlocksWithLookalikesQuoted) {
  EXPECT_EQ(dump(parse_json(R"({"a":["no","1e3","10.0.0.1",2.0,null],"b":"x\ny\n","c":{}})")),
            "a:\n- \"no\"\n- \"1e3\"\n- 10.0.0.1\n- 2.0\n- null\nb: |\n  x\n  y\nc: {}\n");
}

/// Text made of the pieces that mean something to YAML.
rc::Gen<std::string> yaml_like_text() {
  const auto piece = rc::gen::element<std::string>(
      " ", "\n", "\r", "\t", ":", "-", "#", "'", "\"", "\\", "[", "]", "{", "}", ",", "&a", "*a",
      "!", "|", ">", "<<", "---", "...", "~", "no", "0", "1", ".", "e", "x", "_", "é", "\u2028",
      "\u00A0");
  return rc::gen::map(rc::gen::scale(0.1, rc::gen::container<std::vector<std::string>>(piece)),
                      [](const auto& pieces) { return join(pieces, ""); });
}

TEST(Yaml, ReadsBackWhatItWrote) {
  EXPECT_TRUE(rc::check([](std::int64_t whole, double real, bool flag) {
    JsonObject object;
    object[*yaml_like_text()] = JsonArray{Json(*yaml_like_text()), whole, real, flag, nullptr};
    object[*yaml_like_text()] = *yaml_like_text();
    RC_ASSERT(as_json(dump(object)) == dump_json(object));
  }));
}

TEST(Yaml, GivesAnyTextAValueOrAnErrorWithALine) {
  EXPECT_TRUE(rc::check([] {
    try {
      as_json(*yaml_like_text());
    } catch (const Error& error) {
      RC_ASSERT(error.place().value_or(Place{}).line > 0);
    }
  }));
}

}  // namespace
}  // namespace drover::yaml
