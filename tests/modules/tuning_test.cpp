#include <rapidcheck.h>
#include <sched.h>
#include <sys/mount.h>

#include "base/text.hpp"
#include "modules/module_fixture.hpp"
#include "modules/system/programs.hpp"
#include "modules/tuning/crontab.hpp"
#include "modules/tuning/ini_text.hpp"
#include "modules/tuning/link_group.hpp"
#include "modules/tuning/mount_tables.hpp"

namespace drover::modules {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

rc::Gen<std::vector<std::string>> settings_lines_from(const std::vector<std::string>& lines) {
  return rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(lines));
}

TEST(Fstab, AnyFieldsAreReadBack) {
  const auto fields = rc::gen::nonEmpty(
      rc::gen::container<std::string>(rc::gen::elementOf(std::string("a/04 \t\n\\#&"))));
  EXPECT_TRUE(rc::check([&] {
    const FstabEntry entry{*fields, *fields, *fields, *fields};
    RC_ASSERT(parse_fstab_line(entry.line()) == entry);
    const std::string text = with_fstab_entry("# Kept", entry);
    RC_ASSERT(with_fstab_entry(text, entry) == text);
    RC_ASSERT(without_fstab_entry(text, entry) == "# Kept\n");
  }));
}

TEST(Fstab, ALineThatIsRightStaysAsItWasWritten) {
  const std::string text = "/dev/a\t/my\\040disk  ext4 defaults 0 0 # Why\r\n";
  EXPECT_EQ(with_fstab_entry(text, {"/dev/a", "/my disk", "ext4"}), text);
}

TEST(Crontabs, AJobIsSetOnceAndLeavesOtherNames) {
  const auto texts = settings_lines_from({"#Ansible: a", "#Ansible: b", "@daily x", "A=1", ""});
  EXPECT_TRUE(rc::check([&] {
    Crontab crontab(join(*texts, "\n"));
    const auto others = std::ranges::count(crontab.job_names(), "b");
    crontab.set_job("a", "@daily x");
    const std::string text = crontab.text();
    RC_ASSERT(text.find("#Ansible: a\n@daily x\n") != text.npos);
    crontab.set_job("a", "@daily x");
    RC_ASSERT(crontab.text() == text);
    crontab.remove_job("a");
    RC_ASSERT(crontab.job_names() == std::vector<std::string>(others, "b"));
  }));
}

TEST(IniText, ASecondEditChangesNothing) {
  const auto texts = settings_lines_from({"[a]", "[b]", "k=1", " k = 2", ";k = 3", "k", "j=1", ""});
  EXPECT_TRUE(rc::check([&] {
    std::vector<std::string> lines = *texts;
    const IniEdit edit{.section = *rc::gen::element<std::string>("", "a"),
                       .option = "k",
                       .values = {"3", *rc::gen::element<std::string>("", "1", "4")},
                       .is_present = *rc::gen::arbitrary<bool>(),
                       .exclusive = *rc::gen::arbitrary<bool>(),
                       .allow_no_value = *rc::gen::arbitrary<bool>(),
                       .ignore_spaces = *rc::gen::arbitrary<bool>(),
                       .modify_inactive_option = *rc::gen::arbitrary<bool>()};
    const auto others = std::ranges::count(lines, "j=1");
    edit_ini_lines(lines, edit);
    RC_ASSERT(std::ranges::count(lines, "j=1") == others);
    RC_ASSERT(!edit_ini_lines(lines, edit));
  }));
}

TEST(LinkGroups, AreReadInTheFormOfTheRhelFamily) {
  const LinkGroup group = parse_link_group(
      "java - status is manual.\n"
      " link currently points to /jvm/11/java\n"
      "/jvm/11/java - family java-11.x86_64 priority 1100\n"
      " follower jre: /jvm/11\n"
      " follower jjs: (null)\n"
      "/jvm/8/java - priority -8\n"
      "Current `best' version is /jvm/11/java.\n");
  EXPECT_TRUE(group.is_manual);
  EXPECT_EQ(group.current, "/jvm/11/java");
  EXPECT_THAT(group.choices.at("/jvm/11/java").followers, ElementsAre(Pair("jre", "/jvm/11")));
  EXPECT_EQ(group.choices.at("/jvm/8/java").priority, -8);
}

