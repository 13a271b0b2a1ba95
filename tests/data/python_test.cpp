#include "data/python.hpp"

#include <gmock/gmock.h>

#include "data/loader.hpp"
#include "data/regex.hpp"
#include "support/expect.hpp"

namespace drover::data {
namespace {

using test::error_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Python, PrintsALiteralAsItWasWritten) {
  for (const char* text : {"None", "[True, False]", "-9223372036854775808", "1.0", "1e+16", "1e-05",
                           "0.1", "-0.0", "(1,)", "()", "{'a': [1, (2, 3)], 4: None}", R"("it's")",
                           R"('\'"')", R"('é\n\t\x00\xa0\u200b\\')"}) {
    EXPECT_EQ(to_repr(parse_literal(text).value_or("no literal")), text);
  }
}

TEST(Python, ReadsOtherSpellingsOfLiterals) {
  for (const auto& [text, meant] :
       std::map<std::string, std::string>{{"0x1F", "31"},
                                          {"1_000", "1000"},
                                          {"1, 2", "(1, 2)"},
                                          {"[1,] # one", "[1]"},
                                          {R"(u'a' r"\b" '''c''')", R"('a\\bc')"},
                                          {"'\\101'", "'A'"},
                                          {".5", "0.5"}}) {
    EXPECT_EQ(to_repr(parse_literal(text).value_or("no literal")), meant);
  }
  for (const char* text :
       {"", "0644", "true", "1.2.3", "1e", "[1", "'a", "a b", "{[]: 1}", "1 2", "."}) {
    EXPECT_FALSE(parse_literal(text).has_value()) << text;
  }
  EXPECT_FALSE(parse_literal(std::string(100'000, '[')).has_value());
}

TEST(Python, OrdersOnlyWhatHasAnOrder) {
  EXPECT_TRUE(std::is_lt(compare(List{1, "a"}, List{1.0, "b"})));
  EXPECT_TRUE(std::is_gt(compare(INT64_MAX, INT64_MAX - 1)));
  EXPECT_EQ(error_of([] { compare("1", 1); }).kind(), ErrorKind::invalid);
}

TEST(Python, StopsAtAListThatContainsItself) {
  const Value circle = List();
  circle.as_list().push_back(circle);
  EXPECT_EQ(error_of([&] { to_repr(circle); }).kind(), ErrorKind::limit);
  circle.as_list().clear();
}

TEST(Python, SplitsLikeAShell) {
  EXPECT_THAT(split_like_shell(R"(a 'b c'"\"d\n" e\ f '' #g)"),
              ElementsAre("a", R"(b c"d\n)", "e f", "", "#g"));
  EXPECT_THAT(split_like_shell("a '#b' c#d\ne", true), ElementsAre("a", "#b", "c", "e"));
  EXPECT_EQ(error_of([] { split_like_shell("a 'b"); }).message(), "No closing quotation");
}

TEST(Regex, SubstitutesAsPythonDoes) {
  struct Case {
    const char* pattern;
    const char* replacement;
    const char* text;
    const char* result;
  };
  for (const Case& given :
       std::vector<Case>{{"x*", "-", "abxd", "-a-b--d-"},
                         {"(?P<n>a)(b)?", R"(\g<n>0\2\n\101\.)", "a", "a0\nA\\."},
                         {"a{,2}\\Z", "", "aaa", "a"},
                         {"a\\Z", "", "a\n", "a\n"},
                         {"(?m)^", ">", "a\n", ">a\n>"},
                         {"[[:a:]]", "!", "a] :]", "! !"},
                         {"\\w\\u00e9", "!", "üé", "!"},
                         {"(?a)\\w", "!", "üe", "ü!"},
                         {"(?x) a # [\n b", "!", "ab", "!"},
                         {"a.b", "!",
                          "a\xFF"
                          "b",
                          "!"},
                         {"\\v", "!", "\n\v", "\n!"}}) {
    EXPECT_EQ(Regex(given.pattern).substitute(given.text, given.replacement).first, given.result)
        << given.pattern;
  }
}

TEST(Regex, RefusesWhatPythonRefuses) {
  EXPECT_THAT(error_of([] { Regex("\\h").search(""); }).message(), HasSubstr("bad escape \\h"));
  EXPECT_THAT(error_of([] { Regex("(").search(""); }).message(), HasSubstr("'('"));
  EXPECT_THAT(error_of([] { Regex("(a)").substitute("", "\\10"); }).message(),
              HasSubstr("reference 10"));
  EXPECT_THAT(error_of([] { Regex("a").substitute("", "\\d"); }).message(),
              HasSubstr("bad escape \\d"));
}

TEST(Regex, StopsARunawayMatch) {
  EXPECT_EQ(error_of([] { Regex("(a+)+$").search(std::string(60, 'a') + "b"); }).kind(),
            ErrorKind::limit);
}

TEST(Regex, MatchesGlobs) {
  for (const char* pattern : {"*", "w?b-*.c", "[u-x][!a]*", "*-[]1]*c", "**b*1.c"}) {
    EXPECT_TRUE(matches_glob("wéb-1.c", pattern)) << pattern;
  }
  for (const char* pattern : {"", "w??b*", "[!w]*", "[^a]*", "*.", "[w"}) {
    EXPECT_FALSE(matches_glob("wéb-1.c", pattern)) << pattern;
  }
}

TEST(KeyValues, KeepsQuotesAndTemplatesWhole) {
  EXPECT_EQ(
      to_repr(
          parse_key_values(R"(a=1 b='x y\n' c={{ d | e(f="g") }} {{ h }}=i {{ j == k }} l\=m)")),
      R"({'a': '1', 'b': 'x y\n', 'c': '{{ d | e(f="g") }}', '{{ h }}': 'i', '_raw_params': '{{ j == k }} l=m'})");
  EXPECT_THAT(error_of([] { parse_key_values("a='b"); }).message(), HasSubstr("unbalanced"));
}

TEST(KeyValues, LeavesACommandAsItWasWritten) {
  const std::vector<std::string> known{"chdir"};
  const auto command_in = [&](const char* text) {
    return parse_key_values(text, &known).get("_raw_params").as_string();
  };
  EXPECT_EQ(command_in("A=1  echo 'chdir=x' chdir=/"), "A=1  echo 'chdir=x'");
  EXPECT_EQ(command_in("chdir=/ a\n  b \\\nc\n"), "a\n  b c\n");
}

TEST(KeyValues, TrustsOnlyPiecesOfTrustedText) {
  EXPECT_TRUE(parse_key_values(Value::trusted("a={{ b }}")).get("a").is_trusted());
  EXPECT_FALSE(parse_key_values("a={{ b }}").get("a").is_trusted());
}

}  // namespace
}  // namespace drover::data
