#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <thread>

#include "data/formats.hpp"
#include "data/python.hpp"
#include "jinja/functions.hpp"
#include "jinja/restraint.hpp"
#include "support/expect.hpp"

namespace drover::jinja {
namespace {

class Lookups : public ::testing::Test, public Variables {
 protected:
  using Table = std::vector<std::pair<std::string, std::string>>;

  std::optional<Value> find(std::string_view name) const override {
    const Value* found = defined_.find(name);
    return found == nullptr ? std::nullopt : std::optional(*found);
  }

  std::vector<std::string> names() const override { return {"here", "user", "user_home"}; }

  void make(const std::string& name, const std::string& text) const {
    fs::create_directories((root / name).parent_path());
    write_file(root / name, text);
  }

  Value value_of(const std::string& expression) const {
    return templar.evaluate_expression(Value::trusted(expression));
  }

  void expect_results(const Table& table) const {
    for (const auto& [expression, result] : table) {
      EXPECT_EQ(data::to_repr(value_of(expression)), result) << expression;
    }
  }

  void expect_errors(const Table& table) const {
    for (const auto& row : table) {
      EXPECT_THAT(test::error_of([&] { value_of(row.first); }).render(),
                  ::testing::HasSubstr(row.second));
    }
  }

  List loop(const std::string& name, const std::string& terms, std::string_view action = {}) const {
    return templar.query(name, data::read_yaml(terms, {.trusts_strings = true}), action);
  }

  TemporaryFolder folder;
  fs::path root = folder.path();
  std::vector<std::string> warnings;
  data::Loader loader{
      std::make_shared<const data::Vault>(std::vector<data::VaultSecret>{{"default", "pw"}}), {}};
  Engine engine{{.loader = loader,
                 .warn = [this](const std::string& text) { warnings.push_back(text); },
                 .base_folder = root,
                 .hosts_matching = [](const std::string& pattern) { return std::vector{pattern}; },
                 .setting_named =
                     [](const std::string& name) {
                       return name == "DEFAULT_FORKS" ? std::optional<Value>(5) : std::nullopt;
                     }}};
  Templar templar{engine, *this};