using Tuning = ModuleTest;

TEST_F(Tuning, TextNeverBecomesASecondLine) {
  const std::string file = put("file", "# Kept\n");
  const auto refusal = HasSubstr("must be one line");
  EXPECT_THAT(outcome("cron", {{"cron_file", file}, {"user", "a"}, {"name", "a"}, {"job", "a\nb"}}),
              refusal);
  EXPECT_THAT(outcome("cron", {{"cron_file", file}, {"user", "a"}, {"name", "a\nb"}, {"job", "a"}}),
              refusal);
  EXPECT_THAT(outcome("ini_file", {{"path", file}, {"option", "a"}, {"value", "1\n[b]"}}), refusal);
  EXPECT_THAT(
      outcome("sysctl",
              {{"sysctl_file", file}, {"reload", false}, {"name", "a"}, {"value", "1\nb=2"}}),
      refusal);
  EXPECT_THAT(outcome("mount", {{"fstab", file},
                                {"state", "present"},
                                {"path", "/a"},
                                {"src", "a\nb"},
                                {"fstype", "a"}}),
              refusal);
  EXPECT_EQ(read_file(file), "# Kept\n");
}

TEST_F(Tuning, ANameNeverBecomesAnOption) {
  const auto checked = [](const std::string& module, const data::Dict& arguments) {
    return outcome(run_call({.module = module, .arguments = arguments, .check_mode = true}));
  };
  const auto refusal = HasSubstr("does not start with '-'");
  EXPECT_THAT(checked("modprobe", {{"name", "--version"}}), refusal);
  EXPECT_THAT(checked("modprobe", {{"name", "toy"}, {"params", "a=1 --version"}}), refusal);
  EXPECT_THAT(checked("hostname", {{"name", "--version"}, {"use", "systemd"}}), refusal);
  EXPECT_THAT(checked("alternatives", {{"name", "--version"}, {"path", "/a"}}), refusal);
  EXPECT_THAT(checked("iptables", {{"chain", "--version"}}), refusal);
  for (const char* option : {"repo", "version", "remote", "refspec"}) {
    data::Dict arguments{{"repo", at("origin")}, {"dest", at("clone")}};
    arguments.set(option, "--version");
    EXPECT_THAT(checked("git", arguments), refusal) << option;
  }
}

TEST_F(Tuning, SysctlKeepsWhatOtherKeysMean) {
  const std::string file = put("sysctl.conf",
                               "\xEF\xBB\xBF"
                               "a = 1\r\nb=1\r\n\r\nb=2\r\na=3");
  const data::Dict call{{"sysctl_file", file}, {"reload", false}, {"name", "a"}, {"value", 1}};
  EXPECT_EQ(outcome("sysctl", call), "changed");
  EXPECT_EQ(read_file(file), "a=1\nb=1\n\nb=2\n");
  EXPECT_EQ(outcome("sysctl", call), "ok");
}

TEST_F(Tuning, ACrontabThatCannotBeReadIsNotReplaced) {
  put("bin/crontab", "#!/bin/sh\necho \"$1\" >>\"$0.log\"\necho 'I/O error' >&2\nexit 1\n", 0755);
  const data::Dict result = run_call({.module = "cron",
                                      .arguments = {{"name", "a"}, {"job", "a"}},
                                      .environment = {{"PATH", at("bin")}}});
  EXPECT_THAT(outcome(result), HasSubstr("Unable to read crontab: I/O error"));
  EXPECT_EQ(read_file(at("bin/crontab.log")), "-l\n");
}

