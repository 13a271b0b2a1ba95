#include "role/project.hpp"

namespace drover::role::packing {
namespace {

using DeployCheck = Project;

TEST_F(DeployCheck, GivesAllErrorsAtOnceInTheUsersFiles) {
  put("roles/web/meta/main.yml", "dependencies: [someone.missing]\n");
  put("roles/web/tasks/main.yml", R"(- ping:
  delegate_to: db1
- ping:
  delegate_to: "{{ groups.web | first | default('localhost') }}"
- ping:
  connection: ssh
- template: {src: gone.j2, dest: /x}
- copy: {content: x, dset: /x}
)");
  const std::string said = refusal("role: web\nports: ['{{ web_prot }}']");
  for (const char* words :
       {"'someone.missing' was not found", "meta/main.yml:1:", "delegated to 'db1'",
        "tasks/main.yml:2:", "tasks/main.yml:4:", "the connection 'ssh'", "tasks/main.yml:6:",
        "'gone.j2' was not found", "no option 'dset'", "'web_prot' is undefined",
        "bundle.yaml:4:", "did you mean 'web_port'?", "the role 'web' has 7 errors"}) {
    EXPECT_THAT(said, HasSubstr(words));
  }
}

TEST_F(DeployCheck, AllowsDelegationToTheUnitsOwnMachine) {
  put("roles/web/defaults/main.yml", "builder: localhost\n");
  put("roles/web/tasks/main.yml", R"(- {ping: , delegate_to: localhost, connection: local}
- {ping: , delegate_to: 127.0.0.1}
- {ping: , delegate_to: "{{ inventory_hostname }}"}
- {ping: , delegate_to: "{{ builder }}"}
- {ping: , delegate_to: "{{ elsewhere | default(omit) }}"}
- local_action: ping
- {ping: , connection: ansible.legacy.local}
- {ping: , vars: {ansible_connection: ansible.builtin.local}}
)");
  EXPECT_TRUE(pack("role: web").archive.metadata.is_role);
  EXPECT_THAT(refusal("role: web\nvars: {builder: ci}"), HasSubstr("tasks/main.yml:4:"));
}

TEST_F(DeployCheck, NamesOnlyVariablesThatAreCertainlyUndefined) {
  put("roles/web/tasks/main.yml", "- command: id\n  register: identity\n");
  const auto publishing = [](const std::string& text) {
    return fmt::format(
        "role: web\nvars: {{own: 1}}\nprovides: {{x: {{interface: y, data: {{k: \"{}\"}}}}}}",
        text);
  };
  for (const char* fine :
       {"{{ web_port }}{{ own }}{{ identity.stdout }}",
        "{{ relations.x }}{{ drover_unit }}{{ ansible_hostname }}",
        "{{ inventory_hostname }}{{ group_names }}{{ playbook_dir }}{{ omit }}",
        "{{ range(3) }}{{ lookup('env', 'HOME') }}{{ now() }}", "{{ maybe | default(1) }}",
        "{{ maybe.port if maybe is defined else 1 }}",
        "{% for each in [1] %}{{ each }}{{ loop.index }}{% endfor %}",
        "{% set made = 1 %}{{ made }}"}) {
    EXPECT_NO_THROW(pack(publishing(fine))) << fine;
  }
  const std::string wrong = publishing("{{ maybe | default(1) }}:{{ nowhere }}");
  EXPECT_THAT(refusal(wrong),
              AllOf(HasSubstr("'nowhere' is undefined"), HasSubstr("bundle.yaml:5:")));
  has_inventory = true;
  EXPECT_NO_THROW(pack(wrong));
}

TEST_F(DeployCheck, RunsNoLookup) {
  const fs::path trace = folder / "trace";
  put("name", "other");
  put("roles/other/tasks/main.yml", "- ping:\n");
  put("roles/web/tasks/main.yml", R"(- include_tasks: "{{ piped }}"
- include_role: {name: "{{ lookup('file', playbook_dir ~ '/name') }}"}
)");
  const Packed web =
      pack(fmt::format("role: web\nvars: {{piped: \"{{{{ lookup('pipe', 'touch {}') "
                       "}}}}\"}}\nports: ['{{{{ piped }}}}']",
                       trace.string()));
  EXPECT_FALSE(fs::exists(trace));
  EXPECT_THAT(web.files(), Not(Contains("roles/other/tasks/main.yml")));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("main.yml:2: only a run knows which role")));
}

TEST_F(DeployCheck, RefusesAPlaybookThatCannotRunOnUnits) {
  put("site.yml", "- hosts: db\n- hosts: cache\n");
  EXPECT_THAT(refusal("playbook: site.yml"),
              AllOf(HasSubstr("no play of the playbook"), HasSubstr("cache, db")));
  EXPECT_THAT(pack("playbook: site.yml\ngroups: [cache]").manifest().groups, ElementsAre("cache"));

  put("site.yml", "- hosts: all\n  vars_prompt:\n    - {name: a, default: x}\n    - {name: b}\n");
  EXPECT_THAT(refusal("playbook: site.yml"),
              AllOf(HasSubstr("prompt for 'b'"), HasSubstr("site.yml:4:")));
  put("site.yml", "hosts: all\n");
  EXPECT_THAT(refusal("playbook: site.yml"), HasSubstr("must be a list of plays"));
}

}  // namespace
}  // namespace drover::role::packing
