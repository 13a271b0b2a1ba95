#include <gmock/gmock.h>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "jinja/functions.hpp"
#include "support/expect.hpp"

namespace drover::jinja {
namespace {

using ::testing::HasSubstr;

class AnsibleFilters : public ::testing::Test, public Variables {
 protected:
  using Table = std::vector<std::pair<std::string, std::string>>;

  std::optional<Value> find(std::string_view name) const override {
    const Value* found = variables.find(name);
    return found ? std::optional(*found) : std::nullopt;
  }

  std::vector<std::string> names() const override { return {}; }

  std::string json_of(const std::string& expression) {
    try {
      const Value result =
          Templar(engine, *this).evaluate(Value::trusted("{{ " + expression + " }}"));
      return data::write_json(result, {.ascii_only = false});
    } catch (const Error& error) {
      return error.render();
    }
  }

  void expect_values(const Table& table) {
    for (const auto& [expression, json] : table) EXPECT_EQ(json_of(expression), json) << expression;
  }

  void expect_errors(const Table& table) {
    for (const auto& row : table) {
      const Value text = Value::trusted("{{ " + row.first + " }}");
      EXPECT_THAT(test::error_of([&] { Templar(engine, *this).evaluate(text); }).render(),
                  HasSubstr(row.second))
          << row.first;
    }
  }

  const data::VaultSecret secret{"default", "sesame"};
  Dict variables;
  std::vector<std::string> warnings;
  data::Warn warn = [this](const std::string& message) { warnings.push_back(message); };
  data::Loader loader{std::make_shared<data::Vault>(std::vector{secret}), warn};
  Engine engine{{.loader = loader, .warn = warn}};
};

TEST_F(AnsibleFilters, GiveWhatAnsibleGives) {
  const auto lines = split(read_file(DROVER_SOURCE_DIR "/tests/jinja/ansible_filters.txt"), '\n');
  Table table;
  for (std::size_t line = 1; line + 1 < lines.size(); line += 2) {
    table.emplace_back(lines[line], trim(lines[line + 1]));
  }
  ASSERT_GT(table.size(), 90U);
  expect_values(table);
}

TEST_F(AnsibleFilters, NameWhatIsWrong) {
  expect_errors({
      {"port | mandatory | default(1)", "Mandatory variable 'port' not defined."},
      {"{'a': 1}.b | mandatory", "Mandatory variable 'b' not defined."},
      {"port | mandatory('set it')", "set it"},
      {"true | ternary(port, 1)", "'port' is undefined"},
      {"{} | combine({'a': [port]})", "'port' is undefined"},
      {"{} | combine([[1]])", "expected dicts but got a 'list'"},
      {"{} | combine({}, list_merge='apend')", "did you mean 'append'"},
      {"[{'key': 1}] | items2dict", "contain the keys 'key' and 'value'"},
      {"[{'key': [], 'value': 1}] | items2dict", "unhashable type"},
      {"[{'a': 1}, {'a': 1}] | rekey_on_member('a')", "Key 1 is not unique"},
      {"[{'a': 1}] | subelements('a')", "should point to a list"},
      {"[1] | zip([], strict=true)", "lists of 0 and of 1 items"},
      {"[{}] | unique(false)", "cannot fall back"},
      {"'YQ' | b64decode", "Incorrect padding"},
      {"'é' | b64encode('ascii')", "at byte 0"},
      {"'a' | b64encode('klingon')", "unknown encoding: klingon"},
      {"'a' | hash('sha265')", "did you mean 'sha256'"},
      {"'a' | to_uuid('12')", "Invalid value '12'"},
      {"1 | to_yaml(canonical=true)", "does not support canonical=True"},
      {"1 | to_json(indnet=2)", "did you mean 'indent'"},
      {"'a' | regex_replace('a', '', mandatory_count=2)", "should match 2 times, but matches 1"},
      {R"('a' | regex_search('a', '\1'))", "no such group: 1"},
      {"none | basename", "not NoneType"},
      {"['/a', 'a'] | commonpath", "mix absolute and relative"},
      {"0 | log", "has no result"},
      {"'8' | pow(2)", "can only be used on numbers"},
      {"'1 Mb' | human_to_bytes", "like 'MB'"},
      {"'9 EB' | human_to_bytes", "64 bits"},
      {"0 | random", "empty range"},
      {"'h://a:99999' | urlsplit", "from 0 to 65535"},
      {"'1.0a' is version('1.0.1')", "has a word where the other has a number"},
      {"'1' is version('1', 'equals')", "Invalid operator"},
      {"'1.0' is version('1.0', version_type='semver')", "invalid semantic version"},
      {"'done' is changed", "expects a dictionary"},
      {"'2021-02-30' | to_datetime('%Y-%m-%d')", "no such day"},
      {"'2021-02-03' | to_datetime", "does not match format"},
      {"'%Y' | strftime('soon')", "Invalid value for epoch value"},
      {"'%Y' | strftime(1e30)", "out of range"},
      {"'a' | vault('p') | unvault('q')", "Decryption failed"},
      {"'x' | password_hash('sha512', 'a$b')", "invalid characters in salt"},
      {"'x' | password_hash('bcrypt', 'short')", "exactly 22"},
      {"'x' | password_hash('sha512', rounds=1)", "from 1000"},
  });
}

TEST_F(AnsibleFilters, RefuseAnExplosionBeforeMakingIt) {
  for (const char* text :
       {"{{ range(30) | permutations }}", "{{ range(60) | combinations(30) }}",
        "{{ [0, 1] | product(repeat=99) }}", "{{ 'a' | comment(prefix_count=10 ** 12) }}"}) {
    const Error error =
        test::error_of([&] { Templar(engine, *this).evaluate(Value::trusted(text)); });
    EXPECT_EQ(error.kind(), ErrorKind::limit) << text;
  }
}

// The first four are from `openssl passwd`, and the fifth is a test vector of crypt_blowfish.
TEST_F(AnsibleFilters, HashPasswords) {
  expect_values({
      {"'x' | password_hash(salt='salt')",
       R"("$6$rounds=656000$salt$Nhj9miM5LyFMQWOXFOZ.zndy7nY3hKPsoz4EC)"
       R"(uE/rA8wC02XK.NLzW8fho0uZbVx5D.6kJRZJz9FND.5Z.g6u0")"},
      {"'x' | password_hash('sha256', 'salt', rounds=5000)",
       R"("$5$salt$eC8iHMk0B/acxRGi4idWiCK/.xXHLUsxovn4V591t3.")"},
      {"'x' | password_hash('md5_crypt', 'salt')", R"("$1$salt$9GHNWvCB1UrDZjPi7uags0")"},
      {"'x' | password_hash('sha512', 65534, rounds=1000)",
       R"("$6$rounds=1000$65534$9Rpz/KRiDGqlM16WCMsERIHNSh30ggEnjX3XyG)"
       R"(E1832Zn7VaHxo9uYxd6ghwrUsW3i99Yk3Hte4Bd.UZyQuPl/")"},
      {"'U*U' | password_hash('blowfish', 'C' * 21 ~ '.', rounds=5, ident='2a')",
       R"("$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW")"},
      {"['x', 'x'] | map('password_hash', 'bcrypt', rounds=4) | unique | map('length')",
       "[60, 60]"},
  });
}