TEST_F(Tuning, ACarriageReturnInAnotherJobStaysInIt) {
  const std::string file = put("jobs", "@daily root tr -d '\r' <a\r\n");
  const data::Dict job{{"name", "b"}, {"job", "b"}, {"user", "root"}, {"cron_file", file}};
  EXPECT_EQ(outcome("cron", job), "changed");
  EXPECT_EQ(outcome("cron", job), "ok");
  EXPECT_EQ(read_file(file), "@daily root tr -d '\r' <a\n#Ansible: b\n* * * * * root b\n");
}

/// The host's real `mount`, in a mount namespace of the test's own.
class ThrowAwayMounts : public ModuleTest {
 protected:
  void SetUp() override {
    if (unshare(CLONE_NEWNS) != 0) GTEST_SKIP() << "this needs root";
    ASSERT_EQ(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
  }

  void TearDown() override { umount2(at("point").c_str(), MNT_DETACH); }

  std::string mount_point(const char* type, const char* options) const {
    return outcome("mount", {{"path", at("point")},
                             {"src", "none"},
                             {"fstype", type},
                             {"opts", options},
                             {"state", "mounted"},
                             {"fstab", at("fstab")}});
  }
};

TEST_F(ThrowAwayMounts, ATmpfsThatCannotShrinkKeepsItsFiles) {
  ASSERT_EQ(mount_point("tmpfs", "size=1m"), "changed");
  const std::string file = put("point/file", std::string(500'000, 'a'));
  EXPECT_THAT(mount_point("tmpfs", "size=64k"), HasSubstr("would lose its files"));
  EXPECT_TRUE(path_exists(file));
  EXPECT_EQ(mount_point("tmpfs", "size=1m"), "ok");
}

TEST_F(ThrowAwayMounts, ABadOptionLeavesTheOldMount) {
  ASSERT_EQ(mount_point("devpts", "newinstance"), "changed");
  EXPECT_THAT(mount_point("devpts", "nonsense"), HasSubstr("Error mounting"));
  EXPECT_EQ(mount_point("devpts", "newinstance"), "ok");
}

TEST_F(Tuning, GitGetsPastAHeadThatNamesNoCommit) {
  const std::string origin = at("origin");
  ASSERT_TRUE(ask_program({"git", "init", "--initial-branch=main", origin}));
  ASSERT_TRUE(ask_program({"git", "-C", origin, "-c", "user.name=A", "-c", "user.email=a@b",
                           "commit", "--allow-empty", "--message=One"}));
  ASSERT_TRUE(ask_program({"git", "-C", origin, "symbolic-ref", "HEAD", "refs/heads/gone"}));
  const auto check_out = [&](const char* folder, const char* version) {
    return outcome("git", {{"repo", origin}, {"dest", at(folder)}, {"version", version}});
  };
  EXPECT_EQ(check_out("new", "main"), "changed");
  EXPECT_THAT(check_out("retried", "HEAD"), HasSubstr("name a branch"));
  EXPECT_EQ(check_out("retried", "main"), "changed");
  EXPECT_EQ(check_out("retried", "main"), "ok");
}

TEST_F(Tuning, GitsOptionsForSshAreNoShellText) {
  const std::string ssh =
      put("my ssh", "#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$0.log\"\nexit 1\n", 0755);
  const std::string key = "/a key; echo 'x' `echo y`";
  const data::Dict result = run_call({.module = "git",
                                      .arguments = {{"repo", "toy.invalid:repo"},
                                                    {"clone", false},
                                                    {"key_file", key},
                                                    {"ssh_opts", "-o 'A=b c' ; $(echo)"}},
                                      .environment = {{"GIT_SSH_COMMAND", shell_quote(ssh)}}});
  EXPECT_THAT(outcome(result), HasSubstr("Failed to read the remote repository"));
  EXPECT_THAT(read_file(ssh + ".log"),
              testing::StartsWith("-o\nA=b c\n;\n$(echo)\n-o\nBatchMode=yes\n-i\n" + key + '\n'));
}

}  // namespace
}  // namespace drover::modules