 private:
  Dict defined_{{"ansible_search_path", List{(root / "role").string()}},
                {"here", root.string()},
                {"user", "ann"},
                {"user_home", Value::trusted("/home/{{ user }}")}};
};

TEST_F(Lookups, RearrangeTheirTerms) {
  expect_results({
      {"q('list', [1], 2)", "[[1], 2]"},
      {"q('items', [1, [2]], 3)", "[1, [2], 3]"},
      {"q('indexed_items', ['a'], 'b')", "[[0, 'a'], [1, 'b']]"},
      {"q('dict', {'a': 1})", "[{'key': 'a', 'value': 1}]"},
      {"q('nested', [1, 2], [[3, 4], 5])", "[[1, 3, 4], [1, 5], [2, 3, 4], [2, 5]]"},
      {"q('together', [1, 2], [3])", "[[1, 3], [2, None]]"},
      {"lookup('random_choice', 1, 2) in [1, 2]", "True"},
      {"q('subelements', [{'a': {'b': [1]}, 'c': 2}, {}], 'a.b', {'skip_missing': 'yes'})",
       "[[{'a': {}, 'c': 2}, 1]]"},
      {"q('sequence', '2-6/4:h%02d', 'start=2 end=1 stride=-1', 'count=0')",
       "['h02', 'h06', '2', '1']"},
      {"q('sequence', start=9, count=2)", "['9', '10']"},
  });
  expect_errors({
      {"q('dict', [1])", "expects a dict"},
      {"q('subelements', [{'a': 1}], 'a')", "should point to a list"},
      {"q('sequence', 'start=1')", "must specify count or end"},
      {"q('sequence', '5-1')", "make stride negative"},
      {"q('sequence', 'end=x')", "no integer"},
      {"q('sequence', 'end=9223372036854775807')", "4 million"},
      {"q('nested', range(3000) | list, range(3000) | list)", "4 million"},
  });
}

TEST_F(Lookups, TakeALoopsTermsFromOneValueOrAList) {
  EXPECT_EQ(data::to_repr(loop("items", "'{{ user }}'")), "['ann']");
  EXPECT_EQ(data::to_repr(loop("items", "'{{ [1, [2]] }}'")), "[1, 2]");
  EXPECT_EQ(data::to_repr(loop("dict", "{a: '{{ user }}'}")), "[{'key': 'a', 'value': 'ann'}]");
  EXPECT_EQ(test::error_of([&] { loop("items", "['{{ nobody }}']"); }).kind(),
            ErrorKind::not_found);
}

TEST_F(Lookups, FindFilesInTheRoleFirst) {
  make("role/files/a.txt", " role\n");
  make("role/files/.hidden.txt", "");
  make("files/a.txt", "play");
  make("files/b.txt", data::Vault::encrypt("{{ user }}\n", {"default", "pw"}));
  make("templates/a.j2", "{{ user }} [[ n ]]\n");
  expect_results({
      {"q('file', 'a.txt', 'files/b.txt')", "[' role', '{{ user }}']"},
      {"q('file', 'a.txt', lstrip=true, rstrip=false)", R"(['role\n'])"},
      {"q('unvault', 'b.txt')", R"(['{{ user }}\n'])"},
      {"q('fileglob', '*.txt', 'nowhere/*') == [here ~ '/role/files/a.txt']", "True"},
      {"lookup('template', 'a.j2', template_vars={'user': 1})", R"('1 [[ n ]]\n')"},
      {"lookup('template', 'a.j2', template_vars={'n': 1}, variable_start_string='[[', "
       "variable_end_string=']]')",
       R"('{{ user }} 1\n')"},
  });
  expect_errors({{"q('file', 'a.text')", "did you mean 'a.txt'?"},
                 {"q('file', 'c') | default(1)", "role/files/c"}});
  EXPECT_EQ(templar.find_file("templates", "a.j2"), root / "templates/a.j2");
}

TEST_F(Lookups, FindTheFirstFileThatSuitsTheTask) {
  for (const char* name : {"files/ann", "vars/ann", "templates/ann"}) make(name, "");
  const std::string terms = "['{{ nobody }}', missing, '{{ user }}']";
  EXPECT_EQ(loop("first_found", terms, "copy"), List{(root / "files/ann").string()});
  EXPECT_EQ(loop("first_found", terms, "include_vars"), List{(root / "vars/ann").string()});
  EXPECT_EQ(loop("first_found", terms, "template"), List{(root / "templates/ann").string()});
  expect_results({
      {"lookup('first_found', {'files': 'x,ann', 'paths': 'y:vars'}) == here ~ '/vars/ann'",
       "True"},
      {"q('first_found', ['x'], skip=true)", "[]"},
  });
  expect_errors({{"q('first_found', 'x')", "No file was found"}});
}

TEST_F(Lookups, ReadTablesAsPeopleSaveThem) {
  make("t.csv", "\uFEFFa,1,x\r\n\r\n\"b \"\"c\"\"\",\"2,\n3\"\r\n");
  make("t.ini",
       "\uFEFF[DEFAULT]\r\nd=1\r\n[s]\r\n; no\r\nKey: %(d)s%%\r\nlong=a\r\n  b\r\nbad=5%\r\n");
  make("t.properties", "a = \xE9\nalone\n");
  expect_results({
      {R"(q('csvfile', 'a file=t.csv delimiter=,', 'b "c"', 'z'))", R"(['1', '2,\n3'])"},
      {"q('csvfile', 'x', 'z', file='t.csv', delimiter=',', keycol=2, col=0, default=0)",
       "['a', 0]"},
      {"q('ini', 'key file=t.ini section=s', 'long', 'd', 'z default=two words')",
       R"(['1%', 'a\nb', '1', 'two words'])"},
      {"q('ini', '[bd]', file='t.ini', section='s', re=true, interpolation=false)", "['1', '5%']"},
      {"q('ini', 'a', 'alone', file='t.properties', type='properties', encoding='latin-1', "
       "allow_no_value=true)",
       "['é']"},
  });
  expect_errors({
      {"q('csvfile', 'a file=t.csv delimiter=, col=7')", "no column 7"},
      {"q('csvfile', 'a delimter=,')", "did you mean 'delimiter'?"},
      {"q('ini', 'bad file=t.ini section=s')", "interpolation=false"},
      {"q('ini', 'a file=t.ini')", "No section 'global'"},
      {"q('ini', 'a file=t.properties type=properties')", "on line 2"},
  });
}

TEST_F(Lookups, AskTheirSurroundings) {
  expect_results({
      {"lookup('pipe', 'pwd; echo') == here", "True"},
      {R"(q('lines', 'printf "a\r\n\nb "'))", "['a', '', 'b ']"},
      {"lookup('env', 'PATH') == lookup('pipe', 'echo \"$PATH\"')", "True"},
      {"q('env', 'NO_SUCH_NAME') + q('env', 'NO_SUCH_NAME', default=1)", "['', 1]"},
      {"lookup('env', 'NO_SUCH_NAME', default=undef()) | default(2)", "2"},
      {"q('vars', 'user_home', 'nobody', default=1)", "['/home/ann', 1]"},
      {"lookup('vars', 'nobody') | default(2)", "2"},
      {"q('varnames', '^user')", "['user', 'user_home']"},
      {"q('inventory_hostnames', 'a', '!b')", "['a,!b']"},
      {"q('config', 'DEFAULT_FORKS', 'NO', on_missing='skip')", "[5]"},
      {"q('env', 'NO_SUCH_NAME', defualt=1)", "['']"},
  });
  EXPECT_THAT(warnings, ::testing::ElementsAre(::testing::HasSubstr("did you mean 'default'?")));
  expect_errors({{"q('pipe', 'exit 3')", "returned 3"},
                 {"q('vars', 'nobody')", "'nobody'"},
                 {"q('config', 'NO')", "Unable to find setting"},
                 {"q('config', 'port', plugin_name='ssh')", "'plugin_name'"}});
}

TEST_F(Lookups, DrawTheSeededPasswordsThatAnsibleDraws) {
  expect_results({
      {"lookup('password', '/dev/null seed=foo')", "'6JUEsF6-,RiuGZDEWF4r'"},
      {"lookup('password', '/dev/null seed=foo chars=digits,,,abc length=9')", "'6a34a2ac1'"},
      {"lookup('password', '/dev/null', seed='foo', chars='digits,abc', length=9)", "'7b45b3b2c'"},
      {"lookup('password', '/dev/null', seed='foo', chars=['punctuation', 'hexdigits'], length=9)",
       "'~A>^f<e,C'"},
      {"lookup('password', '/dev/null') == lookup('password', '/dev/null')", "False"},
  });
}

TEST_F(Lookups, KeepAPasswordAndItsSalt) {
  const std::string password = value_of("lookup('password', 'new/my file length=8')").as_string();
  EXPECT_EQ(read_file(root / "new/my file"), password + "\n");
  EXPECT_EQ(fs::status(root / "new/my file").permissions(), fs::perms{0600});
  EXPECT_EQ(password.size(), 8);

  const Value hash = value_of("lookup('password', 'new/my file encrypt=md5_crypt')");
  EXPECT_THAT(hash.as_string(), ::testing::StartsWith("$1$"));
  EXPECT_EQ(value_of("lookup('password', 'new/my file', encrypt='md5_crypt')"), hash);
  EXPECT_EQ(value_of("lookup('password', 'new/my file')").as_string(), password);
}

TEST_F(Lookups, GiveYamlsDatesTheirMethods) {
  make("dates.yml", "[2020-01-02, 2020-01-02T03:04:05Z]");
  const std::string dates = "(lookup('file', 'dates.yml') | from_yaml)";
  expect_results({{dates + "[0].year", "2020"},
                  {"'at ' ~ " + dates + "[1]", "'at 2020-01-02 03:04:05+00:00'"},
                  {dates + " | to_yaml", R"("[2020-01-02, ! '2020-01-02 03:04:05+00:00']\n")"}});
}

TEST_F(Lookups, FetchAUrl) {
  const Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  (root / "socket").string().copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(listen(listener.get(), 1), 0);
  const std::jthread echo([&] {
    for (const std::string status : {"200 OK", "404 Not Found"}) {
      const Descriptor client(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (client)
        write_all(client.get(), "HTTP/1.0 " + status + "\r\n\r\n" + read_some(client.get()));
    }
  });

  const std::string request =
      "q('url', 'http://localhost/a[1]', unix_socket=here ~ '/socket', use_proxy=false, ";
  const std::string login =
      R"(username='a', password='b', force_basic_auth=true, headers={'X': 'y"z'}))";
  std::string seen;
  EXPECT_NO_THROW(seen = data::to_repr(value_of(request + login)));
  for (const char* line : {"'GET /a[1] HTTP/1.1'", "'Authorization: Basic YTpi'", "'X: y\"z'"}) {
    EXPECT_THAT(seen, ::testing::HasSubstr(line));
  }
  expect_errors({{request + "headers={'X': 'y\nz'}, use_netrc=false)", "line break"},
                 {request + "use_netrc=false)", "404"}});
  shutdown(listener.get(), SHUT_RDWR);
}

TEST_F(Lookups, NoLoopLooksForAFileInSeclusion) {
  make("there", "");
  const std::string terms = "[" + (root / "there").string() + "]";
  EXPECT_THAT(loop("first_found", terms), ::testing::SizeIs(1));
  const Seclusion seclusion;
  EXPECT_EQ(test::error_of([&] { loop("first_found", terms); }).kind(), ErrorKind::refused);
}

TEST_F(Lookups, ALoopSaysThatItLooksForAFile) {
  make("files/there", "");
  int looks = 0;
  engine.options().before_looking_outside = [&](const fs::path& file) {
    if (file.empty()) ++looks;
  };
  EXPECT_EQ(loop("ansible.legacy.first_found", "[there]"), List{(root / "files/there").string()});
  EXPECT_EQ(looks, 1);
}

TEST_F(Lookups, BytesBeyondUnicodeCountOneByOne) {
  make("beyond", "\xF4\x90\x80\x80");
  EXPECT_EQ(value_of("lookup('pipe', 'cat " + (root / "beyond").string() + "') | length"), 4);
}

}  // namespace
}  // namespace drover::jinja
