#include "inventory/inventory.hpp"

#include "base/text.hpp"
#include "data/formats.hpp"
#include "support/expect.hpp"
#include "support/seeded_random.hpp"

namespace drover::inventory {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Cases = std::vector<std::pair<std::string, std::string>>;

class Inventories : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text, mode_t mode = 0644) {
    fs::create_directories((folder.path() / name).parent_path());
    write_file(folder.path() / name, text, mode);
  }

  void open(const std::string& source) {
    warnings.clear();
    const bool is_list = source.find(',') != source.npos;
    inventory = std::make_unique<Inventory>(
        std::vector{is_list ? source : (folder.path() / source).string()}, settings, loader,
        [this](const std::string& warning) { warnings.push_back(warning); });
  }

  void read(const std::string& text, const std::string& name = "hosts") {
    write(name, text);
    open(name);
  }

  std::string hosts(const std::string& pattern) {
    return join(inventory->hosts_matching(pattern), " ");
  }

  /// As JSON.
  std::string variable(const std::string& host, const std::string& name) {
    data::Dict all;
    for (const data::Value& layer : inventory->variables_of(host)) all.update(layer.as_dict());
    return data::write_json(all.get(name));
  }

  TemporaryFolder folder;
  settings::Settings settings;
  data::Loader loader{std::make_shared<data::Vault>(), nullptr};
  std::vector<std::string> warnings;
  std::unique_ptr<Inventory> inventory;
};

