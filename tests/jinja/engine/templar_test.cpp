#include "jinja/templar.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "jinja/functions.hpp"
#include "jinja/python/text.hpp"
#include "support/expect.hpp"

namespace drover::jinja::engine {
namespace {

using testing::HasSubstr;

const fs::path data_folder = fs::path(DROVER_SOURCE_DIR) / "tests/jinja/engine";

struct GivenVariables final : Variables {
  std::optional<Value> find(std::string_view name) const override {
    const Value* found = all.find(name);
    return found ? std::optional(*found) : std::nullopt;
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> keys;
    for (const auto& [key, value] : all) keys.push_back(key.as_string());
    return keys;
  }

  Dict all;
};

class Templates : public testing::Test {
 protected:
  Templates() { variables.all = loader.load(data_folder / "variables.yml").as_dict(); }

  Value evaluate(const std::string& text) { return templar.evaluate(Value::trusted(text)); }
  std::string shown(const std::string& text) { return data::to_str(evaluate(text)); }
  bool holds(const std::string& text) { return templar.holds(Value::trusted(text)); }

  Error failure_of(const std::string& text) {
    return test::error_of([&] { evaluate(text); });
  }

  fs::path file(const std::string& name, std::string_view text) {
    write_file(folder.path() / name, text);
    return folder.path() / name;
  }

  std::string rendered(std::string_view text, const Syntax& syntax = {}) {
    return templar.render_file(file("main.j2", text), syntax);
  }

