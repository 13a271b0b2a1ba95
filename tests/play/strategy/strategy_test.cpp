#include <gmock/gmock.h>

#include "async/loop.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "play/bridge/bridge.hpp"
#include "play/run.hpp"
#include "support/expect.hpp"

namespace drover::play {
namespace {

/// Runs whole playbooks on hosts a, b and c, with tasks that need no connection.
class Strategies : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) {
    fs::create_directories((folder.path() / name).parent_path());
    write_file(folder.path() / name, text);
  }

  /// Gives what was said, in order: "a:one b:one". A failure says "!".
  std::string run(const std::string& playbook) {
    write("site.yml", playbook);
    settings.gathering = "explicit";
    async::Loop loop;
    async::SystemClock clock;
    const data::Warn warn = [](const std::string&) {};
    data::Loader loader(std::make_shared<data::Vault>(), warn);
    bridge::Bridge bridge(settings, loader, warn);
    inventory::Inventory inventory({"a,b,c"}, settings, loader, warn);
    Events events(100'000, async::WhenFull::wait);
    auto reader = events.join();
    const auto ask = [this](Question) -> Task<std::optional<std::string>> {
      co_return answers.at(answered++);
    };
    status = loop.run(run_playbooks({.settings = settings,
                                     .loader = loader,
                                     .inventory = inventory,
                                     .bridge = bridge,
                                     .clock = clock,
                                     .events = events,
                                     .warn = warn,
                                     .ask_user = ask,
                                     .step = steps,
                                     .start_at_task = start_at},
                                    {folder.path() / "site.yml"}));

    std::vector<std::string> said;
    while (const auto event = reader.try_next()) {
      if (const auto* last = std::get_if<Recap>(event->get())) recap = *last;
      const auto* ended = std::get_if<TaskEnded>(event->get());
      if (ended == nullptr || ended->ending == Ending::skipped) continue;
      if (ended->ending == Ending::failed) {
        said.push_back(ended->host + ":!");
      } else if (const data::Value* message = ended->result.find("msg")) {
        said.push_back(ended->host + ":" + data::to_str(*message));
      }
    }
    return join(said, " ");
  }

  TemporaryFolder folder;
  settings::Settings settings;
  bool steps = false;
  std::optional<std::string> start_at;
  std::vector<std::string> answers;
  std::size_t answered = 0;
  int status = -1;
  Recap recap;
};

TEST_F(Strategies, LinearKeepsHostsInStepThroughIncludesAndRescues) {
  write("more.yml", "- debug: msg={{ item }}");
  EXPECT_EQ(run(R"(
- hosts: a,b
  tasks:
    - include_tasks: more.yml
      loop: "{{ ['x', 'y'] if inventory_hostname == 'a' else ['y'] }}"
    - block:
        - {fail: , when: inventory_hostname == 'a'}
        - debug: msg=on
      rescue: [debug: "msg={{ ansible_failed_task.action }}"]
      always: [debug: msg=end]
)"),
            "a:x a:y b:y a:! b:on a:fail a:end b:end");
  EXPECT_EQ(status, 0);
  EXPECT_EQ(recap.hosts["a"].rescued, 1);
  EXPECT_EQ(recap.hosts["a"].ok, 6);
}

TEST_F(Strategies, HandlersRunOnceAFlushInTheirOwnOrder) {
  EXPECT_EQ(run(R"(
- hosts: a
  pre_tasks: [{debug: msg=pre, changed_when: true, notify: [topic, first, first]}]
  tasks: [{debug: msg=unchanged, notify: first}]
  handlers:
    - {name: first, debug: msg=first, changed_when: true, notify: last}
    - {debug: msg=listener, listen: topic}
    - {name: last, debug: msg=last}
)"),
            "a:pre a:first a:listener a:last a:unchanged");
}

TEST_F(Strategies, AFlushConcernsOnlyTheHostThatReachesIt) {
  for (const char* strategy : {"linear", "free", "host_pinned"}) {
    settings.strategy = strategy;
    const std::string said = run(R"(
- hosts: a,b
  tasks:
    - {set_fact: {x: 1}, changed_when: true, notify: handler}
    - {meta: flush_handlers, when: inventory_hostname == 'a'}
    - debug: msg=after
  handlers: [{name: handler, debug: msg=handled}]
)");
    EXPECT_THAT(said, testing::MatchesRegex(".*a:handled.*a:after.*")) << strategy;
    EXPECT_THAT(said, testing::MatchesRegex(".*b:after.*b:handled.*")) << strategy;
    EXPECT_EQ(split(said, ' ').size(), 4U) << strategy;
  }
}

TEST_F(Strategies, APinnedHostKeepsItsFork) {
  settings.forks = 1;
  EXPECT_EQ(run("- {hosts: 'a,b', strategy: host_pinned, tasks: [debug: msg=1, debug: msg=2]}"),
            "a:1 a:2 b:1 b:2");
}

TEST_F(Strategies, OnlyForcedHandlersRunOnAFailedHost) {
  const std::string playbook = R"(
- hosts: a
  tasks: [{debug: msg=edit, changed_when: true, notify: handler}, fail: ]
  handlers: [{name: handler, debug: msg=handled}]
)";
  EXPECT_EQ(run(playbook), "a:edit a:!");
  settings.force_handlers = true;
  EXPECT_EQ(run(playbook), "a:edit a:! a:handled");
  EXPECT_EQ(status, 2);
}

