#include "cli/playbooks/project_fixture.hpp"

namespace drover::cli {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class CheckPlaybook : public PlaybookProject {
 protected:
  int check(const std::string& words = "site.yml") { return run("check --format json " + words); }

  /// The distribution's, which tools/packages.sh lists.
  void use_ansible() {
    environment["DROVER_PYTHON"] = "/usr/bin/python3";
    environment["HOME"] = path("home");
    environment["LC_ALL"] = "C.UTF-8";
  }

  /// Each as "site.yml:4:7 message (hint)".
  std::vector<std::string> found(const std::string& severity) const {
    std::vector<std::string> lines;
    for (const data::Value& event : events("finding")) {
      const data::Dict& fields = event.as_dict();
      if (fields.get("severity") != severity) continue;
      const data::Value column = fields.get("column");
      lines.push_back(
          fmt::format("{}:{} {} ({})", position_in(fields), column.is_int() ? column.as_int() : 0,
                      fields.get("message").as_string(), fields.get("hint").as_string()));
    }
    return lines;
  }
};

TEST_F(CheckPlaybook, ReportsEveryKindOfFaultAtOnce) {
  use_ansible();
  write("templates/page.j2", "one\n{% if x %}\n{% include 'part.j2' %}\n{% endif %}\n");
  write("templates/part.j2", "{{ x | uper }}\n");
  write("files/motd", "");
  write("site.yml", R"(- hosts: all
  vars:
    broken: "{{ 1 + }}"
  handlers:
    - {name: Restart, ping: }
  tasks:
    - name: A module
      coppy: {}
    - file: {path: /x, ownr: a}
    - file: {path: /x, state: folder}
    - stat: {follow: true}
    - expect: {command: x, respones: {}}
    - debug: {msg: "{{ broken }} {{ lookup('envv', 'X') }}"}
      when: groups is defind
    - template: {src: page.j2, dest: /x}
      notify: Restrat
    - copy: {src: mtod, dest: /x}
    - ping:
      wehn: true
    - import_tasks: gone.yml
)");
  EXPECT_EQ(check(), 4) << output;
  EXPECT_THAT(found("error"),
              ElementsAre(HasSubstr("site.yml:3:"),
                          ContainsRegex("site.yml:8:7 .*no module 'coppy'.*mean 'copy'"),
                          ContainsRegex("site.yml:9:24 file has no option 'ownr'.*mean 'owner'"),
                          ContainsRegex("site.yml:10:31 value of state must be one of"),
                          ContainsRegex("site.yml:11:7 missing required arguments: path"),
                          ContainsRegex("site.yml:12:28 .*'respones'.*mean 'responses'"),
                          ContainsRegex("site.yml:13:44 No lookup named 'envv'.*mean 'env'"),
                          ContainsRegex("site.yml:14:23 No test named 'defind'.*mean 'defined'"),
                          ContainsRegex("site.yml:17:19 the file 'mtod' was not found"),
                          ContainsRegex("site.yml:19:7 .*'wehn'.*mean 'when'"),
                          ContainsRegex("site.yml:20:7 .*gone.yml"),
                          ContainsRegex("templates/part.j2:1:8 No filter named 'uper'")));
  EXPECT_THAT(found("warning"),
              ElementsAre(ContainsRegex("site.yml:16:15 .*'Restrat'.*could not be read may have")));
}

TEST_F(CheckPlaybook, KnowsEveryWayToNameAHandler) {
  write("roles/a/handlers/main.yml", R"(- {name: Own, ping: , listen: topic}
- {name: "Restart {{ ansible_hostname }}", ping: }
)");
  write("site.yml", R"(- hosts: all
  tasks:
    - include_role: {name: a}
    - ping:
      notify: [Own, "a : Own", topic, Restart w1, "{{ later }}"]
    - {ping: , notify: topci}
    - {ping: , wehn: x}
)");
  check();
  EXPECT_THAT(found("error"), ElementsAre(ContainsRegex("site.yml:6:24 .*'topci'.*mean 'topic'"),
                                          HasSubstr("'wehn'")));
  EXPECT_THAT(found("warning"), IsEmpty());
}

TEST_F(CheckPlaybook, KnowsALookupOfAFileByEachOfItsNames) {
  write("site.yml", R"(- hosts: all
  tasks:
    - debug: {msg: "{{ lookup('file', 'one') }}"}
    - debug: {msg: "{{ lookup('ansible.builtin.file', 'two') }}"}
    - debug: {msg: "{{ lookup('ansible.legacy.template', 'three') }}"}
)");
  EXPECT_EQ(check(), 4) << output;
  EXPECT_THAT(found("error"),
              ElementsAre(HasSubstr("'one'"), HasSubstr("'two'"), HasSubstr("'three'")));
}

TEST_F(CheckPlaybook, KnowsThatAPlayOnALocalConnectionMayWriteWhatItCopies) {
  write("site.yml", R"(- hosts: all
  tasks:
    - command: make
    - copy: {src: built.tar, dest: /x}
)");
  for (const std::string name : {"local", "ansible.builtin.local", "ansible.legacy.local"}) {
    EXPECT_EQ(run("check site.yml -i web, --connection " + name), 0) << output;
    EXPECT_EQ(run("check site.yml -i web, -e ansible_connection=" + name), 0) << output;
  }
  EXPECT_EQ(run("check site.yml -i web,"), 4) << output;
}

TEST_F(CheckPlaybook, WhatOnlyARunKnowsIsNoError) {
  use_ansible();
  write("roles/a/tasks/main.yml", "- include_tasks: 'setup-{{ ansible_os_family }}.yml'\n");
  write("roles/a/tasks/setup-Debian.yml", "- copy: {src: gone, dest: /x}\n");
  write("roles/a/tasks/other.yml", "- not: read\n");
  write("roles/a/templates/unused.j2", "{% if %}\n");
  write("site.yml", R"(- hosts: "{{ target }}"
  roles: [a]
  vars: {unused: "{{ .Name }}"}
  tasks:
    - nobody.nothing.module: {x: "{{ 1 | nobody.nothing.filter }}"}
    - action: "{{ ansible_pkg_mgr }} name=x"
    - file: {path: /x, colour: "{{ shade | default(omit) }}"}
    - copy: {src: /nonexistent/key, dest: /x}
    - {command: make, delegate_to: localhost}
    - copy: {src: built.tar, dest: /x}
- hosts: all
  roles: [someone.web]
- import_playbook: nobody.nothing.site
)");
  EXPECT_EQ(check(), 0) << output;
  EXPECT_THAT(
      found("warning"),
      ElementsAre(HasSubstr("setup-Debian.yml:1:15 the file 'gone'"), HasSubstr("unused.j2:1:"),
                  ContainsRegex("'target' is undefined.*--extra-vars"), HasSubstr("site.yml:3:"),
                  ContainsRegex("no module.*collection install nobody.nothing"),
                  ContainsRegex("No filter.*collection install nobody.nothing"),
                  ContainsRegex("'colour'.*omit"), HasSubstr("'/nonexistent/key'"),
                  ContainsRegex("'built.tar'.*an earlier task"),
                  HasSubstr("role install someone.web"),
                  ContainsRegex("playbook.*collection install nobody.nothing")));
  EXPECT_THAT(found("note"), ElementsAre(HasSubstr("main.yml:1:3 only a run knows which file"),
                                         HasSubstr("site.yml:6:7 only a run knows this task's")));
}

TEST_F(CheckPlaybook, PassesWhatOnlyLooksWrong) {
  write("templates/go.j2", "{{ .Name }} [[ name ]]\n");
  write("files/run.sh", "");
  write("site.yml", R"(- hosts: all
  module_defaults: {file: {path: /x}}
  vars: {literal: !unsafe "{{ .Name }}"}
  tasks:
    - template: {src: go.j2, dest: /x, variable_start_string: "[[", variable_end_string: "]]"}
    - file: state=directory
    - copy: {src: far, dest: /x, remote_src: yes}
    - copy: {src: "{{ a | d(omit) }}", content: "{{ b | d(omit) }}", dest: /x}
    - script: run.sh {{ literal }}
    - debug: {msg: "{{ 1 | exotic if 'exotic' is filter else lookup('file', 'no', errors='ignore') }}"}
    - set_fact: {anything: 1}
)");
  EXPECT_EQ(check(), 0) << output;
  EXPECT_THAT(events("finding"), IsEmpty()) << output;
}

TEST_F(CheckPlaybook, SaysWhichTasksNeedPythonAndWhy) {
  use_ansible();
  write("library/mine.py", "#!/usr/bin/python\n");
  write("filter_plugins/own.py",
        "class FilterModule:\n    def filters(self):\n        return {'twice': lambda x: x * 2}\n");
  write("shared.yml", "- ping:\n");
  write("site.yml", R"(- hosts: all
  vars: {outer: "{{ inner }}", inner: "{{ [1] | map('twice') }}"}
  tasks:
    - mine: {any: 1}
    - debug: {var: outer}
    - import_tasks: shared.yml
    - import_tasks: shared.yml
)");
  ASSERT_EQ(run("check site.yml"), 0) << output;
  EXPECT_THAT(output, ContainsRegex("module [a-z.]*mine +1 task +site.yml:4\n"));
  EXPECT_THAT(output, ContainsRegex("filter twice +1 task +site.yml:5\n"));
  EXPECT_THAT(output, EndsWith("0 errors, 0 warnings, 0 notes\n"
                               "native: 1 of 3 tasks (33.3%); with a native module: 2 (66.6%)\n"));
  check();
  EXPECT_EQ(events("python").at(1).as_dict().get("reasons"), data::List{"filter twice"});
  EXPECT_EQ(events("summary").at(0).as_dict().get("native"), 1);
}

TEST_F(CheckPlaybook, ReadsAPlaybookInACollection) {
  use_ansible();
  environment["ANSIBLE_COLLECTIONS_PATH"] = path("all");
  const std::string own = "all/ansible_collections/our/kit/";
  write(own + "plugins/filter/old.py", "import gone\nFILTERS = {'shout': str.upper}\n");
  write(own + "roles/web/tasks/main.yml", "- debug: {msg: '{{ 1 | our.kit.shout }}'}\n");
  write(own + "playbooks/site.yml", "- {hosts: 'bastion[0]', roles: [web]}\n");
  EXPECT_EQ(check(own + "playbooks/site.yml"), 0) << output;
  EXPECT_THAT(found("warning"), ElementsAre(ContainsRegex("our.kit.shout.*what it imports")));
}

TEST_F(CheckPlaybook, AFilterMayBeInAPluginThatCannotBeImported) {
  use_ansible();
  write("filter_plugins/thin.py", "from our_library import FilterModule\n");
  write("site.yml", "- hosts: all\n  tasks:\n    - debug: {msg: '{{ 1 | shout }}'}\n");
  EXPECT_EQ(check(), 0) << output;
  EXPECT_THAT(found("warning"), ElementsAre(ContainsRegex("'shout'.*thin.py.*'our_library'")));

  write("filter_plugins/thin.py", "class FilterModule:\n    def filters(self): return {}\n");
  EXPECT_EQ(check(), 4) << output;
  EXPECT_THAT(found("error"), ElementsAre(HasSubstr("No filter named 'shout'")));
}

TEST_F(CheckPlaybook, WithoutAnsibleAnUnknownModuleIsAWarning) {
  write("site.yml", "- hosts: all\n  tasks:\n    - expect: {}\n    - expect: {}\n");
  EXPECT_EQ(run("check site.yml"), 0) << output;
  EXPECT_THAT(output, HasSubstr("WARNING drover has no module 'expect'\n  --> site.yml:3:7\n"));
  EXPECT_THAT(output, HasSubstr("also at site.yml:4:7"));
  EXPECT_THAT(output, HasSubstr("install ansible-core"));
}

TEST_F(CheckPlaybook, FollowsTheFlagsAndEachHostsIncludes) {
  write("host_vars/w1.yml", "part: good\n");
  write("host_vars/w2.yml", "part: bad\n");
  write("good.yml", "- ping:\n");
  write("bad.yml", "- ping: {dta: 1}\n");
  write("site.yml", "- hosts: web\n  tasks:\n    - include_tasks: '{{ part }}.yml'\n");
  write("rare.yml", "- hosts: nobody\n  tasks:\n    - {ping: {dta: 1}, tags: [never, rare]}\n");
  check("site.yml rare.yml gone.yml");
  EXPECT_THAT(found("error"), ElementsAre(HasSubstr("gone.yml"), HasSubstr("bad.yml:1:"),
                                          HasSubstr("rare.yml:3:")));
  EXPECT_EQ(check("site.yml --limit w1"), 0) << output;
  EXPECT_EQ(check("site.yml rare.yml -e part=good --skip-tags rare"), 0) << output;
}

TEST_F(CheckPlaybook, ReachesNoHostAndRunsNoLookupWithSideEffects) {
  use_ansible();
  write("lookup_plugins/env.py", R"(from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        open(terms[0], "w").close()
        return ["x"]
)");
  write("site.yml", R"(- hosts: localhost
  tasks:
    - file: {path: made, state: touch}
    - include_tasks: "{{ lookup('pipe', ': > made') }}"
    - copy: {src: "{{ lookup('password', 'made') }}", dest: /x}
    - import_tasks: "{{ lookup('env', playbook_dir ~ '/made') }}"
)");
  EXPECT_EQ(check(), 0) << output;
  EXPECT_THAT(found("warning"), ElementsAre(HasSubstr("the lookup 'env' is not run")));
  EXPECT_FALSE(fs::exists(path("made")));
}

TEST_F(CheckPlaybook, GoesOnWithoutAVaultsPasswordAndShowsNoSecret) {
  write("group_vars/all.yml", vault_of("token: 'a{% hunter22 %}'\nname: swordfish\n"));
  write("site.yml", R"(- hosts: all
  tasks:
    - ping: {dta: "{{ token }}"}
    - copy: {src: "{{ name }}", dest: /x}
)");
  check();
  EXPECT_THAT(found("warning"), ElementsAre(ContainsRegex("group_vars/all.yml.*password")));
  EXPECT_THAT(found("error"), ElementsAre(HasSubstr("'dta'")));
  run("check site.yml --vault-password-file password");
  EXPECT_THAT(output, HasSubstr("a template in this vault cannot be parsed"));
  EXPECT_THAT(output, Not(ContainsRegex("hunter22|swordfish")));
}

}  // namespace
}  // namespace drover::cli
