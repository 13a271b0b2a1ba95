#include <rapidcheck.h>

#include "base/text.hpp"
#include "data/secret_mask.hpp"
#include "play/tasks/trial.hpp"

namespace drover::play::tasks {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string as_vault_value(const Trial& trial, std::string_view plain) {
  return "!vault |\n  " + join(split(trial.encrypted(plain), '\n'), "\n  ");
}

TEST(VaultValues, StayOutOfAllThatIsShown) {
  for (const bool is_whole_file : {false, true}) {
    Trial trial;
    trial.settings.diff = true;
    trial.write("group_vars/all.yml", is_whole_file ? trial.encrypted("word: hunter2")
                                                    : "word: " + as_vault_value(trial, "hunter2"));
    trial.expect_success(R"yaml(
- ignore_errors: true
  block:
    - {name: "Using {{ word }}", command: "echo {{ word }}", register: kept}
    - {command: "false {{ item.a }}", loop: [{a: "{{ word }}"}]}
    - {command: "echo {{ word }}", until: false, retries: 1, delay: 0}
    - {copy: {content: "key={{ word }}", dest: secret}}
    - {debug: {msg: "{{ {}[word] }}"}}
    - {debug: {msg: "{{ lookup('file', word, errors='warn') }}"}}
    - {fail: {msg: "not {{ word }}"}}
    - {block: [{include_tasks: "{{ word }}.yml"}], rescue: [{ping: {}}]}
- assert: {that: kept.stdout == word}
)yaml");
    EXPECT_EQ(trial.read("secret"), "key=hunter2");
    EXPECT_THAT(trial.everything_shown(), Not(HasSubstr("hunter2")));
    EXPECT_THAT(trial.everything_shown(), HasSubstr("key=********"));
  }
}

TEST(ShownArguments, AreEvaluatedAndHoldNoSecret) {
  Trial trial;
  trial.settings.verbosity = 3;
  trial.expect_success(R"yaml(
- {ping: {data: "{{ 6 * 7 }}"}}
- {user: {name: "-", password: hunter2}, ignore_errors: true}
)yaml");
  const data::Value shown = trial.endings.at(0).result.get("invocation");
  EXPECT_EQ(shown.as_dict().get("module_args").as_dict().get("data"), 42);
  EXPECT_THAT(trial.everything_shown(), HasSubstr("VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"));
  EXPECT_THAT(trial.everything_shown(), Not(HasSubstr("hunter2")));
}

TEST(ShownArguments, HoldNothingThatWasMadeOfAVault) {
  Trial trial;
  trial.settings.verbosity = 3;
  trial.write("group_vars/all.yml", trial.encrypted("word: hunter2"));
  trial.expect_success("- {stat: {path: '{{ word | upper }}'}}");
  EXPECT_THAT(trial.everything_shown(), HasSubstr("word | upper"));
  EXPECT_THAT(trial.everything_shown(), Not(HasSubstr("HUNTER2")));
}

TEST(VaultValues, AnEarlierOneStaysOutOfADiff) {
  Trial trial;
  trial.settings.diff = true;
  trial.write("group_vars/all.yml", trial.encrypted("word: hunter2"));
  trial.write("settings", "key=hunter1\nport=1\n");
  trial.expect_success(R"yaml(
- {lineinfile: {path: settings, regexp: ^key, line: "key={{ word }}"}}
- {lineinfile: {path: settings, regexp: ^port, line: port=2}}
)yaml");
  EXPECT_THAT(trial.everything_shown(), Not(HasSubstr("hunter")));
  EXPECT_THAT(trial.everything_shown(), testing::AllOf(HasSubstr("skipped"), HasSubstr("port=2")));
}

TEST(VaultValues, EachLineOfAnEncryptedFileIsMasked) {
  Trial trial;
  trial.write("key", trial.encrypted("first line\nsecond 'line'\n"));
  trial.expect_success("- command: {cmd: cat, stdin: \"{{ lookup('file', 'key') | indent }}\"}");
  EXPECT_THAT(trial.everything_shown(), Not(HasSubstr(" line")));
  EXPECT_THAT(trial.everything_shown(), Not(HasSubstr("second")));
}

TEST(VaultValues, DebugMasksThemToo) {
  Trial trial;
  trial.write("group_vars/all.yml", trial.encrypted("word: hunter2"));
  trial.expect_success(R"yaml(
- debug: {var: word}
- debug: {var: "hostvars[inventory_hostname]"}
- debug: {msg: "key={{ word }}"}
)yaml");
  EXPECT_THAT(trial.everything_shown(), Not(HasSubstr("hunter2")));
  EXPECT_THAT(trial.everything_shown(), HasSubstr("key=********"));
}

TEST(VaultValues, StayOutOfAPrompt) {
  Trial trial;
  trial.write("group_vars/all.yml", trial.encrypted("word: hunter2"));
  trial.expect_success(R"(- pause: {prompt: "Is {{ word }} right?"})");
  EXPECT_THAT(trial.prompts, testing::ElementsAre("Is ******** right?"));
}

TEST(HiddenAnswers, StayOutOfARetry) {
  Trial trial;
  trial.expect_success(
      "- {pause: {echo: false}, until: false, retries: 1, delay: 0, ignore_errors: true}");
  EXPECT_THAT(trial.retries, testing::SizeIs(1));
  EXPECT_THAT(trial.everything_shown(), testing::Not(testing::HasSubstr("typed")));
}

TEST(VaultValues, NoneSurvivesMaskingHoweverTheyOverlap) {
  EXPECT_TRUE(rc::check([] {
    const auto letters = rc::gen::element('a', 'b');
    const auto secrets = *rc::gen::container<std::vector<std::string>>(
        3, rc::gen::container<std::string>(*rc::gen::inRange<std::size_t>(4, 8), letters));
    const auto text = *rc::gen::container<std::string>(letters);
    data::SecretMask mask;
    for (const std::string& secret : secrets) mask.add(secret);
    const std::string shown = mask.hide_in_text(text);
    for (const std::string& secret : secrets) RC_ASSERT(shown.find(secret) == shown.npos);
    RC_ASSERT((shown == text) != mask.finds_any_in(text));
  }));
}

}  // namespace
}  // namespace drover::play::tasks
