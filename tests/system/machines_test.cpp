#include <csignal>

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

}  // namespace
}  // namespace drover::system
