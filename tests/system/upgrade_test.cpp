// Agents follow their controller to another release.

#include <csignal>

#include "base/digest.hpp"
#include "base/kernel.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

constexpr const char* passes_only_the_check = "[ \"$1\" = --check ] && echo drover-agent runs";

class Upgrading : public System {
 protected:
  explicit Upgrading(std::string provider_name = "plain") : System(std::move(provider_name)) {
    const utsname host = kernel_names();
    const fs::path agent = fs::path("libexec/drover") / host.machine / "drover-agent";
    built_agent = program.parent_path().parent_path() / agent;
    released_agent = folder / "release" / agent;
  }

  /// Restarts the controller from a release of its own, whose agent `make` writes.
  void release(const std::function<void()>& make) {
    end_process(controller_pid(), SIGTERM);
    const fs::path released = folder / "release/bin/drover";
    if (program != released) {
      fs::create_directories(released.parent_path());
      fs::create_directories(released_agent.parent_path());
      fs::copy_file(program, released);
      program = released;
    }
    fs::remove(released_agent);
    make();
    bootstrap();
  }

  void release_script(const std::string& script) {
    release([&] { write_file(released_agent, "#!/bin/sh\n" + script + "\n", 0755); });
  }

  /// Gives its digest. Stripped, it has other content, and is far smaller.
  std::string release_working_agent() {
    release([&] { Program({.argv = {"strip", "-o", released_agent, built_agent}}).finish(); });
    return sha256(read_file(released_agent));
  }

  void await_log(const std::string& words) const {
    begin("debug-log --replay --tail").await_words(words);
  }

  std::string program_of(const std::string& unit) const {
    return exec(unit, "readlink \"$(command -v config-get)\"");
  }

  fs::path built_agent;
  fs::path released_agent;
};

TEST_F(Upgrading, HaltsAtAProgramThatFailsAndTakesAllToOneThatWorks) {
  bootstrap();
  change("deploy ./web -n 2");
  const Words installed{program_of("web/0"), program_of("web/1")};

  release_script(passes_only_the_check);
  await_log("halts the upgrade");
  drover("wait");
  EXPECT_THAT(drover("status"), testing::ContainsRegex("halted, and machine [01] is on its old"));
  EXPECT_EQ((Words{program_of("web/0"), program_of("web/1")}), installed);
  const std::string log = drover("debug-log --replay --no-tail");
  EXPECT_EQ(log.find("is to fetch"), log.rfind("is to fetch")) << log;

  release_script("echo no such library >&2; exit 127");
  await_log("no such library");

  const Gate first = hold("web/0", "config-changed");
  const Gate second = hold("web/1", "config-changed");
  const std::size_t hooks = journal("web/0").size();
  drover("config web title=Meanwhile");
  first.await_arrival();
  second.await_arrival();
  const std::string digest = release_working_agent();
  await_log("has fetched " + digest);
  EXPECT_THAT(drover("status"), testing::ContainsRegex("being upgraded, now on machine [01];"));
  first.open();
  second.open();
  await_log("machine 0 now runs");
  await_log("machine 1 now runs");
  drover("wait");
  EXPECT_THAT(drover("status"), Not(HasSubstr("upgrade")));
  EXPECT_THAT(drover("debug-log --replay --no-tail"), Not(HasSubstr("cut short")));
  for (const char* unit : {"web/0", "web/1"}) {
    EXPECT_THAT(program_of(unit), HasSubstr(digest));
    EXPECT_EQ(journal(unit).size(), hooks + 1);
  }
}

class UpgradingUnderSystemd : public Upgrading {
 protected:
  UpgradingUnderSystemd() : Upgrading("local") {}
};

TEST_F(UpgradingUnderSystemd, OutlastsAPowerCutAndIsWhatALaterFailureFallsBackTo) {
  bootstrap();
  change("deploy ./web");
  const std::string digest = release_working_agent();
  await_log("machine 0 now runs");

  cut_power();
  change("bootstrap");
  EXPECT_THAT(program_of("web/0"), HasSubstr(digest));

  release_script(passes_only_the_check);
  await_log("halts the upgrade");
  drover("wait");
  EXPECT_THAT(program_of("web/0"), HasSubstr(digest));
}

}  // namespace
}  // namespace drover::system
