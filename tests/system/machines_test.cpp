#include <csignal>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "system/support/fixture.hpp"
#include "system/support/footprint.hpp"

namespace drover::system {
namespace {

class Machines : public OnEachProvider {
 protected:
  /// Two units, whose hooks have each left a daemon behind.
  void deploy_daemons() const {
    cue("db", "install", "echo $JUJU_UNIT_NAME >>installed");
    cue("db", "start", "setsid sleep 1000 </dev/null >/dev/null 2>&1 & echo $! >daemon");
    bootstrap();
    change("deploy ./db -n 2");
  }

  void expect_nothing_left_after_kill(const Footprint& footprint) const {
    Words kinds;
    for (const std::string& line : footprint.remains()) kinds.push_back(split(line, ' ').front());
    const Words expected =
        provider == "local" ? Words{"process", "mount", "namespace", "cgroup"} : Words{"process"};
    EXPECT_THAT(kinds, testing::IsSupersetOf(expected));

    drover("kill-controller --no-prompt");
    EXPECT_THAT(footprint.remains(), IsEmpty());
  }
};

TEST_P(Machines, LeaveNothingAfterKillController) {
  deploy_daemons();
  drover("add-model other");
  change("add-machine");
  EXPECT_THAT(refusal("kill-controller"), HasSubstr("nothing was removed"));
  expect_nothing_left_after_kill(Footprint(home, instances()));
}

TEST_P(Machines, LeaveNothingAfterKillControllerEvenIfItWasDead) {
  deploy_daemons();
  end_process(controller_pid(), SIGKILL);
  expect_nothing_left_after_kill(Footprint(home, instances()));
}

TEST_P(Machines, OutliveTheControllerAndComeBackAfterAReboot) {
  deploy_daemons();
  const std::string address = status().of_unit("db/0", "public-address");
  const Descriptor keeper = watch_process(instance_of("0").keeper().value());
  end_process(controller_pid(), SIGKILL);
  change("bootstrap");
  EXPECT_FALSE(has_ended(keeper));
  EXPECT_EQ(exec("db/0", "cat /proc/$(cat daemon)/comm"), "sleep");

  cut_power();
  change("bootstrap");
  EXPECT_THAT(machines_with_instances(), ElementsAre("0", "1"));
  EXPECT_EQ(exec("db/0", "cat installed"), "db/0");
  EXPECT_EQ(status().of_unit("db/0", "public-address"), address);
  EXPECT_EQ(status().workload("db/1"), "active: started");
}

INSTANTIATE_TEST_SUITE_P(On, Machines, testing::Values("plain", "local"),
                         [](const auto& name) { return name.param; });

class LocalMachines : public System {
 protected:
  LocalMachines() : System("local") {}
};

TEST_F(LocalMachines, RunSystemdAndNeitherSeeTheHomeNorChangeTheHost) {
  bootstrap();
  change("deploy ./db");
  EXPECT_EQ(exec("db/0", "cat /proc/1/comm; id -u"), "systemd\n0");
  EXPECT_EQ(exec("db/0", "ls -A " + home.root().string()), "");
  EXPECT_EQ(exec("db/0", "tail -n 1 $(cat stage)/journals/db-0"), "start");
  EXPECT_THAT(journal("db/0"), IsEmpty());
}

TEST_F(LocalMachines, RebootWhenAHookAsksAndGoOn) {
  // /run is empty after each boot.
  cue("db", "install",
      "[ -e asked ] || { touch asked /run/first; juju-reboot --now; }; ls /run >run-at-install");
  cue("db", "config-changed", "touch /run/second; juju-reboot");
  bootstrap();
  change("deploy ./db");
  EXPECT_THAT(exec("db/0", "cat run-at-install; ls /run"),
              Not(testing::ContainsRegex("first|second")));
  EXPECT_EQ(exec("db/0", "echo $(cat $(cat stage)/journals/db-0)"),
            "install leader-elected config-changed start");
}

TEST_F(LocalMachines, HaveStorageWhereTheCharmWantsItForAnyUser) {
  write_charm("disk", "storage: {data: {type: filesystem, location: /srv/rows}}");
  cue("disk", "data-storage-attached", R"(chown nobody "$JUJU_STORAGE_LOCATION/")");
  bootstrap();
  change("deploy ./disk");
  drover("ssh nobody@disk/0 'echo mine >/srv/rows/file'");
  EXPECT_EQ(exec("disk/0", "stat -c %U $(storage-get -s data/0 location)/file"), "nobody");
}

TEST_F(LocalMachines, LetADaemonUseHookToolsThroughJujuExec) {
  bootstrap();
  change("deploy ./db");
  drover("ssh 0 \"/usr/bin/juju-exec -u db/0 'status-set blocked from-cron'\"");
  EXPECT_EQ(status().workload("db/0"), "blocked: from-cron");
}

TEST_F(LocalMachines, TakeTheModelsSshKeysBesideTheirOwn) {
  const std::string key = "ssh-ed25519 " +
                          to_base64(std::string("\0\0\0\vssh-ed25519", 15) + std::string(36, 'k')) +
                          " me@desk";
  bootstrap();
  change("deploy ./db");
  exec("db/0", "mkdir -p /root/.ssh; printf own >/root/.ssh/authorized_keys");
  EXPECT_THAT(refusal("add-ssh-key 'ssh-rsa AAAA'"), HasSubstr("not an OpenSSH public key"));

  change("add-ssh-key " + shell_quote(key));
  EXPECT_THAT(exec("db/0", "cat /root/.ssh/authorized_keys"), testing::StartsWith("own\n" + key));
  EXPECT_THAT(drover("ssh-keys"), testing::MatchesRegex("SHA256:.{43} me@desk\n"));
  change("remove-ssh-key me@desk");
  EXPECT_EQ(exec("db/0", "cat /root/.ssh/authorized_keys"), "own");
}

}  // namespace
}  // namespace drover::system
