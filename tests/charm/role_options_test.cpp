#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.hpp"
#include "charm/samples.hpp"

namespace drover::charm {
namespace {

Options options_of_a_role() {
  return metadata_of("name: a\ndrover-role: {}", R"(
options:
  names: {type: list, default: "{{ others }}"}
  limits: {type: map}
  extra: {type: any}
  mode: {type: string, choices: [fast, safe]}
  parts: {type: list, choices: [a, b]}
)")
      .options;
}

TEST(RoleOptions, ReadTextAsTheirShapes) {
  const Options options = options_of_a_role();
  const std::vector<std::array<const char*, 3>> cases{
      {"names", "[a, 1]", R"(["a", 1])"},
      {"names", "- a\r\n- b\r\n", R"(["a", "b"])"},
      {"names", "secret:names", R"("secret:names")"},
      {"names", "[5E-1]", "[0.5]"},
      {"limits", "files: 10", R"({"files": 10})"},
      {"extra", "true", "true"},
      {"extra", "-12", "-12"},
      {"extra", "{a: [b]}", R"({"a": ["b"]})"},
      {"mode", "secret:mode#now", R"("secret:mode#now")"},
      {"parts", "[b]", R"(["b"])"}};
  for (const auto& [name, text, json] : cases) {
    EXPECT_EQ(checked_value(options, name, text), parse_json(json)) << text;
  }
  for (const char* text :
       {"no", "0755", "1.10", "", "a: b", "{{ x }}", "{% x %}", "[::1]:80", "[.inf]"}) {
    EXPECT_EQ(checked_value(options, "extra", text), Json(text));
  }
}

TEST(RoleOptions, RefuseOtherShapesAndChoices) {
  const std::vector<std::array<const char*, 3>> cases{
      {"names", "a, b", "takes a list"},
      {"names", "{a: 1}", "takes a list"},
      {"names", "[a", "takes a list"},
      {"limits", "[a]", "takes a map"},
      {"limits", "{{ x }}", "takes a map"},
      {"mode", "slow", R"(takes one of "fast", "safe", not "slow")"},
      {"parts", "[a, c]", R"(takes any of "a", "b", not "c")"}};
  for (const auto& one : cases) {
    const Error error = test::error_of([&] { checked_value(options_of_a_role(), one[0], one[1]); });
    EXPECT_THAT(error.message(), testing::HasSubstr(one[2]));
  }
  EXPECT_THROW(metadata_of("name: a", "options: {a: {type: list}}"), Error);
}

RC_GTEST_PROP(RoleOptions, ComeThroughASecondCheckUnchanged, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(
      *rc::gen::inRange<std::size_t>(0, 5),
      rc::gen::element<std::string>("[", "]", "{", "}", "\"", "1", "true", "a: ", ",", "secret:"));
  const Options options = options_of_a_role();
  const Json once = checked_value(options, "extra", Json(join(pieces, "")));
  RC_ASSERT(dump_json(checked_value(options, "extra", parse_json(dump_json(once)))) ==
            dump_json(once));
}

}  // namespace
}  // namespace drover::charm
