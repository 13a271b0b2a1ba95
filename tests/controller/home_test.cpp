#include "controller/home/home.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/process.hpp"
#include "controller/home/invitation.hpp"
#include "support/expect.hpp"

namespace drover::controller {
namespace {

class Homes : public testing::Test {
 protected:
  std::vector<std::string> names_in_home() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(home.root())) {
      names.push_back(entry.path().filename());
    }
    return names;
  }

  TemporaryFolder scratch;
  Home home{scratch.path() / "home/"};
};

TEST_F(Homes, HaveNothingBeforeBootstrap) {
  EXPECT_FALSE(home.settings());
  EXPECT_FALSE(home.access());
  EXPECT_FALSE(home.controller_pid());
  EXPECT_NO_THROW(home.erase());
}

TEST_F(Homes, TakeAnySettingsUntilAControllerHasListened) {
  home.initialise({.provider = "local"});
  home.initialise({.provider = "plain"});
  EXPECT_EQ(home.settings().value().provider, "plain");
  EXPECT_FALSE(home.access());

  home.record_listening("127.0.0.1:4321");
  const Access first = home.access().value();
  home.initialise({.provider = "plain"});
  EXPECT_EQ(home.access().value().address, "127.0.0.1:4321");
  EXPECT_EQ(home.access().value().secret, first.secret);
  EXPECT_EQ(home.access().value().ca_certificate, first.ca_certificate);

  for (const HomeSettings& other :
       {HomeSettings{.provider = "local"},
        HomeSettings{.provider = "plain", .listen = "127.0.0.1:9"},
        HomeSettings{.provider = "plain", .provider_options = {{"region", "other"}}}}) {
    EXPECT_EQ(test::error_of([&] { home.initialise(other); }).kind(), ErrorKind::refused);
  }
}

TEST_F(Homes, KeepSecretsPrivateAndWithTheirOwner) {
  fs::create_directory(home.root());
  const uid_t owner = geteuid() == 0 ? 12345 : geteuid();
  ASSERT_EQ(chown(home.root().c_str(), owner, -1), 0);
  home.initialise({.provider = "plain"});
  for (const char* name : {"controller", "controller/credentials.json", "controller/drover.lock"}) {
    struct stat status{};
    ASSERT_EQ(stat((home.root() / name).c_str(), &status), 0) << name;
    EXPECT_EQ(status.st_uid, owner) << name;
    EXPECT_EQ(status.st_mode & 077, 0) << name;
  }
}

TEST_F(Homes, AreHeldByOneProcessUntilItIsKilled) {
  home.initialise({.provider = "plain"});
  Pipe holding = make_pipe();
  const pid_t holder = fork();
  if (holder == 0) {
    const HomeLock lock(home);
    // Asking must not lose the lock.
    write_all(holding.write.get(), home.controller_pid() == getpid() ? "yes" : "no");
    for (;;) pause();
  }
  holding.write = {};
  EXPECT_EQ(read_some(holding.read.get()), "yes");
  EXPECT_EQ(home.controller_pid(), holder);
  EXPECT_EQ(test::error_of([&] { const HomeLock lock(home); }).kind(), ErrorKind::already_exists);

  kill(holder, SIGKILL);
  reap_process(holder);
  EXPECT_FALSE(home.controller_pid());
  EXPECT_NO_THROW(const HomeLock lock(home));
}

TEST_F(Homes, EraseOnlyWhatDroverPutThere) {
  home.initialise({.provider = "plain"});
  fs::create_directories(home.machines_folder() / "model/0");
  for (const fs::path& file : {home.store_file(), home.controller_log(), home.current_model_file(),
                               home.root() / "notes.txt"}) {
    write_file(file, "text");
  }
  home.erase();
  EXPECT_THAT(names_in_home(), testing::ElementsAre("notes.txt"));
}

TEST_F(Homes, NeverClaimSomebodyElsesFolders) {
  fs::create_directories(home.machines_folder());
  write_file(home.machines_folder() / "inventory.txt", "text");
  EXPECT_EQ(test::error_of([&] { home.initialise({.provider = "plain"}); }).kind(),
            ErrorKind::refused);
  home.erase();
  EXPECT_TRUE(fs::exists(home.machines_folder() / "inventory.txt"));
}

TEST_F(Homes, KeepNoKeyOfAnInvitationThatCameToNothing) {
  const Invitation invitation{.ca_certificate = "theirs", .mark = "theirs", .controllers = {"a:1"}};
  home.initialise({.provider = "pool", .has_joined = true}, &invitation);
  EXPECT_EQ(home.authority().certificate, "theirs");
  home.initialise({.provider = "pool"});
  EXPECT_NE(home.authority().certificate, "theirs");
  EXPECT_NE(home.mark(), "theirs");
}

TEST_F(Homes, RememberControllersThatHaveStoppedBehindThoseThatRun) {
  home.initialise({.provider = "pool", .listen = "own:1"});
  home.record_peers({"a:1", "b:1"});
  home.record_peers({"b:1", "c:1"});
  EXPECT_THAT(home.controller_addresses(), testing::ElementsAre("own:1", "b:1", "c:1", "a:1"));
}

TEST_F(Homes, NameADamagedFile) {
  home.initialise({.provider = "plain"});
  write_file(home.root() / "controller/settings.json", "{");
  EXPECT_THAT(test::error_of([&] { home.settings(); }).message(),
              testing::HasSubstr("settings.json is damaged"));
}

}  // namespace
}  // namespace drover::controller