  TemporaryFolder folder;
  std::vector<std::string> warnings;
  data::Warn warn = [this](const std::string& message) { warnings.push_back(message); };
  data::VaultSecret secret{"default", "password"};
  data::Loader loader{std::make_shared<data::Vault>(std::vector{secret}), warn};
  Engine engine{{.loader = loader, .warn = warn, .base_folder = folder.path()}};
  GivenVariables variables;
  Templar templar{engine, variables};
};

TEST_F(Templates, GiveWhatAnsibleGives) {
  std::vector<std::string> lines = split(read_file(data_folder / "expected.txt"), '\n');
  std::erase_if(lines,
                [](const std::string& line) { return line.empty() || line.starts_with("## "); });
  ASSERT_FALSE(lines.empty());
  const data::JsonStyle style{.sort_keys = true};
  for (std::size_t index = 0; index < lines.size(); index += 2) {
    try {
      EXPECT_EQ(data::write_json(evaluate(python::replace(lines[index], "¶", "\n")), style),
                data::write_json(data::read_json(lines.at(index + 1)), style))
          << lines[index];
    } catch (const Error& error) {
      ADD_FAILURE() << lines[index] << "\n" << error.render();
    }
  }
}

TEST_F(Templates, AcceptWhatOlderAnsibleOrItsExtensionsDid) {
  for (const auto& [text, expected] : std::map<std::string, std::string>{
           {"{{ range(2) }}", "[0, 1]"},
           {"{{ 'a' if false }}", ""},
           {"{{ ('a' if false) | default('b') }}", "b"},
           {"{{ d.get('a', missing) }}", "1"},
           {"{% set x %}{% endset %}{{ x | indent }}", ""},
           {"{% do d.__setitem__('a', 5) %}{{ d.a }}", "5"},
           {"{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}"
            "{% endif %}{{ i }}{% endfor %}",
            "02"}}) {
    EXPECT_EQ(shown(text), expected) << text;
  }
}

TEST_F(Templates, SayWhatIsWrong) {
  using enum ErrorKind;
  const std::vector<std::tuple<std::string, ErrorKind, std::string>> cases{
      {"{{ userz }}", not_found, "did you mean 'users'?"},
      {"a{{ broken }}", not_found, "'missing' is undefined"},
      {"{{ holes }}", not_found, "variables.yml:7:16"},
      {"{{ part.god }}", not_found, "did you mean 'good'?"},
      {"{{ (missing + 1) | default(0) }}", not_found, "'missing' is undefined"},
      {"{{ l[3] }}", not_found, "has no element 3"},
      {"{{ undef('set it') }}", not_found, "set it"},
      {"{{ s | uper }}", invalid, "did you mean 'upper'?"},
      {"{{ l | select('od') }}", invalid, "did you mean 'odd'?"},
      {"{{ s | indent(widht=2) }}", invalid, "did you mean 'width'?"},
      {"{{ lookup('fiel', 'x', errors='ignore') }}", invalid, "did you mean 'file'?"},
      {"{{ lookup('file', 'nowhere') | default('') }}", invalid, "nowhere"},
      {"{{ s + 1 }}", invalid, "'str' and 'int'"},
      {"{{ 1 // 0 }}", invalid, "division by zero"},
      {"{{ d.items }}", invalid, "['items']"},
      {"{{ '%s %s' % (1,) }}", invalid, "not enough arguments"},
      {"{{ n ", invalid, "no closing '}}'"},
      {"{{ (n }}", invalid, "expected ')'"},
      {"{{ {{ n }} }}", invalid, "inside an expression"},
      {"{{ n\xC2\xA0}}", invalid, "no-break space"},
      {"{{ f(a=1, a=2) }}", invalid, "keyword argument repeated"},
      {"{% if n %}", invalid, "this 'if' has no 'endif'"},
      {"{% if n %}{% endfi %}", invalid, "did you mean 'endif'?"},
      {"{% break %}", invalid, "outside a loop"},
      {"#jinja2: trim_block: True\n", invalid, "did you mean 'trim_blocks'?"},
      {"{% include '../main.j2' %}", invalid, "was not found"},
      {"{{ cycle | default(1) }}", limit, "recursive loop"},
      {"{{ holds_itself }}", limit, "recursive loop"},
      {"{{ holds_itself == holds_itself }}", limit, "recursive loop"},
      {"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", limit, "recursive loop"},
      {"{{ " + std::string(100000, '(') + std::string(100000, ')') + " }}", limit, "deep"},
      {"{{ 1" + python::repeat(" + 1", 1000) + " }}", limit, "deep"},
      {"{{ 2 ** 64 }}", limit, "64 bits"},
      {"{{ ('9' * 400) | int }}", limit, "1024 bits"},
      {"{% set n = namespace(l=[]) %}{% for i in range(100000) %}{% set n.l = [{1: n.l}] %}"
       "{% endfor %}{{ n.l }}",
       limit, "200 deep"},
      {"{{ s * 10 ** 12 }}", limit, "256 MB"},
      {"{{ range(10 ** 12) }}", limit, "million"}};
  for (const auto& [text, kind, words] : cases) {
    SCOPED_TRACE(text.substr(0, 60));
    const Error error = failure_of(text);
    EXPECT_EQ(error.kind(), kind);
    EXPECT_THAT(error.render(), HasSubstr(words));
  }
}

TEST_F(Templates, PointAtTheWordInYamlAndInFiles) {
  const Value task = loader.parse("a: 1\nb: >\n  {{ n }} and\n  {{ n | nope }}\n", "tasks.yml");
  EXPECT_THAT(test::error_of([&] { templar.evaluate(task); }).render(),
              HasSubstr("tasks.yml:4:10"));

  file("part.j2", "#jinja2: trim_blocks: True\r\n\r\n  {{ missing }}!\r\n");
  const std::string report =
      test::error_of([&] { rendered("\n{% include 'part.j2' %}"); }).render();
  EXPECT_THAT(report, HasSubstr("part.j2:3:6\n3 |   {{ missing }}!\n"));
  EXPECT_THAT(report, HasSubstr("main.j2:2"));
}

TEST_F(Templates, NeverChangeAStoredVariable) {
  variables.all.set("alias", Value::trusted("{{ users }}"));
  variables.all.set("other",
                    variables_as_dict(engine, std::make_shared<GivenVariables>(variables)));
  file("change.j2", "{% do users.clear() %}");
  const std::string before = shown("{{ users }}");
  for (const char* change :
       {"{{ users[0].clear() }}", "{{ alias.pop() }}", "{{ other.users.pop() }}",
        "{{ vars.users[0].clear() }}", "{{ lookup('vars', 'users').pop() }}",
        "{{ ('users' | extract(other)).pop() }}", "{% include 'change.j2' %}"}) {
    evaluate(change);
    EXPECT_EQ(shown("{{ users }}"), before) << change;
  }
  EXPECT_EQ(failure_of("{{ users['cl' ~ 'ear']() }}").kind(), ErrorKind::not_found);
}

TEST_F(Templates, EvaluateAVariableOnceForEachTemplate) {
  EXPECT_EQ(shown("{{ [drawn == drawn, one_secret == one_secret, one_secret == other_secret] }}"),
            "[True, True, False]");
  const Value two = templar.evaluate(List(2, Value::trusted("{{ drawn }}")));
  EXPECT_NE(two.as_list()[0], two.as_list()[1]);
}

TEST_F(Templates, EvaluateAnotherHostsVariablesAmongItsOwn) {
  const auto host = std::make_shared<GivenVariables>(variables);
  host->all.set("n", 8);
  variables.all.set("hosts", lazy_dict([] { return std::vector<std::string>{"db"}; },
                                       [&](std::string_view name) -> std::optional<Value> {
                                         if (name != "db") return std::nullopt;
                                         return variables_as_dict(engine, host);
                                       }));
  EXPECT_EQ(shown("{{ [hosts.db.part.good, part.good, 'web' in hosts, hosts | list] }}"),
            "[8, 3, False, ['db']]");

  host->all = {{"a", Value::trusted("{{ 1 }}")}, {"b", Value::trusted("{{ missing }}")}};
  EXPECT_EQ(shown("{{ hosts }}"), "{'db': {'a': 1}}");
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("'b' is left out")));
}

