#include "play/tasks/trial.hpp"

namespace drover::play::tasks {
namespace {

TEST(Actions, DebugNeverEvaluatesAHostsText) {
  Trial trial;
  trial.expect_success(R"yaml(
- {command: "echo lookup('pipe', 'touch\\ ran')", register: said}
- {debug: {var: "{{ said.stdout }}"}}
- {debug: {var: "said.{{ 'rc' }}"}, register: computed}
- {debug: {var: nowhere}, register: missing}
- {debug: {verbosity: 1}, register: quiet}
- assert:
    that: ["computed['said.rc'] == 0", "'undefined' in missing.nowhere", quiet is skipped]
)yaml");
  EXPECT_FALSE(fs::exists(trial.folder() / "ran"));
  EXPECT_THAT(trial.warnings, testing::Contains(testing::HasSubstr("not evaluated")));
}

TEST(Actions, OnTheControlNode) {
  Trial().expect_success(R"yaml(
- {assert: {that: "{{ ['1 == 1', '2 == 3'] }}", fail_msg: no way}, register: untrue, ignore_errors: true}
- {set_fact: {kept: 1, cacheable: true}}
- {add_host: {name: "[::1]:2222", groups: "a, b", colour: red}, register: added}
- {add_host: {name: "[::1]:2222", groups: a}, register: again}
- {group_by: {key: a b, parents: outer}}
- {pause: {prompt: Go on}, register: asked}
- {set_stats: {data: {count: 1}}, register: stats}
- assert:
    that:
      - untrue.assertion == '2 == 3' and untrue.msg == 'no way'
      - kept == 1 and ansible_facts.kept == 1
      - added is changed and again is not changed and groups.b == ['::1']
      - hostvars['::1'].ansible_ssh_port == 2222 and hostvars['::1'].colour == 'red'
      - groups.outer == ['one'] and 'a-b' in group_names
      - asked.user_input == 'typed' and stats.ansible_stats.data.count == 1
)yaml");
}

TEST(Actions, IncludeVarsReadsFilesAndFolders) {
  Trial trial;
  trial.write("vars/one.yml", "late: '{{ base }}!'\nmap: {a: 1}\n");
  trial.write("vars/vault.yml", trial.encrypted("word: hunter2\n"));
  trial.write("many/b.yml", "who: b\nmap: {b: 2}\n");
  trial.write("many/a.json", R"({"who": "a", "first": true})");
  trial.write("many/deep/c.yml", "who: c\n");
  trial.write("many/notes.txt", "");
  trial.expect_success(R"yaml(
- include_vars: one.yml
- {include_vars: "{{ item }}", with_first_found: [none.yml, vault.yml]}
- {include_vars: {dir: many}, register: strict, ignore_errors: true}
- include_vars: {dir: many, ignore_files: [txt], name: all_of}
- include_vars: {dir: many, depth: 1, ignore_unknown_extensions: true, hash_behaviour: merge}
- vars: {base: now}
  assert:
    that:
      - late == 'now!' and word | length == 7 and strict is failed
      - all_of.who == 'c' and all_of.first and who == 'b'
      - "map == {'a': 1, 'b': 2}"
)yaml");
  EXPECT_THAT(trial.everything_shown(), testing::Not(testing::HasSubstr("hunter2")));
}

TEST(Actions, ArgumentSpecsListEveryFault) {
  Trial().expect_success(R"yaml(
- validate_argument_spec:
    argument_spec:
      needed: {required: true, description: "{{ not evaluated }}"}
      port: {type: int}
      fine: {type: list, elements: int}
      state: {choices: [up, down]}
      users:
        type: list
        elements: dict
        options: {name: {required: true}, uid: {type: int}, gid: {}}
        required_together: [[uid, gid]]
    provided_arguments: {state: left, extra: 1, users: [{uid: 1}]}
  vars: {port: eighty, fine: ["1", 2]}
  register: r
  ignore_errors: true
- assert:
    that: r.argument_errors == expected
  vars:
    expected:
      - "missing required arguments: needed"
      - argument 'port' is of type str and we were unable to convert to int
      - "value of state must be one of: up, down, got: left"
      - "missing required arguments: name found in users"
      - "parameters are required together: uid, gid found in users"
      - "extra. Supported parameters include: fine, needed, port, state, users."
)yaml");
}

TEST(Actions, CopyTakesTreesLargeFilesAndVaults) {
  Trial trial;
  const std::string large(300'000, 'x');
  trial.settings.diff = true;
  trial.write("files/tree/a", "a");
  trial.write("files/tree/inner/large", large);
  trial.write("files/secret", trial.encrypted("hunter2"));
  fs::create_directories(trial.folder() / "files/tree/empty");
  fs::create_symlink("a", trial.folder() / "files/tree/link");
  fs::create_symlink("..", trial.folder() / "files/tree/inner/circle");
  trial.expect_success(R"yaml(
- {copy: {src: tree, dest: out}, register: tree, loop: [1, 2]}
- {copy: {src: tree/, dest: flat, local_follow: false}}
- {copy: {src: tree/inner/large, dest: not-yet}, check_mode: true, register: checked}
- {copy: {src: secret, dest: plain}}
- {copy: {src: secret, dest: closed, decrypt: false}}
- {copy: {content: {a: [1]}, dest: json}}
- assert: {that: ["tree.results | map(attribute='changed') | list == [true, false]", checked is changed]}
)yaml");
  EXPECT_EQ(trial.read("out/tree/inner/large"), large);
  EXPECT_TRUE(fs::is_directory(trial.folder() / "out/tree/empty"));
  EXPECT_FALSE(fs::is_symlink(trial.folder() / "out/tree/link"));
  EXPECT_EQ(fs::read_symlink(trial.folder() / "out/tree/inner/circle"), "..");
  EXPECT_EQ(fs::read_symlink(trial.folder() / "flat/link"), "a");
  EXPECT_FALSE(fs::exists(trial.folder() / "not-yet"));
  EXPECT_EQ(trial.read("plain"), "hunter2");
  EXPECT_EQ(trial.read("closed"), trial.read("files/secret"));
  EXPECT_EQ(trial.read("json"), R"({"a": [1]})");
  EXPECT_THAT(trial.everything_shown(), testing::Not(testing::HasSubstr("hunter2")));
}

TEST(Actions, TemplateAndAssembleBuildTheirText) {
  Trial trial;
  trial.write("templates/page", "<< 'é' >> {{ kept }}\n");
  trial.write("files/parts/1", "one");
  trial.write("files/parts/2", trial.encrypted("two\n"));
  trial.write("files/parts/.3", "hidden");
  trial.expect_success(R"yaml(
- template: {src: page, dest: ./, variable_start_string: "<<", variable_end_string: ">>", newline_sequence: '\r\n', output_encoding: latin1}
- assemble: {src: parts, dest: whole, remote_src: false, delimiter: '#\t#', ignore_hidden: true}
)yaml");
  EXPECT_EQ(trial.read("page"), "\xe9 {{ kept }}\r\n");
  EXPECT_EQ(trial.read("whole"), "one\n#\t#\ntwo\n");
}

TEST(Actions, FetchStaysInsideItsDestination) {
  Trial trial;
  trial.write("work/file", "text");
  fs::create_directories(trial.folder() / "elsewhere");
  fs::create_directories(trial.folder() / "linked/one");
  fs::create_symlink("../../elsewhere", trial.folder() / "linked/one/work");
  trial.expect_success(R"yaml(
- {fetch: {src: work/file, dest: got}, register: twice, loop: [1, 2]}
- {fetch: {src: work/file, dest: flat/, flat: true}}
- {fetch: {src: nowhere, dest: got, fail_on_missing: false}}
- {fetch: {src: "../{{ here | basename }}/work/file", dest: got}, register: up, ignore_errors: true}
- {fetch: {src: work/file, dest: linked}, register: through, ignore_errors: true}
- assert:
    that:
      - twice.results | map(attribute='changed') | list == [true, false]
      - "'traversal' in up.msg and 'traversal' in through.msg"
)yaml");
  EXPECT_EQ(trial.read("got/one/work/file"), "text");
  EXPECT_EQ(trial.read("flat/file"), "text");
  EXPECT_TRUE(fs::is_empty(trial.folder() / "elsewhere"));
}

TEST(Actions, ScriptAndRawRunShellText) {
  Trial trial;
  trial.write("files/my script", "#!/bin/sh\necho \"$1|$WORD|${PWD##*/}\"\ntouch ../made\n");
  trial.expect_success(R"yaml(
- script: {cmd: "'my script' 'a b'", chdir: "{{ here }}/files", creates: "{{ here }}/made"}
  environment: {WORD: "it's $HOME\n`x`"}
  loop: [1, 2]
  register: ran
- {raw: "echo out; echo err >&2; exit 3", register: r, ignore_errors: true}
- {raw: exit 1, check_mode: true}
- assert:
    that:
      - ran.results[0].stdout_lines == ["a b|it's $HOME", "`x`|files"]
      - ran.results[1] is skipped
      - r is failed and r.rc == 3 and r.stdout_lines == ['out'] and r.stderr_lines == ['err']
)yaml");
}

}  // namespace
}  // namespace drover::play::tasks
