#include "agent/system/system_host.hpp"

#include <sched.h>

#include <csignal>

#include "agent/system/leftovers.hpp"
#include "async/loop.hpp"
#include "charm/archive.hpp"
#include "support/expect.hpp"

namespace drover::agent {
namespace {

using testing::HasSubstr;

class RealMachine : public testing::Test {
 protected:
  RealMachine() {
    write_file(source.path() / "metadata.yaml", "name: web");
    fs::create_directory(source.path() / "hooks");
    write_file(source.path() / "hooks/install", "#!/bin/sh\necho \"in $PWD\"\nexit 3\n", 0755);
    host.deploy({.unit = "web/0", .serial = 1});
    install("first");
  }

  void install(const std::string& id) {
    loop.run(host.install_charm("web/0", id, charm::load_archive(source.path()).bytes));
  }

  fs::path charm_folder() const { return folder.path() / "units/web-0/charm"; }

  int run_install() {
    return loop.run(host.run(
        {.unit = "web/0", .hook = "install", .streams = {.output = [&](std::string_view more) {
                                               output += more;
                                             }}}));
  }

  async::Loop loop;
  SecureRandom random;
  TemporaryFolder source;
  TemporaryFolder folder;
  SystemHost host{folder.path(), random};
  std::string output;
};

TEST_F(RealMachine, RunsAHookInItsCharmAndPrefersDispatch) {
  EXPECT_FALSE(host.has_hook("web/0", "start"));
  EXPECT_EQ(run_install(), 3);
  EXPECT_EQ(output, "in " + charm_folder().string() + "\n");

  write_file(charm_folder() / "dispatch", "#!/bin/sh\n", 0755);
  EXPECT_TRUE(host.has_hook("web/0", "start"));
  EXPECT_EQ(run_install(), 0);
}

TEST_F(RealMachine, NamesWhyAHookCannotRun) {
  for (const auto& [script, cause] :
       std::map<std::string, std::string>{{"#!/bin/sh\r\n", "CRLF"},
                                          {"\xEF\xBB\xBF#!/bin/sh\n", "byte order mark"},
                                          {"#! /no/such/shell -e\n", "has no /no/such/shell"}}) {
    write_file(charm_folder() / "hooks/install", script, 0755);
    EXPECT_THAT(test::error_of([&] { run_install(); }).message(), HasSubstr(cause));
  }
}

TEST_F(RealMachine, ARefreshReplacesTheCharmsFilesAndKeepsThoseThatHooksMade) {
  write_file(charm_folder() / ".unit-state.db", "deferred events");
  fs::remove(source.path() / "hooks/install");
  write_file(source.path() / "hooks/start", "#!/bin/sh\n", 0755);
  install("second");
  EXPECT_EQ(host.charm_id("web/0"), "second");
  EXPECT_FALSE(host.has_hook("web/0", "install"));
  EXPECT_TRUE(host.has_hook("web/0", "start"));
  EXPECT_EQ(read_file(charm_folder() / ".unit-state.db"), "deferred events");
}

TEST_F(RealMachine, KeepsStorageUntilItIsDestroyed) {
  host.attach_storage("data/0", {});
  const fs::path file = fs::path(host.storage_path("data/0", "")) / "rows";
  write_file(file, "kept");
  host.detach_storage("data/0", "");
  loop.run(host.recall("web/0"));
  EXPECT_EQ(read_file(file), "kept");
  loop.run(host.destroy_storage("data/0"));
  EXPECT_FALSE(fs::exists(file.parent_path()));
}

TEST_F(RealMachine, FindsItsUnitsAgainUntilTheyAreRecalled) {
  EXPECT_EQ(SystemHost(folder.path(), random).deployments().at("web/0").serial, 1);
  loop.run(host.recall("web/0"));
  EXPECT_TRUE(fs::is_empty(folder.path() / "units"));
}

TEST_F(RealMachine, KnowsTheSubnetOfAnAddress) {
  EXPECT_EQ(host.interface_of("127.9.9.9").cidr, "127.0.0.0/8");
  EXPECT_EQ(host.interface_of("127.9.9.9").name, "lo");
}

/// Starts a stand-in for what a hook left, and gives how it ended: SIGKILL if it was found.
int fate_of_leftover(const std::string& marked_secret, const std::string& own_secret) {
  const TemporaryFolder folder;
  const RunningMark mark(folder.path() / "running", marked_secret);
  const pid_t pid = start_process({.argv = {"/bin/sleep", "600"},
                                   .environment = Environment{{"JUJU_CONTEXT_ID", own_secret}},
                                   .prepare = [&] { return mark.sign_as_child(); }},
                                  {});
  // The environment of a program that is still being loaded reads as empty.
  while (read_file(fmt::format("/proc/{}/environ", pid)).empty()) sched_yield();
  kill_leftovers(folder.path() / "running");
  kill(pid, SIGTERM);
  return reap_process(pid) - 128;
}

TEST(Leftovers, AreKilledOnlyIfTheyAreTheHooks) {
  SecureRandom random;
  const std::string secret = random.token();
  EXPECT_EQ(fate_of_leftover(secret, secret), SIGKILL);
  EXPECT_EQ(fate_of_leftover(secret, random.token()), SIGTERM);
}

}  // namespace
}  // namespace drover::agent
