#include "data/python.hpp"
#include "play/assignment/results.hpp"
#include "play/assignment/route.hpp"
#include "play/tasks/trial.hpp"

namespace drover::play::tasks {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

TEST(TaskKeywords, ConditionsDecideTheResult) {
  Trial().expect_success(R"yaml(
- {command: "true", when: [true, "1 == 2", undefined_name], register: skipped}
- {shell: "echo a; echo b; exit 3", register: r, failed_when: r.rc != 3, changed_when: false}
- {command: echo kept, failed_when: nowhere, register: broken, ignore_errors: true}
- {debug: {msg: "{{ nowhere }}"}, failed_when: false, register: unevaluated, ignore_errors: true}
- {copy: {src: nowhere, dest: x}, failed_when: false, register: forgiven}
- assert:
    that:
      - skipped is skipped and skipped.false_condition == '1 == 2'
      - r is not failed and r is not changed and r.stdout_lines == ['a', 'b']
      - broken is failed and broken.stdout == 'kept' and 'nowhere' in broken.failed_when_result
      - unevaluated is failed and forgiven is not failed
)yaml");
}

TEST(TaskKeywords, UntilCountsAttemptsAsAnsibleDoes) {
  Trial trial;
  trial.expect_success(R"yaml(
- shell: echo x >> tally{{ item }}; grep -c x tally{{ item }}
  loop: [1, 3, 9]
  register: tries
  until: tries.stdout | int >= item
  retries: 2
  delay: 0
  ignore_errors: true
- {ping: {}, until: false, retries: 0, register: untested}
- {shell: "test -e again || ! touch again", retries: 5, delay: 0, register: bare}
- {ping: {}, until: false, retries: 1, delay: 0, failed_when: false, loop: [1], register: spared}
- assert:
    that:
      - spared is failed
      - tries.results | map(attribute='attempts') | list == [1, 3, 2]
      - tries.results | map(attribute='stdout') | list == ['1', '3', '3']
      - tries.results | map(attribute='failed') | list == [false, false, true]
      - untested is not failed and untested.attempts is undefined
      - bare.attempts == 2
)yaml");
  std::vector<int> left;
  for (const Retrying& retry : trial.retries) left.push_back(retry.retries_left);
  EXPECT_THAT(left, testing::ElementsAre(2, 1, 2, 1, 5, 1));
  EXPECT_THAT(trial.warnings, Contains(HasSubstr("'until' is never tested")));
}

TEST(TaskKeywords, EnvironmentAndDefaultsComeFromTheScopes) {
  Trial().expect_success(R"yaml(
- environment: {A: outer, B: 1}
  module_defaults: {ansible.builtin.ping: {data: preset}, debug: {msg: "{{ nowhere }}"}}
  block:
    - {shell: echo $A $B, environment: "{{ {'A': 'inner'} }}", register: inside}
    - {ping: {}, register: preset}
    - {ping: {data: "{{ omit }}"}, register: omitted}
    - assert: {that: ["omitted.ping == 'pong'", "environment == [{'A': 'outer', 'B': 1}]"]}
    - {ping: {data: own}, register: own}
- {setup: {filter: ansible_env, gather_subset: min}, environment: {KNOWN: 1, PATH: "{{ ansible_env.PATH }}:/x"}}
- assert: {that: "ansible_env.KNOWN == '1' and not ansible_env.PATH.endswith('/x')"}
- {shell: 'echo "[$A]"', register: outside}
- assert:
    that: [inside.stdout == 'inner 1', "outside.stdout == '[]'", preset.ping == 'preset', own.ping == 'own']
)yaml");
}

TEST(TaskKeywords, DelegatedFactsGoWhereTheyAreTold) {
  Trial trial;
  trial.expect_success(R"yaml(
- {set_fact: {mine: "{{ ansible_host }}"}, delegate_to: two}
- {set_fact: {theirs: 2}, delegate_to: two, delegate_facts: true}
- {ping: {}, delegate_to: "{{ nowhere }}", when: false}
- assert:
    that: [mine == 'two', theirs is undefined, hostvars.two.theirs == 2, ansible_host == 'one']
)yaml");
  EXPECT_EQ(trial.endings.front().delegate, "two");
}

TEST(TaskKeywords, ADelegateThatComesOutEmptyFailsTheTask) {
  Trial().expect_success(R"yaml(
- ping:
  delegate_to: "{{ item }}"
  loop: ["", null]
  register: computed
  ignore_errors: true
- {ping: {}, delegate_to: ""}
- {ping: {}, delegate_to: "{{ omit }}"}
- assert: {that: "computed.results | select('failed') | length == 2"}
)yaml");
}

TEST(TaskKeywords, JobsAndTimeoutsEnd) {
  Trial().expect_success(R"yaml(
- {command: echo polled, async: 60, poll: 30, register: polled}
- {command: echo left, async: 60, poll: 0, register: job}
- {async_status: {jid: "{{ job.ansible_job_id }}"}, register: left, until: left is finished, retries: 600, delay: 0.05}
- {command: sleep 60, async: 1, poll: 1, register: slow, ignore_errors: true}
- {command: sleep 60, timeout: 1, failed_when: false, register: module, ignore_errors: true}
- {raw: sleep 60, timeout: 1, register: action, ignore_errors: true}
- assert:
    that:
      - polled.stdout == 'polled' and left.stdout == 'left'
      - slow is failed and 'did not complete' in slow.msg
      - module is failed and module.timedout.period == 1
      - action is failed and action.timedout.period == 1
)yaml");
}

TEST(TaskKeywords, AnUnreachableHostMayBeIgnored) {
  const std::string task = R"yaml(
- ping:
  vars: {ansible_connection: ssh, ansible_ssh_executable: "{{ here }}/ssh"}
  loop: [1, 2]
  register: lost
  ignore_errors: true
)yaml";
  for (const bool ignores : {false, true}) {
    Trial trial;
    trial.write("ssh", "#!/bin/sh\necho no route >&2\nexit 255\n");
    fs::permissions(trial.folder() / "ssh", fs::perms::owner_all);
    EXPECT_EQ(trial.run(task + (ignores ? "  ignore_unreachable: true\n" : "")), ignores ? 0 : 4);
    EXPECT_EQ(trial.endings.back().ending, Ending::unreachable);
  }
}

