#include "charm/samples.hpp"

namespace drover::charm {
namespace {

Options options_of(const std::string& config) {
  return metadata_of("name: a", config).options;
}

Options one_of_each_type() {
  return options_of(R"(
options:
  title: {default: 1.10, description: No type means text.}
  port: {type: int, default: 80}
  ratio: {type: float, default: 1}
  debug: {type: boolean}
  key: {type: secret}
)");
}

TEST(Config, FillsInDefaultsAndLeavesOutWhatIsUnset) {
  const JsonObject defaults{{"port", 80}, {"ratio", 1.0}, {"title", "1.10"}};
  EXPECT_EQ(dump_json(with_defaults(one_of_each_type(), {})), dump_json(defaults));

  const JsonObject all =
      with_defaults(one_of_each_type(), {{"debug", false}, {"title", ""}, {"port", nullptr}});
  EXPECT_EQ(all, (JsonObject{{"debug", false}, {"port", 80}, {"ratio", 1.0}, {"title", ""}}));
}

TEST(Config, ReadsTextAsTheOptionsType) {
  const Options options = one_of_each_type();
  EXPECT_EQ(checked_value(options, "port", "-8080"), Json(-8080));
  EXPECT_EQ(checked_value(options, "ratio", "2.5e1"), Json(25.0));
  EXPECT_EQ(checked_value(options, "debug", "TRUE"), Json(true));
  EXPECT_EQ(checked_value(options, "title", "007"), Json("007"));
  EXPECT_EQ(checked_value(options, "key", "secret:abc"), Json("secret:abc"));
}

TEST(Config, RefusesAValueOfAnotherType) {
  const Options options = one_of_each_type();
  const std::vector<std::pair<std::string, Json>> cases{
      {"port", "80x"},   {"port", ""},
      {"port", 1.5},     {"port", true},
      {"ratio", ""},     {"ratio", "nan"},
      {"ratio", "1,5"},  {"ratio", "1e999"},
      {"debug", 1},      {"debug", "maybe"},
      {"title", "\xFF"}, {"title", JsonArray{1, 2}},
      {"key", "abc"},    {"port", "99999999999999999999"}};
  for (const auto& [name, value] : cases) {
    EXPECT_THAT(test::error_of([&] { checked_value(options, name, value); }).message(),
                testing::StartsWith("option '" + name + "' takes "));
  }
}

TEST(Config, NamesTheNearestOption) {
  EXPECT_EQ(test::error_of([] { checked_value(one_of_each_type(), "prot", 1); }).render(),
            "ERROR unknown option 'prot'\n  hint: did you mean 'port'?\n");
  EXPECT_EQ(test::error_of([] { checked_value({}, "port", 1); }).hint(),
            "this charm has no options");
}

TEST(Config, MayBeEmpty) {
  for (const char* text : {"", "# nothing yet\n", "{}", "options:", "options: {}"}) {
    EXPECT_TRUE(options_of(text).empty()) << text;
  }
}

TEST(Config, RefusesMistakesAtTheirLine) {
  expect_refusals("config.yaml", options_of,
                  {{"option:\n  a: {}", 1, "did you mean 'options'?"},
                   {"port: {type: int}", 1, "config.yaml has no 'options'"},
                   {"options:\n  a:\n    type: strng", 3, "did you mean 'string'?"},
                   {"options:\n  a:\n    type: integer", 3, "boolean, float, int, secret, string"},
                   {"options:\n  a:\n    defualt: x", 3, "did you mean 'default'?"},
                   {"options:\n  a:\n    type: int\n    default: x", 4, "takes a whole number"},
                   {"options:\n  a: 80", 2, "option 'a' must be a map"},
                   {"options:\n  a=b: {}", 2, "not a valid option name"}});
}

}  // namespace
}  // namespace drover::charm