TEST_F(Inventories, IniValuesAreTypedAsPythonLiterals) {
  // As written, then on a host's line, then under [all:vars].
  const std::vector<std::array<std::string, 3>> cases{{"false", R"("false")", R"("false")"},
                                                      {"False", "false", "false"},
                                                      {"0640", R"("0640")", R"("0640")"},
                                                      {"2.50", "2.5", "2.5"},
                                                      {R"("7")", "7", R"("7")"},
                                                      {"x#y", R"("x")", R"("x#y")"},
                                                      {"None", "null", "null"},
                                                      {"(1,2)", "[1, 2]", "[1, 2]"},
                                                      {"a=b", R"("a=b")", R"("a=b")"},
                                                      {"", R"("")", R"("")"}};
  for (const auto& [written, of_host, of_group] : cases) {
    read(fmt::format("one h={0}\n[all:vars]\ng = {0}\n", written));
    EXPECT_EQ(variable("one", "h"), of_host) << written;
    EXPECT_EQ(variable("one", "g"), of_group) << written;
  }
}

TEST_F(Inventories, TomlKeepsTheOrderOfItsHosts) {
  read(
      "\uFEFF[top]\r\nchildren = ['web']\r\nvars = {day = 2020-01-02, list = [1, 2.5, true]}\r\n"
      "[web.hosts]\r\nz = {name = 'last'}\r\n'a[1:2]' = {}\r\n",
      "hosts.toml");
  EXPECT_EQ(hosts("top"), "z a1 a2");
  EXPECT_EQ(variable("z", "name"), R"("last")");
  EXPECT_EQ(variable("a1", "day") + variable("a1", "list"), R"("2020-01-02"[1, 2.5, true])");

  const std::string dotted = join(std::vector<std::string>(100'000, "a"), ".");
  for (const auto& [text, shown] : Cases{{"[web]\nhosts = nope\n", "hosts.toml:2:"},
                                         {"[" + dotted + "]", "more than 64 parts"},
                                         {"a = " + std::string(100'000, '['), "nested"}}) {
    read(text, "hosts.toml");
    EXPECT_THAT(join(warnings, "\n"), HasSubstr(shown));
  }
}

TEST_F(Inventories, RangesAndPortsAreExpanded) {
  const Cases cases{{"w[08:10]", "w08 w09 w10"},
                    {"w[:4:2]", "w0 w2 w4"},
                    {"[a:b]-[1:2]:22", "a-1 a-2 b-1 b-2"},
                    {"[fd00::1]:22", "fd00::1"},
                    {"fd00::2", "fd00::2"}};
  for (const auto& [written, expected] : cases) {
    read(written);
    EXPECT_EQ(hosts("all"), expected);
  }
  open("a:2200, b,");
  EXPECT_EQ(hosts("ungrouped"), "a b");
  EXPECT_EQ(variable("a", "ansible_port"), "2200");
}

TEST_F(Inventories, EveryFormatGivesTheSameHosts) {
  write("a.ini", "\xef\xbb\xbf[web]\r\nw x=1\r\n[top:children]\r\nweb # why\r\n[top:vars]\r\ny=2");
  write("b.yml", "top:\n  vars: {y: 2}\n  children:\n    web:\n      hosts:\n        w: {x: 1}\n");
  write("c", R"({"top": {"vars": {"y": 2}, "children": {"web": {"hosts": {"w": {"x": 1}}}}}})");
  const std::string groups = R"("web": ["w"], "top": {"children": ["web"], "vars": {"y": 2}})";
  write("d.sh", "#!/bin/sh\necho '{" + groups + R"(, "_meta": {"hostvars": {"w": {"x": 1}}}}')",
        0755);
  write("e.sh", "#!/bin/sh\n[ $1 = --host ] && echo '{\"x\": 1}' || echo '{" + groups + "}'", 0755);
  for (const char* source : {"a.ini", "b.yml", "c", "d.sh", "e.sh", "."}) {
    open(source);
    EXPECT_THAT(warnings, IsEmpty()) << source;
    EXPECT_EQ(variable("w", "x") + variable("w", "y") + variable("w", "group_names"),
              R"(12["top", "web"])")
        << source;
  }
}

TEST_F(Inventories, AFaultySourceAddsNothingAndNamesItsLine) {
  std::string many_variables = "w[1:20000]";
  for (int number = 0; number < 500; ++number) many_variables += fmt::format(" v{}=1", number);
  const Cases cases{{many_variables, "over 10000000 hosts and hosts' variables"},
                    {std::string(300, 'w') + "[1:2]", "at most 300 characters"},
                    {"w x = 1", "key=value"},
                    {"[web:var]", "did you mean 'vars'"},
                    {"[a b]", "section heading"},
                    {"[wbe:vars]", "no [wbe]"},
                    {"w[01:100]", "same length"},
                    {"w[0:999999999]", "over 1000000 hosts"},
                    {"w[1:2:0]", "bad step"},
                    {"w\u00a0x=1", "no-break space"}};
  for (const auto& [line, expected] : cases) {
    read("good\n" + line);
    EXPECT_EQ(hosts("all"), "") << line;
    EXPECT_THAT(warnings.at(0), testing::AllOf(HasSubstr(expected), HasSubstr("hosts:2:1")));
  }
  settings.needs_every_inventory = true;
  EXPECT_THAT(test::error_of([&] { read("[a:children]\nb\n[b:children]\na"); }).message(),
              HasSubstr("cannot be a child"));
}

TEST_F(Inventories, AnotherCollectionsPluginIsNotTakenForAFormatOfTheSameName) {
  settings.inventory_formats = {"ansible.builtin.ini"};
  read("web");
  EXPECT_EQ(hosts("all"), "web");
  settings.inventory_formats = {"someone.other.ini"};
  EXPECT_THAT(test::error_of([&] { read("web"); }).message(), HasSubstr("someone.other.ini"));
}

TEST_F(Inventories, APluginIsRefusedByName) {
  const Error error = test::error_of([&] { read("plugin: some.cloud.hosts", "cloud.yml"); });
  EXPECT_THAT(error.message(), HasSubstr("some.cloud.hosts"));
}

TEST_F(Inventories, PatternsSelectInOrder) {
  read("lone\n[web]\nw[1:3]\n[db]\nd1\nw2\n[prod:children]\ndb\nweb\n");
  const Cases cases{{"all", "lone d1 w2 w1 w3"}, {"web:db", "w1 w2 w3 d1"},
                    {"&db, web", "w2"},          {"!web", "lone d1"},
                    {"w?,!w1", "w2 w3"},         {R"(~[dl]\w+)", "d1 w2 lone"},
                    {"web[-1]:web[0]", "w3 w1"}, {"web[0:1]", "w1 w2"},
                    {"web[1:]", "w2 w3"},        {"web[7:9]", ""},
                    {"localhost", "localhost"},  {"wbe[0]", ""}};
  for (const auto& [pattern, expected] : cases) EXPECT_EQ(hosts(pattern), expected) << pattern;
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("did you mean 'web'")));

  write("retry", "w3\r\nd1\r\n");
  inventory->set_limit("@" + (folder.path() / "retry").string());
  EXPECT_EQ(hosts("prod"), "d1 w3");
  write("retry", "");
  inventory->set_limit("@" + (folder.path() / "retry").string());
  EXPECT_EQ(hosts("prod"), "");
}

TEST_F(Inventories, APatternWithACommaHasNoOtherSeparator) {
  read("a\nb\nc\n");
  EXPECT_EQ(hosts("a:b c"), "a b c");
  EXPECT_EQ(hosts("a, b:c,"), "a");
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("b:c")));
}

TEST_F(Inventories, PatternsAreSetOperations) {
  test::SeededRandom random(1);
  for (int round = 0; round < 20; ++round) {
    const std::string memberships = random.bytes(12);
    std::string text = "[g0]\n[g1]\n[g2]\n";
    std::vector<std::string> expected;
    for (std::size_t host = 0; host < memberships.size(); ++host) {
      for (int group = 0; group < 3; ++group) {
        if ((memberships[host] >> group & 1) != 0) text += fmt::format("[g{}]\nh{}\n", group, host);
      }
      if ((memberships[host] & 7) == 3) expected.push_back(fmt::format("h{}", host));
    }
    read(text);
    EXPECT_EQ(inventory->hosts_matching("!g2:g0:&g1"), expected) << text;
  }
}

TEST_F(Inventories, EachLayerOverridesThoseBelowIt) {
  const Cases files{
      {"inv/group_vars/all.yml", "v: 1"},      {"play/group_vars/all", "v: 2"},
      {"inv/group_vars/web/a/b.yaml", "v: 3"}, {"play/group_vars/web.json", R"({"v": 4})"},
      {"inv/host_vars/w.yml", "v: 5"},         {"play/host_vars/w/x", "v: 6"}};
  read("[web]\nw\n[web:vars]\nv=0", "inv/hosts");
  inventory->set_playbook_folder(folder.path() / "play");
  for (std::size_t level = 0; level < files.size(); ++level) {
    EXPECT_EQ(variable("w", "v"), std::to_string(level));
    write(files[level].first, files[level].second);
    inventory->refresh();
  }
  EXPECT_EQ(variable("w", "v"), "6");
  EXPECT_EQ(variable("localhost", "v") + variable("localhost", "ansible_connection"),
            R"(2"local")");
}

TEST_F(Inventories, GroupsRankByDepthThenPriorityThenName) {
  const std::string text = "[a]\nh\n[b]\nh\n[a:vars]\nv=1\n[b:vars]\nv=2\n";
  const std::string priority = "[a:vars]\nansible_group_priority=5\n";
  for (const auto& [more, expected] :
       Cases{{"", "2"}, {priority, "1"}, {priority + "[z:children]\nb", "2"}}) {
    read(text + more);
    EXPECT_EQ(variable("h", "v"), expected) << more;
  }
}

TEST_F(Inventories, WhatARunAddsOutlivesARefresh) {
  read("old\n");
  EXPECT_EQ(variable("old", "group_names"), R"(["ungrouped"])");
  EXPECT_TRUE(inventory->add_host("new", {"made"}, {{"v", 1}}));
  EXPECT_FALSE(inventory->add_host("new", {"made"}, {{"v", 1}}));
  EXPECT_TRUE(inventory->add_to_group("old", "kind", {"parent"}));
  EXPECT_FALSE(inventory->add_to_group("old", "kind", {"parent"}));
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_EQ(variable("old", "group_names") + variable("new", "v"), R"(["kind", "parent"]1)");
    EXPECT_EQ(hosts("ungrouped,made,parent"), "new old");
    EXPECT_EQ(inventory->groups().as_dict().get("all").as_list().size(), 2);
    inventory->refresh();
  }
}

}  // namespace
}  // namespace drover::inventory