TEST_F(Templates, LeaveOutWhatIsOmitted) {
  EXPECT_TRUE(is_omit(evaluate("{{ missing | default(omit) }}")));
  EXPECT_EQ(
      data::to_str(templar.evaluate(loader.parse("{a: '{{ om }}', b: ['{{ omit }}', 1]}", "x"))),
      "{'b': [1]}");
}

TEST_F(Templates, NeverEvaluateTextFromAHost) {
  const Value copy = evaluate("{{ from_host }}");
  EXPECT_EQ(templar.evaluate(copy), Value("{{ n }}"));
  EXPECT_EQ(templar.evaluate(evaluate("{{ '{{' }} n }}")), Value("{{ n }}"));
  EXPECT_TRUE(holds("'{{ from_host }}' != '3'"));
  variables.all.set("quotes", R"(a\' ~ n ~ '"\)");
  EXPECT_TRUE(holds("'{{ quotes }}' == quotes and {{ n }} == 3"));
  for (const char* condition :
       {"{{ code_from_host }}", "true and {{ code_from_host }}", "'{{ from_host }}' == {{ n }}"}) {
    EXPECT_THAT(test::error_of([&] { holds(condition); }).message(), HasSubstr("from a host"));
  }
  EXPECT_THAT(test::error_of([&] { templar.evaluate_expression("n"); }).message(),
              HasSubstr("from a host"));
}

TEST_F(Templates, WarnOfConditionsThatNewerAnsibleRefuses) {
  EXPECT_TRUE(holds("n == 3 and 'a\\nb' | length == 3\n"));
  EXPECT_THAT(warnings, testing::IsEmpty());
  for (const auto& [condition, expected] :
       std::map<std::string, bool>{{"s", true},
                                   {"nothing", false},
                                   {"", true},
                                   {"{{ n > 5 }}", false},
                                   {"{{ comparison }}", true},
                                   {"{{ n }} == {{ digits_from_host }}", true},
                                   {"2 in {{ l }}", true},
                                   {"'{{ s }}' == 'hello'", true}}) {
    Engine fresh({.loader = loader, .warn = warn});
    warnings.clear();
    EXPECT_EQ(Templar(fresh, variables).holds(Value::trusted(condition)), expected) << condition;
    EXPECT_EQ(warnings.size(), 1) << condition;
  }
}

