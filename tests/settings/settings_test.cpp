#include "settings/settings.hpp"

#include <set>

#include "base/text.hpp"
#include "settings/known.hpp"
#include "support/expect.hpp"

namespace drover::settings {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SettingsFiles : public testing::Test {
 protected:
  Settings load(const std::string& text, Environment environment = {}, bool as_ansible = false) {
    write_file(folder.path() / "ansible.cfg", text);
    environment["ANSIBLE_CONFIG"] = folder.path();
    environment["HOME"] = "/home/me";
    return load_settings(environment, as_ansible,
                         [&](const std::string& warning) { warnings.push_back(warning); });
  }

  TemporaryFolder folder;
  std::vector<std::string> warnings;
};

TEST_F(SettingsFiles, ForksStartAtFiveOnlyUnderAnsiblesNames) {
  EXPECT_EQ(load("").forks, 100);
  EXPECT_EQ(load("", {}, true).forks, 5);
}

TEST_F(SettingsFiles, AVariableBeatsTheFileAndAPluginsKeyBeatsTheGeneralOne) {
  const std::string text = "[ssh_connection]\ntimeout = 2\n[defaults]\ntimeout = 1\n";
  EXPECT_EQ(load(text).timeout, 2);
  EXPECT_EQ(load(text, {{"ANSIBLE_TIMEOUT", "3"}}).timeout, 3);
  EXPECT_EQ(load("", {{"ANSIBLE_SUDO_USER", "a"}, {"ANSIBLE_SU_USER", "b"}}).become_user, "a");
}

TEST_F(SettingsFiles, AFileAsPeopleTypeItIsRead) {
  const Settings settings = load(
      "\xef\xbb\xbf# remark\r\n[Defaults]\r\n  Forks: 7 ; remark\r  remote_user = \"me\"\r\n\r\n"
      "host_key_checking=No\r\n[ssh_connection]\r\nssh_args = -C\r\n   -o A=b#c\r\n");
  EXPECT_EQ(settings.forks, 7);
  EXPECT_EQ(settings.remote_user, "me");
  EXPECT_FALSE(settings.host_key_checking);
  EXPECT_EQ(settings.ssh_args, "-C\n-o A=b#c");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(SettingsFiles, PathsStartFromTheFilesFolder) {
  const Settings settings =
      load("[defaults]\nroles_path = ./a/:~/b:${TOP}/c\ninventory = x, /y\n", {{"TOP", "/top"}});
  EXPECT_THAT(settings.roles_path, ElementsAre(folder.path() / "a", "/home/me/b", "/top/c"));
  EXPECT_THAT(settings.inventory, ElementsAre((folder.path() / "x").string(), "/y"));
}

TEST_F(SettingsFiles, FaultsAreRefusedAtTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"forks = many", "forks must be a whole number"},
      {"forks = 0", "1 or more"},
      {"force_handlers = true # why", "a remark starts with"},
      {"strategy = lineer", "did you mean 'linear'"},
      {"fact_caching = redis", "fact_caching = redis"},
      {"fact_caching = jsonfile", "needs a folder"},
      {"jinja2_extensions = jinja2.ext.do, jinja2.ext.i18n", "extension 'jinja2.ext.i18n'"},
      {"error_on_undefined_vars = no", "set it to true"},
      {"forks =\u00a05", "no-break space"},
      {"just words", "key = value"}};
  for (const auto& [line, expected] : cases) {
    const Error error = test::error_of([&] { load("[defaults]\n" + line); });
    EXPECT_THAT(error.render(), testing::AllOf(HasSubstr(expected), HasSubstr("ansible.cfg:2:1")));
  }
}

TEST_F(SettingsFiles, ARefusalDoesNotRepeatASecret) {
  const Error error = test::error_of([&] { load("", {{"ANSIBLE_PRIVATE_KEY", "hunter2"}}); });
  EXPECT_EQ(error.kind(), ErrorKind::not_supported);
  EXPECT_THAT(error.render(),
              testing::AllOf(HasSubstr("ANSIBLE_PRIVATE_KEY"), testing::Not(HasSubstr("hunter2"))));
}

TEST_F(SettingsFiles, OnlyKeysThatWereMeantAsSettingsGetAWarning) {
  load("[defaults]\nfroks = 1\nbecome = yes\nnocows = 1\n[galaxy]\nserver = x\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("did you mean privilege_escalation.become?"),
                                    HasSubstr("did you mean defaults.forks?")));
}

TEST_F(SettingsFiles, TheLookupFindsEachKindByAnsiblesName) {
  const Settings settings = load("[defaults]\nforks = 9\nnocows = yes\nhash_behaviour = merge\n");
  EXPECT_TRUE(settings.merge_hashes);
  EXPECT_EQ(setting_named(settings, "DEFAULT_FORKS"), data::Value(9));
  EXPECT_EQ(setting_named(settings, "ANSIBLE_NOCOWS"), data::Value(true));
  EXPECT_EQ(setting_named(settings, "DEFAULT_HASH_BEHAVIOUR"), data::Value("merge"));
  EXPECT_EQ(setting_named(settings, "COLOR_OK"), data::Value("green"));
  EXPECT_FALSE(setting_named(settings, "NO_SUCH").has_value());
}

TEST_F(SettingsFiles, CallbacksGoByShortOrFullNamesAndOthersGetAWarning) {
  const Settings settings = load(
      "[defaults]\nstdout_callback = ansible.posix.json\n"
      "callback_whitelist = ansible.builtin.junit, my.own.timer, profile_tasks, junit\n");
  EXPECT_EQ(settings.stdout_callback, "json");
  EXPECT_THAT(settings.callbacks, ElementsAre("junit", "profile_tasks"));
  EXPECT_EQ(load("", {{"ANSIBLE_STDOUT_CALLBACK", "dense"}}).stdout_callback, "default");
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("'my.own.timer' is not run"), HasSubstr("'dense' is not run")));
}

TEST_F(SettingsFiles, CallbacksHaveVariablesOfTheirOwn) {
  const std::string text = "[callback_profile_tasks]\ntask_output_limit = 3\n";
  EXPECT_EQ(load(text).profile_tasks_limit, 3);
  EXPECT_FALSE(load(text, {{"PROFILE_TASKS_TASK_OUTPUT_LIMIT", "all"}}).profile_tasks_limit);
  EXPECT_EQ(load("").junit_folder, "/home/me/.ansible.log");
  EXPECT_EQ(load("", {{"JUNIT_OUTPUT_DIR", "/reports"}}).junit_folder, "/reports");
  EXPECT_EQ(load("", {{"ANSIBLE_JSON_INDENT", "-1"}}).json_indent, 0);
}

TEST(KnownSettings, NoVariableHasTwoTreatments) {
  std::set<std::string> seen;
  for (const auto table : {honoured_settings(), fixed_settings(), harmless_settings()}) {
    for (const Known& known : table) {
      for (const std::string& name : split(known.variables, ' ')) {
        EXPECT_TRUE(name.empty() || seen.insert(name).second) << name;
      }
    }
  }
}

}  // namespace
}  // namespace drover::settings