TEST(TaskKeywords, NoLogHidesEveryPath) {
  Trial trial;
  trial.settings.diff = true;
  trial.expect_success(R"yaml(
- no_log: true
  ignore_errors: true
  vars: {word: "{{ 'hunter' ~ 2 }}"}
  block:
    - {command: "echo {{ word }}", register: kept}
    - {debug: {msg: "{{ item }}"}, loop: ["{{ word }}"], loop_control: {label: "{{ word }}"}}
    - {command: "echo {{ item }}", loop: ["{{ word }}"], when: false}
    - {command: "echo {{ word }}", until: false, retries: 1, delay: 0}
    - {copy: {content: "{{ word }}", dest: secret}}
    - {debug: {msg: "{{ {}[word] }}"}}
    - {debug: {}, loop: "{{ {}[word] }}"}
    - {debug: {}, when: "{}[word]"}
    - {debug: {msg: "{{ word }}"}, no_log: "{{ nowhere }}"}
    - {debug: {msg: "{{ lookup('file', word, errors='warn') }}"}}
    - {debug: {}, loop: "{{ query('file', word, errors='warn') }}"}
    - {block: [{include_tasks: "{{ word }}.yml"}], rescue: [{ping: {}}]}
- assert: {that: kept.stdout | length == 7}
)yaml");
  EXPECT_EQ(trial.read("secret"), "hunter2");
  EXPECT_THAT(trial.everything_shown(), Not(HasSubstr("hunter2")));
}

TEST(TaskKeywords, AFaultNamesItsPlaceAndTheNearestName) {
  for (const auto& [task, expected] : std::vector<std::pair<std::string, std::string>>{
           {"- tempalte: {src: a}", "'template'"},
           {"- debug: {mgs: a}", "'msg'"},
           {"- {ping: {}, diff: maybe}", "is not a valid boolean"},
           {"- {ping: {}, loop: text}", "needs a list"},
           {"- {debug: {}, async: 5}", "cannot run with 'async'"},
           {"- set_fact: {not-a-name: 1}", "is not valid"}}) {
    Trial trial;
    EXPECT_EQ(trial.run(task), 2) << task;
    EXPECT_THAT(trial.everything_shown(),
                testing::AllOf(HasSubstr(expected), HasSubstr("play.yml:4")));
  }
}

TEST(TaskKeywords, ReservedAndMalformedNamesAreRefusedAtOnce) {
  for (const char* task : {"- {ping: {}, register: 200}", "- {ping: {}, register: '{{ a }}'}",
                           "- set_fact: {_ansible_no_log: false}"})
    EXPECT_THROW(Trial().run(task), Error) << task;
}

