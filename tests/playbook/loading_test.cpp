#include <gmock/gmock.h>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "playbook/playbook.hpp"
#include "playbook/selection.hpp"
#include "support/expect.hpp"

namespace drover::playbook {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Loading : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) {
    fs::create_directories((folder.path() / name).parent_path());
    write_file(folder.path() / name, text);
  }

  std::vector<Play> load(const std::string& text) {
    write("site.yml", text);
    Library library(settings, engine, [](const fs::path&) { return data::List{}; });
    return load_playbook(library, folder.path() / "site.yml");
  }

  std::vector<TaskSpec> tasks_of(const std::string& text) {
    std::vector<TaskSpec> tasks;
    for (const Play& play : load(text)) {
      for_each_task(*play.tasks, [&](const TaskSpec& task) {
        if (!task.is_implicit) tasks.push_back(task);
      });
    }
    return tasks;
  }

  Names titles_of(const std::string& text) {
    Names titles;
    for (const TaskSpec& task : tasks_of(text))
      titles.push_back(with_role_name(task, task.title()));
    return titles;
  }

  std::string refusal_of(const std::string& text) {
    return test::error_of([&] { load(text); }).render();
  }

  static std::string play_with(const std::string& task) {
    return "- hosts: all\n  tasks:\n    - " + task + "\n";
  }

  TemporaryFolder folder;
  settings::Settings settings;
  data::Warn warn = [](const std::string&) {};
  data::Loader loader{std::make_shared<data::Vault>(), warn};
  jinja::Engine engine{{.loader = loader,
                        .warn = warn,
                        .base_folder = folder.path(),
                        .hosts_matching = {},
                        .setting_named = {}}};
};

TEST_F(Loading, EveryFormOfAnActionGivesTheSameTask) {
  for (const char* form : {
           "copy: {src: a, dest: b}",
           "copy: src=a dest=b",
           "ansible.builtin.copy: src=a dest=b",
           "ansible.legacy.copy: {src: a, dest: b}",
           "{copy: src=a, args: {src: hidden, dest: b}}",
           "action: copy src=a dest=b",
           "action: {module: copy src=a, dest: b}",
           "action: {module: copy, args: {src: a, dest: b}}",
           "local_action: copy src=a dest=b",
       }) {
    SCOPED_TRACE(form);
    const TaskSpec task = tasks_of(play_with(form)).at(0);
    EXPECT_EQ(task.action, "copy");
    EXPECT_TRUE(data::Value(task.arguments) == data::read_yaml("{src: a, dest: b}"));
    EXPECT_EQ(task.keyword("delegate_to") != nullptr, std::string(form).starts_with("local"));
  }
}

TEST_F(Loading, ACommandKeepsItsTextAndTemplatesWaitForTheHost) {
  const TaskSpec command = tasks_of(play_with("shell: A=1 make chdir=/src")).at(0);
  EXPECT_EQ(command.arguments.get("_raw_params").as_string(), "A=1 make");
  EXPECT_EQ(command.arguments.get("chdir").as_string(), "/src");

  const TaskSpec chosen = tasks_of(play_with("action: '{{ manager }} name=x'")).at(0);
  EXPECT_EQ(chosen.action_template.as_string(), "{{ manager }}");
  EXPECT_EQ(chosen.arguments.get("name").as_string(), "x");
  EXPECT_EQ(tasks_of(play_with("file: '{{ all }}'")).at(0).argument_templates.size(), 1U);
}

TEST_F(Loading, KeywordsComeFromTheNearestScopeAndConditionsAddUp) {
  write("more.yml", "- {block: [{ping: , when: inner}], become_user: block}");
  const TaskSpec task = tasks_of(R"(
- hosts: all
  become: true
  become_user: play
  tags: a
  tasks:
    - {import_tasks: more.yml, when: [first, second], tags: "b, c", register: mine}
)")
                            .at(0);
  EXPECT_TRUE(task.keyword("become")->as_bool());
  EXPECT_EQ(task.keyword("become_user")->as_string(), "block");
  EXPECT_EQ(task.keyword("register"), nullptr);
  EXPECT_EQ(data::write_json(task.when), R"(["first", "second", "inner"])");
  EXPECT_THAT(task.tags, ElementsAre("a", "b", "c"));
}

TEST_F(Loading, RolesComeAfterTheirDependenciesAndTheirArgumentCheck) {
  write("roles/web/meta/main.yml",
        "{dependencies: [acme.base.users], argument_specs: {main: {options: {}}}}");
  write("roles/web/tasks/main.yaml", "- {name: serve, ping: }");
  write("collections/ansible_collections/acme/base/roles/users/tasks/main.yml", "- ping:");
  EXPECT_THAT(
      titles_of("- {hosts: all, tasks: [setup: ], roles: [web], pre_tasks: [debug: ]}"),
      ElementsAre("debug", "acme.base.users : ping",
                  "web : Validating arguments against arg spec 'main'", "web : serve", "setup"));
}

