#include "cli/playbooks/project_fixture.hpp"

namespace drover::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ExplainVariable : public PlaybookProject {
 protected:
  /// The first answer's definitions from the winner down, as "place level".
  std::vector<std::string> chain_of(const std::string& flags) {
    EXPECT_EQ(run("play site.yml --format json " + flags), 0) << output;
    const data::Value answer = events("explain").at(0).find("answers")->as_list().at(0);
    data::List definitions = answer.find("lost")->as_list();
    definitions.insert(definitions.begin(), *answer.find("won"));
    std::vector<std::string> chain;
    for (const data::Value& definition : definitions) {
      chain.push_back(position_in(definition.as_dict()) + " " +
                      definition.find("level")->as_string());
    }
    return chain;
  }
};

TEST_F(ExplainVariable, ListsEveryLevelFromTheWinnerDown) {
  write("hosts", "[web]\nw1 size=3\n[db]\nw1 size=4\n[web:vars]\nsize=1\n");
  write("group_vars/web.yml", "other: 0\nsize: 2\n");
  write("host_vars/w1.yml", "size: 5\n");
  write("roles/a/defaults/main/one.yml", "size: -2\n");
  write("roles/a/defaults/main/two.yml", "\nsize: -1\n");
  write("roles/a/vars/main.yml", "size: 8\n");
  write("roles/a/tasks/main.yml", "- vars: {size: 9}\n  block:\n  - ping:\n    vars: {size: 10}\n");
  write("more.yml", "size: 7\n");
  write("extra.yml", "size: 12\n");
  write("site.yml", R"(- hosts: all
  vars: {size: 6}
  vars_files: [more.yml]
  roles: [{role: a, size: 11}]
)");
  EXPECT_THAT(
      chain_of("--explain size -e @extra.yml -e size=13"),
      ElementsAre("- extra vars", "extra.yml:1 extra vars", "site.yml:4 role parameters",
                  "roles/a/tasks/main.yml:4 task vars", "roles/a/tasks/main.yml:1 block vars",
                  "roles/a/vars/main.yml:1 role vars", "more.yml:1 vars_files",
                  "site.yml:2 play vars", "host_vars/w1.yml:1 host_vars",
                  "hosts:4 inventory host vars", "hosts:2 inventory host vars",
                  "group_vars/web.yml:2 group_vars", "hosts:6 inventory group vars",
                  "roles/a/defaults/main/two.yml:2 role defaults",
                  "roles/a/defaults/main/one.yml:1 role defaults"));
  EXPECT_THAT(output, HasSubstr(R"("value": "13")"));
}

TEST_F(ExplainVariable, GroupsHostsAndShowsBothFormsOfATemplate) {
  write("group_vars/all.yml", "base: 8000\nport: '{{ base + 80 }}'\n");
  write("group_vars/db.yml", "base: 5000\n");
  write("site.yml", "- {name: All, hosts: all}\n");
  ASSERT_EQ(run("play site.yml --explain port"), 0) << output;
  EXPECT_THAT(output, HasSubstr("port on w1, w2\n  in play \"All\"\n    value    8080\n"
                                "    written  \"{{ base + 80 }}\"\n"));
  EXPECT_THAT(output, HasSubstr("port on d1\n  in play \"All\"\n    value    5080\n"));
  EXPECT_THAT(output, testing::ContainsRegex("uses +group_vars/db.yml:1 +group_vars of db"));
  run("play site.yml --explain port --limit d1");
  EXPECT_THAT(output, Not(HasSubstr("w1")));
}

TEST_F(ExplainVariable, TellsRolesAndTasksApart) {
  write("roles/a/defaults/main.yml", "port: 1\n");
  write("roles/a/tasks/main.yml", "- ping:\n");
  write("host_vars/w1.yml", "chosen: a\n");
  write("host_vars/w2.yml", "chosen: b\n");
  write("roles/b/defaults/main.yml", "port: 2\n");
  write("roles/b/tasks/main.yml", "- ping:\n");
  write("site.yml", R"(- name: Web
  hosts: web
  tasks:
    - include_role: {name: "{{ chosen }}"}
    - {name: Own, ping: , vars: {port: 3}}
)");
  run("play site.yml --explain port");
  EXPECT_THAT(output, HasSubstr("in role a of play \"Web\"\n    value    1\n"));
  EXPECT_THAT(output, HasSubstr("in role b of play \"Web\"\n    value    2\n"));
  EXPECT_THAT(output, HasSubstr("in task \"Own\" of play \"Web\"\n    value    3\n"));
}

TEST_F(ExplainVariable, NamesWhatSetsItAtRunTime) {
  write("vars/Debian.yml", "\nport: 2\n");
  write("vars/RedHat.yml", "other: 3\n");
  write("site.yml", R"(- hosts: w1
  vars: {port: "{{ ansible_processor_count }}"}
  tasks:
    - set_fact: {port: 1}
    - {ping: , register: port}
    - include_vars: "{{ ansible_os_family }}.yml"
)");
  run("play site.yml --explain port");
  for (const char* line :
       {"not known: 'ansible_processor_count' is undefined", "wins +site.yml:4 +set_fact",
        "site.yml:5 +register", "site.yml:6 +include_vars may set port from vars/Debian.yml:2",
        "facts may set ansible_processor_count"}) {
    EXPECT_THAT(output, testing::ContainsRegex(line));
  }
  EXPECT_THAT(output, Not(HasSubstr("RedHat")));
  run("play site.yml --explain port -e port=1");
  EXPECT_THAT(output, testing::ContainsRegex("loses +site.yml:4 +set_fact"));
}

TEST_F(ExplainVariable, OffersANearNameAndRefusesAnExpression) {
  write("site.yml", "- {hosts: w1, vars: {database: {port: 5}}}\n");
  run("play site.yml --explain databse");
  EXPECT_THAT(output, HasSubstr("undefined\n  hint: did you mean 'database'?"));
  run("play site.yml --explain database.port");
  EXPECT_THAT(output, HasSubstr("value    5\n"));
  EXPECT_NE(run("play site.yml --explain 1+1"), 0);
}

TEST_F(ExplainVariable, MasksVaultsEvenWhenShortOrChanged) {
  write("group_vars/all/vault.yml", vault_of("pin: 739\ntoken: hunter22\nplain: lower\n"));
  write("site.yml", R"(- hosts: w1
  vars:
    plain: {url: "x://u:{{ token }}@h", coded: "{{ token | b64encode }}", pin: "{{ pin }}", port: 80}
)");
  for (const char* format : {"text", "json"}) {
    run(fmt::format("play site.yml --vault-password-file password --explain plain --format {}",
                    format));
    EXPECT_THAT(output, HasSubstr(R"({"url": "x://u:********@h", "coded": "********", )"
                                  R"("pin": "********", "port": 80})"));
    EXPECT_THAT(output, Not(testing::ContainsRegex("hunter22|lower|[ \"]739")));
  }
}

TEST_F(ExplainVariable, RunsNoLookupWithSideEffects) {
  write("site.yml", R"(- hosts: w1
  vars:
    secret: "{{ lookup('password', 'made', errors='ignore') }}"
    path: "{{ lookup('env', 'PATH') }}"
)");
  run("play site.yml --explain secret");
  EXPECT_THAT(output, HasSubstr("not known: the lookup 'password' is not run"));
  EXPECT_FALSE(fs::exists(path("made")));
  run("play site.yml --explain path");
  EXPECT_THAT(output, HasSubstr("value    \"/nonexistent\""));
}

}  // namespace
}  // namespace drover::cli
