#include "data/formats.hpp"

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "data/loader.hpp"
#include "data/python.hpp"
#include "support/expect.hpp"

namespace drover::data {
namespace {

using test::error_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Yaml, ReadsAsAnsibleDoes) {
  for (const auto& [text, meant] : std::map<std::string, std::string>{
           {"[yes, Off, y, ~, 0644, 0x1f, 1:30, 1_0.5, 1e3, '1']",
            "[True, False, 'y', None, 420, 31, 90, 10.5, '1e3', '1']"},
           {"[!!str 1, !!int '2', !!float 3, !!binary YQ==, !unsafe 4, !unsafe '5']",
            "['1', 2, 3.0, 'a', 4, '5']"},
           {"[2020-01-02, 2020-1-2 3:04:05.60 -5]",
            "['2020-01-02', '2020-01-02T03:04:05.600000-05:00']"},
           {"99999999999999999999", "'99999999999999999999'"},
           {"- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}",
            "[{'x': 1, 'y': 1}, {'y': 2, 'z': 2}, {'y': 1, 'z': 2, 'x': 3}]"},
           {"\xEF\xBB\xBF"
            "a: |\r\n  b\r\n\r\nc: d\r\n---\r\n",
            R"({'a': 'b\n', 'c': 'd'})"},
           {"# nothing", "None"}}) {
    EXPECT_EQ(to_repr(read_yaml(text)), meant);
  }
}

TEST(Yaml, TrustsNothingUnderUnsafe) {
  const List items =
      read_yaml("[&a a, !unsafe b, !unsafe [c, *a]]", {.trusts_strings = true}).as_list();
  EXPECT_TRUE(items[0].is_trusted());
  EXPECT_FALSE(items[1].is_trusted());
  EXPECT_FALSE(items[2].as_list()[0].is_trusted());
  EXPECT_FALSE(items[2].as_list()[1].is_trusted());
  EXPECT_FALSE(read_yaml("a").is_trusted());
}

TEST(Yaml, ExplainsMistakesAtTheirPlace) {
  for (const auto& [line, shown] :
       std::map<std::string, std::string>{{"b: {{ c }}", "in quotes"},
                                          {"b: {{ c }}/d", "in quotes"},
                                          {"b: *ancor", "did you mean 'anchor'"},
                                          {"b: !what c", "'!what'"},
                                          {"b: !!int c", "'!!int'"},
                                          {"<<: 1", "merges dictionaries"},
                                          {"--- b", "second YAML document"}}) {
    const std::string text = "a: &anchor 1\r\n" + line + "\r\n";
    const Error error = error_of([&] { read_yaml(text, {.file = "f.yml"}); });
    EXPECT_THAT(error.render(), HasSubstr(shown));
    EXPECT_THAT(error.render(), HasSubstr("f.yml:2:"));
    EXPECT_EQ(error.place().value_or(Place{}).source_line, line);
  }
}

TEST(Yaml, QuotesNoLineThatWouldFloodATerminal) {
  for (const std::string& text : {std::string(5000, 'a') + ": b: c", std::string("a: \x1B[2J")}) {
    const Error error = error_of([&] { read_yaml(text); });
    EXPECT_EQ(error.place().value_or(Place{.source_line = "none"}).source_line, "");
  }
}

TEST(Yaml, RefusesRunawayNestingAndAliases) {
  std::string wide = "- &a0 x\n";
  for (int level = 1; level < 40; ++level)
    wide += fmt::format("- &a{} [*a{}, *a{}]\n", level, level - 1, level - 1);
  std::string deep = "- &a0 x\n";
  for (int level = 1; level < 300; ++level)
    deep += fmt::format("- &a{} [*a{}]\n", level, level - 1);
  for (const std::string& text : {wide, deep, std::string(100'000, '[')}) {
    EXPECT_EQ(error_of([&] { read_yaml(text); }).kind(), ErrorKind::limit);
  }
}

TEST(Yaml, WritesAsPyYamlDoes) {
  const Value value =
      read_yaml(R"({b: ['yes', '', 1.0e+20, .inf, ~, 2020-01-02, '2020-01-02'], a: {c: "x\ny"}})");
  EXPECT_EQ(
      write_yaml(value),
      "a: {c: 'x\n\n    y'}\nb: ['yes', '', 1.0e+20, .inf, null, 2020-01-02, '2020-01-02']\n");
  EXPECT_EQ(write_yaml(read_yaml("{b: [1], a: {c: []}}"),
                       {.indent = 4, .flow = false, .sort_keys = false, .explicit_start = true}),
            "---\nb:\n- 1\na:\n    c: []\n");
}

TEST(Json, WritesAsPythonDoes) {
  const Value value = Dict{{"b", List{1.0, "é😀\n"}}, {"a", Dict{{1, List()}, {nullptr, true}}}};
  EXPECT_EQ(write_json(value),
            R"({"b": [1.0, "\u00e9\ud83d\ude00\n"], "a": {"1": [], "null": true}})");
  EXPECT_EQ(
      write_json(value, {.indent = 1, .sort_keys = true, .ascii_only = false}),
      "{\n \"a\": {\n  \"1\": [],\n  \"null\": true\n },\n \"b\": [\n  1.0,\n  \"é😀\\n\"\n ]\n}");
}

TEST(Json, RefusesWhatIsNotJson) {
  for (const char* text :
       {"", "[1,]", "{\"a\":1,}", "{'a':1}", "01", "1.", "\"\n\"", R"("\x")", "1 2"}) {
    EXPECT_EQ(error_of([&] { read_json(text); }).kind(), ErrorKind::invalid) << text;
  }
  EXPECT_EQ(error_of([] { read_json(std::string(100'000, '[')); }).kind(), ErrorKind::limit);
}

/// Made by ansible-vault, with the password "pw".
const std::string ansibles_vault = R"($ANSIBLE_VAULT;1.2;AES256;dev
37333631366337340a30383334336132313036643539353932323737383166343537343766316638
3432383038336632306230616130616163333839336132613330326432323733640a373064316639
6166376465636566323731376233323437326333326134666161
)";

TEST(Vault, EqualsAnsibles) {
  EXPECT_EQ(Vault::encrypt("a: b\n", {"dev", "pw"}, "salt"), ansibles_vault);
  const Vault vault(std::vector<VaultSecret>{{"dev", "wrong"}, {"other", "pw"}});
  EXPECT_EQ(vault.decrypt(ansibles_vault), "a: b\n");
  EXPECT_EQ(vault.decrypt("\xEF\xBB\xBF" + join(split(ansibles_vault, '\n'), "\r\n")), "a: b\n");
  EXPECT_EQ(error_of([&] { Vault(vault.secrets(), true).decrypt(ansibles_vault); }).kind(),
            ErrorKind::denied);
}

TEST(Vault, HoldsTextAndNoTemplate) {
  const VaultSecret secret{"default", "pw"};
  const YamlReading reading{.trusts_strings = true,
                            .vault = std::make_shared<const Vault>(std::vector{secret})};
  const Value value = read_yaml("!vault " + write_json(Vault::encrypt("a{{ b", secret)), reading);
  EXPECT_EQ(value.as_object().plain(), Value("a{{ b"));
  EXPECT_FALSE(value.as_object().plain().is_trusted());
}

TEST(Vault, NoticesDamage) {
  const Vault vault(std::vector<VaultSecret>{{"dev", "pw"}});
  std::string altered = ansibles_vault;
  altered.replace(altered.size() - 3, 2, altered.ends_with("30\n") ? "31" : "30");
  EXPECT_EQ(error_of([&] { vault.decrypt(altered); }).kind(), ErrorKind::denied);
  for (const std::string& text :
       {ansibles_vault + "x", ansibles_vault.substr(0, 70), std::string("a")}) {
    EXPECT_EQ(error_of([&] { vault.decrypt(text); }).kind(), ErrorKind::invalid);
  }
}

class Loading : public ::testing::Test {
 protected:
  TemporaryFolder folder;
  fs::path file = folder.path() / "vars.yml";
  std::vector<std::string> warnings;
  Loader loader{std::make_shared<const Vault>(std::vector<VaultSecret>{{"default", "pw"}}),
                [this](const std::string& text) { warnings.push_back(text); }};
};

TEST_F(Loading, ReadsAFileAgainOnlyWhenItChanged) {
  write_file(file, "a: 1\na: 2\n");
  EXPECT_EQ(to_repr(loader.load(file)), "{'a': 2}");
  loader.load(file);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("vars.yml:2: found a duplicate mapping key 'a'")));
  write_file(file, ansibles_vault);
  EXPECT_EQ(to_repr(loader.load(file)), "{'a': 'b'}");
}

TEST_F(Loading, ReadsJsonAsJson) {
  const Value value =
      loader.parse("{\n\t\"a\": 1e3, \"b\": \"x\", \"c\": {\"__ansible_unsafe\": \"y\"}}", "f");
  EXPECT_EQ(to_repr(value), "{'a': 1000.0, 'b': 'x', 'c': 'y'}");
  EXPECT_TRUE(value.find("b")->is_trusted());
  EXPECT_EQ(value.find("b")->origin().line, 2);
  EXPECT_FALSE(value.find("c")->is_trusted());
}

TEST_F(Loading, OpensAVaultValueOnlyWhenItIsUsed) {
  const auto tagged = [](const char* password) {
    return "!vault " + write_json(Vault::encrypt("text", {"default", password}));
  };
  const Value value = loader.parse("a: " + tagged("pw") + "\nb: " + tagged("other"), "f");
  EXPECT_EQ(to_str(*value.find("a")), "text");
  EXPECT_THAT(error_of([&] { to_str(*value.find("b")); }).render(), HasSubstr("f:2:4"));
}

TEST_F(Loading, ShowsNothingOfAVaultInErrors) {
  for (const char* text :
       {"a: hunter2: b", "a: !hunter2 b", "a: *hunter2", "[\"hunter2\"", "a: 'hunter2"}) {
    write_file(file, Vault::encrypt(text, {"default", "pw"}));
    const std::string shown = error_of([&] { loader.load(file); }).render();
    EXPECT_THAT(shown, HasSubstr("vars.yml:"));
    EXPECT_THAT(shown, Not(HasSubstr("hunter2")));
  }
}

TEST(Variables, MergeWithoutChangingEither) {
  const Value under = read_yaml("{a: {b: 1, c: [1]}, d: 1}");
  const Value over = read_yaml("{a: {c: [2]}}");
  EXPECT_EQ(to_repr(combine_variables(under.as_dict(), over.as_dict(), true)),
            "{'a': {'b': 1, 'c': [2]}, 'd': 1}");
  EXPECT_EQ(to_repr(combine_variables(under.as_dict(), over.as_dict(), false)),
            "{'a': {'c': [2]}, 'd': 1}");
  EXPECT_EQ(to_repr(under), "{'a': {'b': 1, 'c': [1]}, 'd': 1}");
}

}  // namespace
}  // namespace drover::data
