#include "base/text.hpp"

#include <set>

#include "support/expect.hpp"

namespace drover {
namespace {

TEST(Text, SplitsKeepingEmptyPieces) {
  EXPECT_THAT(split(",a,,b", ','), testing::ElementsAre("", "a", "", "b"));
  EXPECT_THAT(split("", ','), testing::ElementsAre(""));
  EXPECT_EQ(join(split(",a,,b", ','), "--"), "--a----b");
}

TEST(Text, ParsesOnlyWholeIntegers) {
  EXPECT_EQ(parse_integer("-42"), -42);
  for (const char* text : {"", " 1", "1x", "1.0", "99999999999999999999"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Text, FindsTheNameThatWasMeant) {
  const std::vector<std::string> names{"options", "num_units", "expose", "to"};
  EXPECT_EQ(closest_match("optoins", names), "options");
  EXPECT_EQ(closest_match("NUM-UNITS", names), "num_units");
  EXPECT_EQ(closest_match("storage", names), std::nullopt);
}

TEST(Text, DropsOnlyTheBytesThatAreNotUtf8) {
  EXPECT_EQ(valid_utf8("naïve 🐑"), "naïve 🐑");
  EXPECT_EQ(valid_utf8("caf\xe9\nnext"), "caf\nnext");
  EXPECT_EQ(valid_utf8("\xf0\x9f"
                       "é"),
            "é");
  EXPECT_EQ(valid_utf8("cut \xe2\x82"), "cut ");
  EXPECT_EQ(valid_utf8("\xed\xa0\x80 \xc0\x80"), " ");
}

TEST(Text, OrdersNumbersByValue) {
  const std::set<std::string, NaturalOrder> names{"web/10", "web/2", "db/1", "web/0"};
  EXPECT_THAT(names, testing::ElementsAre("db/1", "web/0", "web/2", "web/10"));
}

TEST(Errors, RenderThePlaceFramesAndHint) {
  Error error = Error(ErrorKind::invalid, "unknown key '{}'", "exposd")
                    .with_nearest("exposd", {"expose", "charm"})
                    .at({.file = "b.yaml", .line = 12, .column = 3, .source_line = "  exposd: y"});
  error.add_frame("in application web");
  EXPECT_EQ(error.render(),
            "ERROR unknown key 'exposd'\n"
            "  --> b.yaml:12:3\n"
            "12 |   exposd: y\n"
            "   |   ^\n"
            "  = in application web\n"
            "  hint: did you mean 'expose'?\n");
}

TEST(Errors, ListTheValidNamesWhenNoneIsNear) {
  EXPECT_EQ(Error(ErrorKind::invalid, "no").with_nearest("ec2", {"local", "plain"}).hint(),
            "valid names: local, plain");
}

}  // namespace
}  // namespace drover