TEST_F(Strategies, PlayKeywordsDecideHowFarAFailureReaches) {
  const auto with = [&](const std::string& keywords) {
    return run("- {hosts: all, " + keywords +
               ", tasks: [{fail: , when: inventory_hostname == 'a'}, debug: msg=on]}\n"
               "- {hosts: c, tasks: [debug: msg=next]}");
  };
  EXPECT_EQ(with("order: reverse_sorted"), "a:! c:on b:on c:next");
  EXPECT_EQ(with("any_errors_fatal: true"), "a:!");
  EXPECT_EQ(with("max_fail_percentage: 34"), "a:! b:on c:on c:next");
  EXPECT_EQ(with("max_fail_percentage: 33"), "a:!");
  EXPECT_EQ(with("serial: 1"), "a:!");
  EXPECT_EQ(with("serial: 2"), "a:! b:on c:on c:next");
  EXPECT_EQ(with("run_once: true"), "a:!");
}

TEST_F(Strategies, AFailureInABlockCountsTowardsTheLimitAfterItsCleanup) {
  EXPECT_EQ(run(R"(
- hosts: a,b
  max_fail_percentage: 10
  tasks:
    - block: [{fail: , when: inventory_hostname == 'a'}]
      always: [debug: msg=cleanup]
    - debug: msg=on
)"),
            "a:! a:cleanup b:cleanup");
}

TEST_F(Strategies, TheTaskToStartAtMayBeTheLastOfItsBlock) {
  start_at = "two";
  EXPECT_EQ(run("- {hosts: a, tasks: [block: [debug: msg=1, {name: two, debug: msg=2}]]}"), "a:2");
}

TEST_F(Strategies, MetaEndsAHostABatchOrAPlay) {
  const auto with = [&](const std::string& action) {
    return run("- {hosts: all, serial: 2, tasks: [{meta: " + action +
               ", when: inventory_hostname == 'a'}, debug: msg=on]}");
  };
  EXPECT_EQ(with("noop"), "a:on b:on c:on");
  EXPECT_EQ(with("end_host"), "b:on c:on");
  EXPECT_EQ(with("end_batch"), "c:on");
  EXPECT_EQ(with("end_play"), "");
}

TEST_F(Strategies, ARoleRunsOnceUnlessItsParametersDiffer) {
  write("roles/r/tasks/main.yml", "[debug: 'msg={{ x }}', meta: end_role, fail: ]");
  write("roles/r/defaults/main.yml", "x: default");
  EXPECT_EQ(run("- {hosts: a, roles: [{role: r, when: false}, r, r, {role: r, x: given}]}"),
            "a:default a:given");
}

TEST_F(Strategies, RunOnceSharesItsVariables) {
  EXPECT_EQ(run(R"(
- hosts: a,b
  tasks:
    - {set_fact: {who: "{{ inventory_hostname }}"}, run_once: true}
    - debug: msg={{ who }}{{ hostvars.b.who }}
)"),
            "a:aa b:aa");
}

TEST_F(Strategies, AnIncludedRoleShowsItsVariablesOnlyIfPublic) {
  write("roles/r/vars/main.yml", "x: seen");
  EXPECT_EQ(run(R"(
- hosts: a
  tasks:
    - include_role: name=r
    - debug: msg={{ x | default('hidden') }}
    - include_role: name=r public=true
    - debug: msg={{ x }}
)"),
            "a:hidden a:seen");
}

TEST_F(Strategies, TheUserChoosesWhereToStartAndWhatToRun) {
  start_at = "t*";
  steps = true;
  answers = {"typed", "n", "c"};
  EXPECT_EQ(run(R"(
- hosts: a
  vars_prompt: [name: word]
  tasks:
    - {name: one, debug: msg=1}
    - {name: two, debug: msg=2}
    - {name: three, debug: msg=3}
    - debug: msg={{ word }}
)"),
            "a:3 a:typed");
}

TEST_F(Strategies, SteppingStartsAgainWithEachBatchAndPlay) {
  steps = true;
  answers = {"c", "n", "y", "n", "c"};
  EXPECT_EQ(run(R"(
- {hosts: 'a,b', serial: 1, tasks: [debug: msg=1, debug: msg=2]}
- {hosts: c, tasks: [debug: msg=3, debug: msg=4, debug: msg=5]}
)"),
            "a:1 a:2 b:2 c:4 c:5");
}

TEST_F(Strategies, NoHostStartsOnceAnUnknownHandlerIsNotified) {
  const std::string playbook = R"(
- hosts: all
  connection: local
  tasks:
    - {raw: "touch {{ playbook_dir }}/{{ inventory_hostname }}", notify: restrat}
)";
  settings.forks = 2;
  for (const char* strategy : {"linear", "free", "host_pinned"}) {
    settings.strategy = strategy;
    EXPECT_EQ(test::error_of([&] { run(playbook); }).kind(), ErrorKind::not_found) << strategy;
    EXPECT_FALSE(fs::exists(folder.path() / "c")) << strategy;
  }
  settings.error_on_missing_handler = false;
  run(playbook);
  EXPECT_TRUE(fs::exists(folder.path() / "c"));
}

TEST_F(Strategies, FaultsInThePlaybookEndTheRun) {
  write("self.yml", "- include_tasks: self.yml");
  EXPECT_EQ(test::error_of([&] { run("- {hosts: a, tasks: [include_tasks: self.yml]}"); }).kind(),
            ErrorKind::limit);
  const Error missing = test::error_of([&] {
    run("- {hosts: a, tasks: [{debug: , changed_when: true, notify: restrat}],"
        "   handlers: [{name: restart, debug: }]}");
  });
  EXPECT_THAT(missing.hint(), testing::HasSubstr("restart"));
  EXPECT_EQ(run("- {hosts: a, tasks: [include_tasks: absent.yml]}"), "a:!");
}

}  // namespace
}  // namespace drover::play
