#include "data/python.hpp"
#include "play/tasks/trial.hpp"

namespace drover::play::tasks {
namespace {

TEST(TaskLoops, LoopControlShapesTheItems) {
  Trial trial;
  trial.expect_success(R"yaml(
- debug: {msg: "{{ at }}{{ letter }}{{ ansible_loop.revindex }}{{ ansible_loop.previtem | d('-') }}"}
  with_items: [[a, b], c, d]
  loop_control: {loop_var: letter, index_var: at, extended: true, label: "<{{ letter }}>", break_when: letter == 'c'}
  register: r
- {set_fact: {sum: "{{ sum | default(0) + item }}"}, loop: [1, 2, 3]}
- {debug: {}, loop: "{{ nowhere }}", when: nowhere is defined, register: guarded}
- {debug: {}, loop: [], register: empty}
- {fail: {}, loop: [1, 2], when: item == 1, register: mixed, ignore_errors: true}
- assert:
    that:
      - r.results | map(attribute='msg') | list == ['0a4-', '1b3a', '2c2b']
      - sum == 6 and guarded is skipped and empty is skipped and empty.results == []
      - mixed is failed and mixed.results[1] is skipped
)yaml");
  EXPECT_EQ(trial.endings.front().item_label, data::Value("<a>"));
}

TEST(TaskLoops, TextThatSpellsAListIsLoopedOverAndStaysText) {
  Trial trial;
  trial.expect_success(R"yaml(
- debug: {msg: "{{ item }}"}
  loop: "[{% for name in ['a', '{' ~ '{ 1 }' ~ '}'] %}'{{ name }}',{% endfor %}]"
  register: r
- assert: {that: "r.results | map(attribute='msg') | map('length') | list == [1, 7]"}
)yaml");
  EXPECT_THAT(trial.warnings, testing::Contains(testing::HasSubstr("looks like a list")));
}

TEST(TaskLoops, ItemsShareARoundTrip) {
  for (const char* task : {"shell: 'sleep 0.1; touch made{{ item }}'",
                           "template: {src: text.j2, dest: 'made{{ item }}', validate: 'sh %s'}"}) {
    Trial trial;
    trial.write("text.j2", "sleep 0.1\n");
    trial.on_ending = [&](const TaskEnded&) { EXPECT_TRUE(fs::exists(trial.folder() / "made3")); };
    trial.expect_success(
        fmt::format("- {}\n  loop: [1, 2, 3]\n  when: item != 2\n  register: r", task));
  }
}

/// What each item did and said, and the file that it worked on.
std::string story_of_loop(const std::string& tasks, bool batches) {
  Trial trial;
  trial.batches_loops = batches;
  trial.write("log", "start\n");
  trial.write("other", "other\n");
  trial.write("reads.j2", "{{ lookup('file', 'log') }} {{ item }}\n");
  trial.write("includes.j2", "{% include 'log' %} {{ item }}\n");
  const int status = trial.run(tasks);
  std::string story = fmt::format("exit {}\n", status);
  for (const TaskEnded& ended : trial.endings)
    story += fmt::format("{} {} {}\n", static_cast<int>(ended.ending),
                         data::to_repr(ended.item_label.value_or("")),
                         data::to_repr(ended.result.get("stdout")));
  return story + trial.read("log");
}

TEST(TaskLoops, BatchedAndUnbatchedRunsAreEqual) {
  const std::vector<std::pair<std::string, std::string>> loops{
      {"shell: 'echo {{ item }} | tee -a log; test {{ item }} != 2'", "start\n1\n2\n3\n"},
      {"shell: 'echo {{ item }} >> log'\n  when: item != 2", "start\n1\n3\n"},
      {"shell: 'echo {{ 6 // (item - 2) }} >> log'", "start\n-6\n6\n"},
      {"shell: 'echo {{ r.stdout | d(0) }}{{ item }} | tee log'", "0123\n"},
      {"shell: 'echo {{ item }} | tee log'\n  when: r.stdout | d('') != '2'", "2\n"},
      {"shell: 'echo {{ last }}{{ item }} | tee log'\n  vars: {last: '{{ r.stdout | d(0) }}'}",
       "0123\n"},
      {"shell: echo {{ lookup('file', 'log') }}{{ item }} > log", "start123\n"},
      {"shell: echo {{ item }} > log; touch mark\n  when: (here ~ '/mark') is not exists", "1\n"},
      {"shell: echo {{ item }} > log\n  changed_when: lookup('file', 'log') == '2'", "3\n"},
      {"shell: echo {{ item }} > log\n  loop_control: {label: \"{{ lookup('file', 'log') }}\"}",
       "3\n"},
      {"shell: echo {{ item }} > log\n  loop_control: {break_when: item == 2}", "2\n"},
      {"shell: echo {{ item }} >> log\n  delegate_to: \"{{ ['one', 'two'][item % 2] }}\"",
       "start\n1\n2\n3\n"},
      {"template: {src: reads.j2, dest: log}", "start 1 2 3\n"},
      {"template: {src: includes.j2, dest: log}", " 3\n"},
      {"copy: {src: \"{{ ['log', 'other', 'new'][item - 1] }}\", "
       "dest: \"{{ here }}/{{ ['other', 'new', 'log'][item - 1] }}\"}",
       "start\n"}};
  for (const auto& [task, log] : loops) {
    SCOPED_TRACE(task);
    const std::string tasks = "- " + task + "\n  loop: [1, 2, 3]\n  register: r\n";
    const std::string one_by_one = story_of_loop(tasks, false);
    EXPECT_THAT(one_by_one, testing::EndsWith(log));
    EXPECT_EQ(story_of_loop(tasks, true), one_by_one);
  }
}

}  // namespace
}  // namespace drover::play::tasks