TEST(TaskResults, AHostCannotSteerItsConnection) {
  data::Dict facts;
  for (const char* name :
       {"ansible_connection", "ansible_host", "ansible_ssh_common_args", "ansible_become_exe",
        "ansible_python_interpreter", "ansible_ssh_host_key_checking", "hostvars", "ansible_user",
        "ansible_user_id", "ansible_hostname", "ansible_local", "ansible_ssh_host_key_rsa_public"})
    facts.set(name, 1);
  data::Dict result{{"ansible_facts", facts}};
  int warnings = 0;
  drop_reserved_facts(result, [&](const std::string&) { ++warnings; });
  EXPECT_EQ(data::to_repr(result.get("ansible_facts")),
            "{'ansible_user_id': 1, 'ansible_hostname': 1, 'ansible_local': 1, "
            "'ansible_ssh_host_key_rsa_public': 1}");
  EXPECT_EQ(warnings, 8);
}

class GivenVariables final : public jinja::Variables {
 public:
  explicit GivenVariables(data::Dict given) : given_(std::move(given)) {}
  std::optional<data::Value> find(std::string_view name) const override {
    return given_.contains(name) ? std::optional(given_.get(name)) : std::nullopt;
  }
  std::vector<std::string> names() const override { return {}; }

 private:
  data::Dict given_;
};

Destination destination_with(data::Dict keywords, data::Dict variables) {
  const settings::Settings settings{.remote_user = "setting", .remote_port = 1};
  data::Loader loader(nullptr, nullptr);
  jinja::Engine engine({.loader = loader});
  const playbook::TaskSpec task{
      .scope = std::make_shared<playbook::Scope>(playbook::Scope{.keywords = std::move(keywords)})};
  const GivenVariables given(std::move(variables));
  const jinja::Templar templar(engine, given);
  return find_destination("web", templar, Keywords(task, templar), settings);
}

TEST(TaskRoute, VariablesWinOverKeywordsAndKeywordsOverSettings) {
  const Destination plain = destination_with({}, {});
  EXPECT_EQ(std::tie(plain.route.address, plain.route.user, plain.route.port),
            std::tuple("web", std::string("setting"), 1));
  EXPECT_FALSE(plain.become);

  const data::Dict keywords{
      {"remote_user", "keyword"}, {"port", "2"}, {"become", "yes"}, {"become_user", "app"}};
  const Destination keyed = destination_with(keywords, {});
  EXPECT_EQ(keyed.route.user, "keyword");
  EXPECT_EQ(keyed.route.port, 2);
  EXPECT_EQ(keyed.become, Become{.user = "app"});

  const Destination varied =
      destination_with(keywords, {{"ansible_user", data::Value::trusted("{{ 'var' ~ 'iable' }}")},
                                  {"ansible_port", 3},
                                  {"ansible_ssh_port", 4},
                                  {"ansible_ssh_common_args", "-o 'A=b c'"},
                                  {"ansible_become_method", "ansible.builtin.su"},
                                  {"ansible_su_pass", 1234}});
  EXPECT_EQ(varied.route.user, "variable");
  EXPECT_EQ(varied.route.port, 4);
  EXPECT_THAT(varied.route.ssh_arguments, testing::ElementsAre("-o", "A=b c"));
  EXPECT_EQ(varied.become, (Become{.method = "su", .user = "app", .password = "1234"}));

  EXPECT_FALSE(destination_with(keywords, {{"ansible_become", false}}).become);
  EXPECT_FALSE(destination_with(keywords, {{"ansible_user", "app"}}).become);
}

TEST(TaskKeywords, TextThatOlderAnsibleMadeFalseStillSkipsATask) {
  Trial trial;
  trial.expect_success(R"yaml(
- set_fact: lower=false worded=No
- {fail: {}, when: lower}
- {fail: {}, when: worded or lower}
- {fail: {}, when: rendered, vars: {rendered: "{% if 0 %}True{% else %}False{% endif %}"}}
- {debug: {}, when: not lower, register: negated}
- {debug: {}, when: written, vars: {written: "false"}, register: plain_text}
- {debug: {msg: "{{ 'text' if lower else 'flag' }}"}, register: outside}
- assert:
    that:
      - negated is not skipped and plain_text is not skipped
      - lower == 'false' and outside.msg == 'text'
)yaml");
  EXPECT_THAT(trial.warnings, testing::Contains(testing::HasSubstr("'No' counts as false")));
}

TEST(TaskKeywords, OnlyAHostsOwnHostvarsSeeTheTasksVariables) {
  Trial trial;
  trial.write("more.yml", "names: ['a{{ of_task }}']");
  trial.expect_success(R"yaml(
- include_vars: "{{ here }}/more.yml"
- {include_vars: "{{ here }}/more.yml", delegate_to: two, delegate_facts: true}
- assert:
    that:
      - hostvars.one.names == ['a1']
      - hostvars.two.names | length == 1 and hostvars.two.names[0] is undefined
  vars: {of_task: 1}
)yaml");
  EXPECT_THAT(trial.warnings, testing::Contains(testing::HasSubstr("read through hostvars")));
}

}  // namespace
}  // namespace drover::play::tasks