TEST_F(Loading, AnImportedPlaybookTakesVariablesTagsAndConditions) {
  write("sub/inner.yml",
        "- {hosts: all, vars: {file: no.yml}, tasks: [import_tasks: '{{ file }}']}");
  write("sub/yes.yml", "- ping:");
  const TaskSpec task =
      tasks_of("- {import_playbook: sub/inner.yml, vars: {file: yes.yml}, tags: t, when: w}").at(0);
  EXPECT_THAT(task.tags, ElementsAre("t"));
  EXPECT_EQ(task.when.size(), 1U);
}

TEST_F(Loading, AFaultShowsItsPlaceItsChainAndTheNearestName) {
  write("roles/web/tasks/main.yml", "- import_tasks: more.yml");
  write("roles/web/tasks/more.yml", "- ping:\n  regster: x\n");
  const std::string shown = refusal_of("- hosts: all\n  roles: [web]\n");
  for (const char* part : {"'regster' is not a valid attribute", "more.yml:2:3", "main.yml:1:3",
                           "in the role 'web'", "site.yml:2:11", "'register'"}) {
    EXPECT_THAT(shown, HasSubstr(part));
  }
}

TEST_F(Loading, WhatIsMalformedIsRefused) {
  write("roles/web/tasks/main.yml", "[]");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[]", "holds no play"},
      {"hosts: all", "a list of plays"},
      {"- tasks: []", "no 'hosts'"},
      {"- {hosts: all, task: []}", "'tasks'"},
      {"- {hosts: all, tasks: 1}", "a list of tasks"},
      {"- {hosts: all, roles: [wbe]}", "'wbe' was not found"},
      {"- {hosts: all, handlers: [include_role: name=web]}", "as a handler"},
      {"- {hosts: all, handlers: [meta: flush_handlers]}", "as a handler"},
      {play_with("name: only"), "names no module"},
      {play_with("{ping: , setup: }"), "conflicting action statements: ping, setup"},
      {play_with("file: some words"), "no free-form text"},
      {play_with("meta: flush_handler"), "'flush_handlers'"},
      {play_with("meta: end_role"), "outside a role"},
      {play_with("{ping: , loop: [], with_items: []}"), "second loop"},
      {play_with("{ping: , loop_control: {loopvar: x}}"), "'loop_var'"},
      {play_with("{ping: , debugger: on_failed}"), "no task debugger"},
      {play_with("{import_tasks: x.yml, loop: [1]}"), "include_tasks"},
      {play_with("{include_tasks: x.yml, become: true}"), "'apply'"},
      {play_with("import_tasks: '{{ unknown }}'"), "as the play is loaded"},
      {play_with("import_role: {name: web, tasks_from: ../../../site.yml}"), "not inside"},
      {play_with("{rescue: []}"), "without 'block'"},
  };
  for (const auto& [text, complaint] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(complaint));
}

TEST_F(Loading, WhatImportsItselfHitsALimit) {
  write("self.yml", "- import_tasks: self.yml");
  write("roles/a/meta/main.yml", "dependencies: [b]");
  write("roles/b/meta/main.yml", "dependencies: [a]");
  write("roles/c/tasks/main.yml", "- import_role: name=c");
  for (const std::string& text :
       Names{play_with("import_tasks: self.yml"), "- {hosts: all, roles: [a]}",
             "- {hosts: all, roles: [c]}", "- import_playbook: site.yml"}) {
    EXPECT_EQ(test::error_of([&] { load(text); }).kind(), ErrorKind::limit) << text;
  }
}

TEST(Tags, SelectAsAnsibleDoes) {
  const std::vector<std::pair<std::string, Names>> tasks{
      {"bare", {}}, {"a", {"a"}}, {"always", {"always"}}, {"never", {"b", "never"}}};
  const auto selected = [&](const Names& wanted, const Names& skipped) {
    Names names;
    for (const auto& [name, tags] : tasks) {
      if (is_selected(tags, wanted, skipped)) names.push_back(name);
    }
    return join(names, " ");
  };
  EXPECT_EQ(selected({}, {}), "bare a always");
  EXPECT_EQ(selected({"a"}, {}), "a always");
  EXPECT_EQ(selected({"b"}, {}), "always never");
  EXPECT_EQ(selected({"tagged"}, {}), "a always");
  EXPECT_EQ(selected({"untagged"}, {"always"}), "bare");
  EXPECT_EQ(selected({}, {"tagged"}), "bare");
  EXPECT_EQ(selected({}, {"all"}), "always");
}

}  // namespace
}  // namespace drover::playbook
