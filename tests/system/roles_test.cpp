// Roles as live applications: relations, handlers, status and drift.

#include "system/support/roles.hpp"

namespace drover::system {
namespace {

constexpr const char* two_roles = R"(applications:
  web:
    role: ./roles/web
    num_units: 3
    provides:
      site: {interface: http, data: {port: "{{ web_port }}", motto: "{{ motto }}"}}
  balancer:
    role: ./roles/balancer
    num_units: 1
    ports: [80, "{{ 8000 + relations.backends | length }}"]
    requires:
      backends: {interface: http}
)";

constexpr const char* their_relation = "relations: [[balancer:backends, web:site]]";

class Roles : public WithRoles {
 protected:
  void write_web_and_balancer() const {
    write("web/defaults/main.yml", "web_port: 8080\nmotto: hello");
    write("web/tasks/main.yml", "- debug: {msg: '{{ drover_unit }} says {{ motto }}'}");
    write("balancer/tasks/main.yml", R"(
- {shell: 'echo run >>@OUT/runs', changed_when: false}
- {template: {src: upstreams.j2, dest: '@OUT/upstreams'}, notify: reload}
- {template: {src: group.j2, dest: '@OUT/group'}}
)");
    write("balancer/handlers/main.yml", "- {name: reload, shell: 'echo reload >>@OUT/reloads'}");
    write("balancer/templates/upstreams.j2",
          "{% for b in relations.backends %}{{ b.name }}:{{ b.data.port }}:{{ b.data.motto }} {% "
          "endfor %}");
    write(
        "balancer/templates/group.j2",
        "{% for h in groups['web'] %}{{ hostvars[h].drover_unit }}="
        "{{ hostvars[h].ansible_facts.default_ipv4.address }}:{{ hostvars[h].port }} {% endfor %}");
  }
};

TEST_F(Roles, FollowTheirRelationsAndTakeDataAsText) {
  write_web_and_balancer();
  drover(up(two_roles));
  EXPECT_THAT(status().workload("balancer/0"), HasSubstr("blocked: needs a relation on backends"));
  EXPECT_EQ(out("runs"), "");

  drover(up(std::string(two_roles) + their_relation));
  EXPECT_EQ(status().workload("balancer/0"), "active: ready");
  EXPECT_EQ(out("upstreams"), "web/0:8080:hello web/1:8080:hello web/2:8080:hello");
  const std::string address = status().of_unit("web/1", "public-address");
  EXPECT_THAT(out("group"), HasSubstr("web/1=" + address + ":8080 web/2="));
  EXPECT_EQ(exec("balancer/0", "opened-ports"), "80/tcp\n8003/tcp");

  // A pause lets all of a burst arrive before its first hook.
  drover("pause balancer");
  const std::size_t runs = lines_in("runs");
  const std::size_t reloads = lines_in("reloads");
  drover("config web 'motto={{ 6 * 7 }}' web_port=81");
  drover("remove-unit web/1 --no-prompt");
  await_event(R"("name":"web/1","data":null)");
  for (const std::string unit : {"web/0", "web/2"}) {
    await_event(unit + " says {{ 6");
    exec(unit, "true");  // It runs once the hook's writes are in.
  }
  change("resume balancer");
  EXPECT_EQ(out("upstreams"), "web/0:81:{{ 6 * 7 }} web/2:81:{{ 6 * 7 }}");
  EXPECT_EQ(lines_in("runs"), runs + 1);
  EXPECT_EQ(lines_in("reloads"), reloads + 1);
  EXPECT_EQ(exec("balancer/0", "opened-ports"), "80/tcp\n8002/tcp");

  change("remove-relation balancer web");
  EXPECT_THAT(status().workload("balancer/0"), HasSubstr("blocked: needs a relation"));
  EXPECT_EQ(lines_in("reloads"), reloads + 1);
}

TEST_F(Roles, RelateToOrdinaryCharmsBothWays) {
  write("client/tasks/main.yml",
        "- copy: {content: '{{ relations.db[0].data.greeting }}', dest: '@OUT/heard'}");
  write("server/tasks/main.yml", "- set_fact: {word: from a role}");
  // This charm answers only a client that has asked.
  cue("db", "db-relation-changed",
      R"sh(name=$(relation-get name); [ -z "$name" ] || relation-set greeting="for $name")sh");
  drover(up(R"(applications:
  db: {charm: ./db, num_units: 1}
  client: {role: ./roles/client, num_units: 1, requires: {db: {interface: sql, data: {name: shop}}}}
  server: {role: ./roles/server, num_units: 1, provides: {db: {interface: sql, data: {greeting: "{{ word }}"}}}}
  web: {charm: ./web, num_units: 1}
relations: [[client, db], [web, server]]
)"));
  EXPECT_EQ(out("heard"), "for shop");
  EXPECT_THAT(heard("web/0"), Contains(HasSubstr("from a role")));
}

TEST_F(Roles, RunHandlersOnAQuarterOfTheUnitsAtOnce) {
  write("tier/defaults/main.yml", "database: a");
  write("tier/tasks/main.yml", R"(
- {copy: {content: '{{ database }}', dest: '{{ drover_folder }}/conf'}, notify: restart}
- {shell: 'echo {{ drover_unit }} >>@OUT/once', run_once: true, register: once}
- assert: {that: "(once is skipped) != drover_is_leader and groups.tier | length == drover_peers | length + 1"}
)");
  write("tier/handlers/main.yml",
        "- {name: restart, shell: 'echo in >>@OUT/turns; sleep 0.2; echo out >>@OUT/turns'}");
  const auto most_at_once = [&] {
    int inside = 0;
    int most = 0;
    for (const std::string& line : split(out("turns"), '\n'))
      most = std::max(most, inside += line == "in" ? 1 : -1);
    return most;
  };
  drover(up("applications: {tier: {role: ./roles/tier, num_units: 4}}"));
  change("config tier database=b");
  EXPECT_EQ(lines_in("turns"), 2 * 2 * 4);
  EXPECT_EQ(most_at_once(), 1);
  EXPECT_THAT(split(out("once"), '\n'), testing::Each("tier/0"));
}

TEST_F(Roles, ShowTheirTaskAndKeepAHandlerThatAFailureCutOff) {
  const Gate gate(folder / "gate");
  write("app/defaults/main.yml", "{text: a, holds: false}");
  write(
      "app/tasks/main.yml", R"(- {copy: {content: '{{ text }}', dest: '@OUT/conf'}, notify: restart}
- name: Take long
  shell: ")" + gate.script() + R"("
  when: holds
- name: Prove it
  shell: test ! -e @OUT/broken || { echo it is broken >&2; exit 3; }
)");
  write("app/handlers/main.yml", "- {name: restart, shell: 'cat @OUT/conf >>@OUT/served'}");
  drover(up("applications: {app: {role: ./roles/app, num_units: 1}}"));
  drover("model-config automatically-retry-hooks=false");

  write_file(folder / "out/broken", "");
  drover("config app text=b holds=true");
  gate.await_arrival();
  await_event(R"("current":"maintenance","message":"app : Take long")");
  gate.open();
  refusal("wait");
  EXPECT_THAT(
      status().workload("app/0"),
      AllOf(HasSubstr("error: hook failed: \"config-changed\" at roles/app/tasks/main.yml:5"),
            HasSubstr("Prove it"), HasSubstr("it is broken")));
  EXPECT_EQ(out("served"), "a");

  fs::remove(folder / "out/broken");
  drover("config app holds=false");
  change("resolved app/0");
  EXPECT_EQ(out("served"), "ab");
  EXPECT_THAT(drover("history app --format json"), HasSubstr("roles/app/handlers/main.yml:1"));
}

TEST_F(Roles, ReportDriftWithoutChangingAnythingAndRepairItIfAsked) {
  write("app/tasks/main.yml", R"(
- {shell: 'echo run >>@OUT/runs', check_mode: false, register: ran}
- debug: {msg: "{{ ran.stdout }}{{ ran.stdout_lines[0] | default('') }}"}
- debug: {msg: "{{ lookup('pipe', 'echo run >>@OUT/runs') }}"}
- {file: {path: '@OUT/always', state: touch}}
- {copy: {content: right, dest: '@OUT/conf'}, check_mode: false, notify: restart}
)");
  write("app/handlers/main.yml",
        "- {name: restart, shell: 'echo x >>@OUT/restarts', check_mode: false}");
  drover(up("applications: {app: {role: ./roles/app, num_units: 1}}"));
  const std::size_t runs = lines_in("runs");
  write_file(folder / "out/conf", "wrong");
  drover("model-config update-status-hook-interval=1s");
  await_event("drifted: ");
  EXPECT_EQ(status().workload("app/0"), "active: drifted: " + (folder / "out/conf").string());
  EXPECT_EQ(out("conf"), "wrong");
  EXPECT_EQ(lines_in("runs"), runs);
  EXPECT_EQ(lines_in("restarts"), 1);

  drover(up("applications: {app: {role: ./roles/app, num_units: 1, drift: repair}}"));
  write_file(folder / "out/conf", "wrong again");
  await_event("repaired at ");
  EXPECT_EQ(out("conf"), "right");
  EXPECT_EQ(lines_in("restarts"), 3);
}

TEST_F(Roles, RunTaskFilesAsActionsAndAsTheTeardown) {
  write("app/defaults/main.yml", "greeting: hello");
  write("app/tasks/main.yml", "- shell: echo run >>@OUT/runs");
  write("app/tasks/greet.yml", R"(- set_stats: {data: {full_text: '{{ greeting }} {{ whom }}'}}
- {fail: {msg: not that one}, when: whom == 'nobody'}
)");
  write("app/tasks/down.yml", "- copy: {content: '{{ greeting }}', dest: '@OUT/farewell'}");
  drover(up(R"(applications:
  app:
    role: ./roles/app
    num_units: 1
    vars: {greeting: "hi from {{ drover_unit }},"}
    actions: {greet: {tasks: greet.yml, params: {whom: {type: string}}}}
    teardown: down.yml
)"));
  EXPECT_THAT(drover("run app/0 greet 'whom=a {{ 1 + 1 }}'"),
              HasSubstr("hi from app/0, a {{ 1 + 1 }}"));
  EXPECT_THAT(refusal("run app/0 greet whom=nobody"),
              AllOf(HasSubstr("roles/app/tasks/greet.yml:2"), HasSubstr("not that one")));
  change("remove-application app --no-prompt");
  EXPECT_EQ(out("farewell"), "hi from app/0,");
  EXPECT_EQ(lines_in("runs"), 1);
}

TEST_F(Roles, BringTheirOwnPython) {
  write("app/filter_plugins/shout.py",
        "class FilterModule:\n  def filters(self): return {'shout': str.upper}\n");
  write("app/library/answer.py",
        "#!/usr/bin/python3\nfrom ansible.module_utils.basic import AnsibleModule\n"
        "AnsibleModule({}).exit_json(word='native')\n");
  write("app/tasks/main.yml", R"(
- {answer: {}, register: given}
- copy: {content: '{{ given.word | shout }}', dest: '@OUT/word'}
)");
  drover(up("applications: {app: {role: ./roles/app, num_units: 1}}"));
  EXPECT_EQ(out("word"), "NATIVE");
}

TEST_F(Roles, NameWhatIsUndefinedInWhatTheyPublish) {
  write("app/tasks/main.yml", "- {set_fact: {port: 1}, when: false}");
  refusal(up(R"(applications:
  app: {role: ./roles/app, num_units: 1, provides: {db: {interface: sql, data: {at: "{{ port }}"}}}}
  web: {charm: ./web, num_units: 1}
relations: [[app, web]]
)"));
  EXPECT_THAT(status().workload("app/0"),
              AllOf(HasSubstr("db.data.at"), HasSubstr("'port' is undefined")));
}

TEST_F(Roles, ThatKeepChangingEachOthersDataAreStoppedAndNamed) {
  write("count/defaults/main.yml", "step: 1");
  write("count/tasks/main.yml", "[]");
  const std::string endpoint =
      R"({link: {interface: n, data: {n: "{{ relations.link[0].data.n | default(0) | int * step + step }}"}}})";
  drover(up(fmt::format(R"(applications:
  ping: {{role: ./roles/count, num_units: 1, provides: {0}}}
  pong: {{role: ./roles/count, num_units: 1, requires: {0}}}
relations: [[ping, pong]]
)",
                        endpoint)));
  EXPECT_THAT(drover("status"),
              HasSubstr("ping and pong keep changing each other's data, so link.n"));

  drover("config ping step=0");
  change("config pong step=0");
  EXPECT_EQ(status().workload("ping/0"), "active: ready");
  EXPECT_EQ(status().workload("pong/0"), "active: ready");
}

}  // namespace
}  // namespace drover::system
