#include <gmock/gmock.h>
#include <sched.h>
#include <sys/mount.h>

#include "base/files.hpp"
#include "modules/run.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

using testing::HasSubstr;

/// The host's real tools, in a mount namespace where all that they write is thrown away.
class ThrowAwayAccounts : public testing::Test {
 protected:
  void SetUp() override {
    if (unshare(CLONE_NEWNS) != 0) GTEST_SKIP() << "this needs root";
    ASSERT_EQ(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
    for (const fs::path& folder : {scratch.path(), fs::path("/var/log"), fs::path("/var/mail")}) {
      ASSERT_TRUE(cover(folder, "tmpfs", ""));
    }
    fs::create_directory(scratch.path() / "upper");
    fs::create_directory(scratch.path() / "work");
    const std::string layers =
        fmt::format("lowerdir=/etc,upperdir={0}/upper,workdir={0}/work", scratch.path().string());
    ASSERT_TRUE(cover("/etc", "overlay", layers));
  }

  void TearDown() override {
    for (const fs::path& folder : covered) umount2(folder.c_str(), MNT_DETACH);
  }

  bool cover(const fs::path& folder, const char* type, const std::string& options) {
    if (mount(type, folder.c_str(), type, 0, options.c_str()) != 0) return false;
    covered.push_back(folder);
    return true;
  }

  /// Expects check mode to predict a change, the run to make it, and a second run to make none.
  static data::Dict converge(const std::string& module, const data::Dict& arguments) {
    const Call call{.module = module, .arguments = arguments};
    EXPECT_TRUE(
        run_call({.module = module, .arguments = arguments, .check_mode = true}).get("changed") ==
        true);
    data::Dict result = run_call(call);
    EXPECT_FALSE(result.contains("failed")) << result.get("msg").as_string();
    EXPECT_TRUE(result.get("changed") == true);
    EXPECT_TRUE(run_call(call).get("changed") == false);
    return result;
  }

  TemporaryFolder scratch;
  std::vector<fs::path> covered;
};

TEST_F(ThrowAwayAccounts, AGroupComesChangesAndGoes) {
  EXPECT_EQ(converge("group", {{"name", "crew"}, {"gid", 60301}}).get("gid").as_int(), 60301);
  converge("group", {{"name", "crew"}, {"gid", 60302}});
  EXPECT_THAT(read_file("/etc/group"), HasSubstr("crew:x:60302:"));
  converge("group", {{"name", "crew"}, {"state", "absent"}});
  EXPECT_THAT(read_file("/etc/group"), testing::Not(HasSubstr("crew")));
}

TEST_F(ThrowAwayAccounts, AUserComesChangesAndGoes) {
  const std::string home = scratch.path() / "home";
  converge("group", {{"name", "crew"}});
  converge("user", {{"name", "tester"}, {"uid", 60301}, {"home", home}, {"password", "$6$a$b"}});
  EXPECT_THAT(read_file("/etc/shadow"), HasSubstr("tester:$6$a$b:"));

  converge("user", {{"name", "tester"}, {"groups", "crew"}, {"shell", "/bin/false"}});
  converge("user", {{"name", "tester"}, {"groups", "users"}, {"append", true}});
  EXPECT_THAT(read_file("/etc/group"), testing::ContainsRegex("crew:x:[0-9]+:tester"));
  converge("user", {{"name", "tester"}, {"password", "$6$a$b"}, {"password_lock", true}});
  EXPECT_THAT(read_file("/etc/shadow"), HasSubstr("tester:!$6$a$b:"));

  remove_tree(home);
  converge("user", {{"name", "tester"}});
  EXPECT_TRUE(fs::is_directory(home));
  converge("user", {{"name", "tester"}, {"state", "absent"}, {"remove", true}});
  EXPECT_FALSE(fs::exists(home));
}

TEST_F(ThrowAwayAccounts, LockingLeavesThePasswordsAge) {
  converge("user", {{"name", "tester"}, {"create_home", false}, {"password", "$6$a$b"}});
  ASSERT_TRUE(ask_program({"chage", "-d", "100", "tester"}));
  converge("user", {{"name", "tester"},
                    {"create_home", false},
                    {"password_lock", true},
                    {"password_expire_account_disable", 3},
                    {"expires", 86400 * 200 + 5}});
  EXPECT_THAT(read_file("/etc/shadow"), testing::ContainsRegex("tester:![^:]+:100:.*:3:200:"));
}

TEST_F(ThrowAwayAccounts, AGeneratedKeyHasItsPassphrase) {
  const std::string home = scratch.path() / "deep/home";
  converge("user", {{"name", "tester"},
                    {"home", home},
                    {"generate_ssh_key", true},
                    {"ssh_key_type", "ed25519"},
                    {"ssh_key_passphrase", "open sesame"}});
  const std::string key = home + "/.ssh/id_ed25519";
  EXPECT_EQ(own_status(key)->st_uid, own_status(home)->st_uid);
  const std::string copy = scratch.path() / "key";
  write_file(copy, read_file(key), 0600);
  EXPECT_FALSE(ask_program({"ssh-keygen", "-y", "-P", "", "-f", copy}));
  EXPECT_EQ(ask_program({"ssh-keygen", "-y", "-P", "open sesame", "-f", copy}),
            read_file(key + ".pub"));
}

TEST_F(ThrowAwayAccounts, ANameOfDigitsIsNotTakenForAnId) {
  for (const Call& call :
       {Call{.module = "user", .arguments = {{"name", 0}, {"shell", "/bin/false"}}},
        Call{.module = "group", .arguments = {{"name", 0}, {"gid", 60301}}},
        Call{.module = "authorized_key", .arguments = {{"user", 0}, {"key", ""}}}}) {
    EXPECT_TRUE(run_call(call).contains(needs_python_field)) << call.module;
  }
}

TEST_F(ThrowAwayAccounts, NamesAndHashesCannotReachAnotherAccount) {
  for (const data::Dict& arguments :
       {data::Dict{{"name", "-D"}}, data::Dict{{"name", "tester"}, {"password", "x\nroot:y"}}}) {
    const data::Dict result = run_call({.module = "user", .arguments = arguments});
    EXPECT_TRUE(result.get("failed") == true && result.get("changed") == false);
  }
}

}  // namespace
}  // namespace drover::modules