TEST_F(Templates, OpenVaultsAndKeepThemOutOfErrors) {
  variables.all.set(
      "pin", std::shared_ptr<data::Object>(std::make_shared<data::EncryptedText>(
                 data::Vault::encrypt("s3cret", secret), loader.vault(), data::Origin{}, true)));
  EXPECT_EQ(shown("{{ [pin is string, pin | upper, pin[:2], pin == 's3cret'] }}"),
            "[True, 'S3CRET', 's3', True]");
  EXPECT_TRUE(holds("pin is vault_encrypted and s is not vault_encrypted"));
  const Error error =
      test::error_of([&] { rendered(data::Vault::encrypt("s3cret {{ missing }}", secret)); });
  EXPECT_EQ(error.kind(), ErrorKind::not_found);
  EXPECT_THAT(error.render(), testing::Not(HasSubstr("s3cret")));
}

TEST_F(Templates, RenderFiles) {
  file("part.j2", "<{{ i | default('-') }}>\n");
  file("macros.j2",
       "{% set port = 80 %}{% macro m(a) %}{{ a }}{{ n | default('?') }}{% endmacro %}");
  file("base.j2", "[{% block a %}A{% endblock %}|{% block b %}B{% endblock %}]\n");
  file("middle.j2", "{% extends 'base.j2' %}lost{% block a %}{{ super() }}2{% endblock %}");
  for (const auto& [text, expected] : std::map<std::string, std::string>{
           {"{{ 'a\\tb' }}\n", "a\tb\n"},
           {"{{ n }}\n", "3"},
           {"{% if false %}x{% endif %}\n", ""},
           {"a\r\nb\r\n", "a\r\nb\r\n"},
           {"a\r\n{{ n }}\r\n", "a\n3\n"},
           {"{{ ansible_managed }} {{ template_path | basename }}", "Ansible managed main.j2"},
           {"{{ template_mtime <= template_run_date }}", "True"},
           {"{% for i in [1] %}{% include ['no.j2', 'part.j2'] %}"
            "{% include 'part.j2' without context %}{% include 'no.j2' ignore missing %}{% endfor "
            "%}",
            "<1><->"},
           {"{% import 'macros.j2' as x %}{{ x.m(x.port) }}", "80?"},
           {"{% from 'macros.j2' import m as k, port with context %}{{ k(port) }}", "803"},
           {"{% extends 'middle.j2' %}{% set x = 3 %}{% block a %}{{ super() }}{{ x }}{% endblock "
            "%}\n",
            "[A23|B]\n"}}) {
    EXPECT_EQ(rendered(text), expected) << text;
  }
  EXPECT_EQ(
      rendered("{{ n }}\n<n>\n\n", {.variable_start = "<", .variable_end = ">", .newline = "\r\n"}),
      "{{ n }}\r\n3\r\n\r\n");
  for (const char* endless : {"{% include 'main.j2' %}", "{% extends 'main.j2' %}",
                              "{{ lookup('template', 'main.j2') }}"}) {
    EXPECT_EQ(test::error_of([&] { rendered(endless); }).kind(), ErrorKind::limit) << endless;
  }
}

TEST_F(Templates, GivePlainDataOrAnErrorForAnyExpression) {
  const auto words = split(
      "( ) ( ) [ ] { } , : . | ~ + - * ** / // % == < in not is if else and n s l d part holes "
      "omit "
      "missing 0 1 -1 2.5 '' '%s' '{}' 'é' none first sort join map int round format center batch "
      "split pop items defined range dict = }} {{ {% %} for endfor set",
      ' ');
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 20; ++round) {
      const auto count = *rc::gen::inRange<std::size_t>(1, 8);
      const auto chosen =
          *rc::gen::container<std::vector<std::string>>(count, rc::gen::elementOf(words));
      try {
        const Value result = evaluate("{{ " + join(chosen, " ") + " }}");
        RC_ASSERT(is_omit(result) || !has_templates(result));
      } catch (const Error& error) {
        RC_ASSERT(error.kind() != ErrorKind::internal);
      }
    }
  }));
}

TEST(PythonText, AnyBytesSurviveDecoding) {
  EXPECT_TRUE(rc::check(
      [](const std::string& bytes) { RC_ASSERT(python::encode(python::decode(bytes)) == bytes); }));
}

}  // namespace
}  // namespace drover::jinja::engine