TEST_F(AnsibleFilters, LookAtFiles) {
  const TemporaryFolder folder;
  const fs::path root = fs::canonical(folder.path());
  fs::create_directories(root / "deep/er");
  write_file(root / "a.txt", "plain");
  write_file(root / "b.txt", data::Vault::encrypt("hidden", secret));
  write_file(root / ".c.txt", "");
  fs::create_symlink("deep/er", root / "jump");
  fs::create_symlink("nowhere", root / "dangling");
  fs::create_symlink("circle", root / "circle");
  variables.set("root", root.string() + "/");
  variables.set("all", List{"a.txt", "deep", "jump", "dangling", "absent"});

  const auto passing = [](const std::string& name) {
    return "all | map('regex_replace', '^', root) | select('" + name +
           "') | map('basename') | join(' ')";
  };
  expect_values({
      {"(root ~ '*') | fileglob | map('basename')", R"(["a.txt", "b.txt"])"},
      {"(root ~ '*') | fileglob | select('vaulted_file') | map('basename')", R"(["b.txt"])"},
      {"(root ~ 'jump/../x') | realpath | relpath(root)", R"("deep/x")"},
      {"(root ~ 'dangling') | realpath | relpath(root)", R"("nowhere")"},
      {"(root ~ 'circle') | realpath | relpath(root)", R"("circle")"},
      {"(root ~ 'jump') is same_file(root ~ 'deep/er')", "true"},
      {passing("file"), R"("a.txt")"},
      {passing("directory"), R"("deep jump")"},
      {passing("link"), R"("jump dangling")"},
      {passing("exists"), R"("a.txt deep jump")"},
      {passing("link_exists"), R"("a.txt deep jump dangling")"},
      {passing("mount"), R"("")"},
  });
}

TEST_F(AnsibleFilters, KnowAVaultedValueAfterItIsOpened) {
  const std::string quoted = data::write_json(data::Vault::encrypt("hidden", secret));
  variables = loader.parse("open: hidden\ntoken: !vault " + quoted, "vars.yml").as_dict();
  variables.set("copy", Templar(engine, *this).evaluate(Value::trusted("{{ token }}")));
  EXPECT_EQ(
      json_of("[token is vault_encrypted, copy is vault_encrypted, open is vault_encrypted, copy]"),
      R"([true, true, false, "hidden"])");
}

TEST_F(AnsibleFilters, EvaluateOnlyWhatTheyNeed) {
  variables = loader.parse("a: {bad: '{{ 1 / 0 }}', good: '{{ 2 }}'}", "vars.yml").as_dict();
  expect_values({
      {"(a | combine({'more': 1})).good", "2"},
      {"a | dict2items | map(attribute='key')", R"(["bad", "good"])"},
      {"['good'] | map('extract', a)", "[2]"},
  });
}

TEST_F(AnsibleFilters, WarnOfDoubtfulUse) {
  EXPECT_EQ(json_of("['1 kB' | human_to_bytes, {} is finished]"), "[1024, true]");
  EXPECT_THAT(warnings, ::testing::ElementsAre(HasSubstr("'kB'"), HasSubstr("async")));
}

}  // namespace
}  // namespace drover::jinja
