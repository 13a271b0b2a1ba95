// Models on a real LXD.

#include <unistd.h>

#include <csignal>

#include "support/etcd_cluster.hpp"
#include "support/lxd_server.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

constexpr const char* pair_for_lxd = R"(applications:
  db: {charm: ./db, num_units: 1}
  web: {charm: ./web, num_units: 1, min_units: 1}
relations:
  - [web, db]
)";

class ModelOnLxd : public System {
 protected:
  ModelOnLxd() : System("lxd") {}

  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "LXD needs root";
    System::SetUp();
    server.emplace();
    unsetenv("LXD_SOCKET");
    setenv("LXD_DIR", server->folder().c_str(), 1);
    setenv("no_proxy", "127.0.0.1", 1);
    // The charms keep their journals here, and a container's root is nobody on this host.
    for (const char* name : {"cues", "heard", "journals"}) {
      fs::permissions(folder / name, fs::perms::all);
      lxc(fmt::format("profile device add default {0} disk source={1}/{0} path={1}/{0}", name,
                      folder.string()));
    }
  }

  std::string lxc(const std::string& arguments) const { return server->lxc(arguments); }
  void bootstrap_on_socket() const {
    drover("bootstrap --provider lxd --provider-option image=test");
  }

  std::string container_of(const std::string& machine) const {
    return status().at("/machines/" + machine + "/instance-id");
  }

  void expect_no_sanitizer_report_in(const std::string& container) const {
    EXPECT_THAT(lxc("file pull " + container + "/var/log/drover-agent.log -"),
                Not(testing::ContainsRegex("Sanitizer|runtime error:|a bug in")));
  }

  std::optional<test::LxdServer> server;
  std::optional<test::EtcdCluster> etcd;
};

TEST_F(ModelOnLxd, APairSettlesIsReachedHealsAndLeavesNothing) {
  lxc("init test bystander");
  bootstrap_on_socket();
  drover(up(pair_for_lxd));
  EXPECT_THAT(heard("web/0"), Contains("hello from db/0"));
  EXPECT_THAT(heard("db/0"), Contains("hello from web/0"));
  EXPECT_EQ(faults_in_order("web/0"), "");

  exec("db/0", "systemd-run --quiet socat TCP-LISTEN:5432,fork EXEC:hostname");
  EXPECT_EQ(
      exec("web/0",
           "socat -u TCP:$(relation-get -r 0 private-address db/0):5432,retry=100,interval=0.1 -"),
      container_of("0"));

  const Ended ended = attempt("ssh db/0 'tr a-z A-Z; exit 7'", "quiet");
  EXPECT_EQ(ended.output, "QUIET");
  EXPECT_EQ(ended.status, 7);
  write_file(folder / "note", "text");
  drover("scp note web/0:/root/note");
  EXPECT_EQ(lxc("file pull " + container_of("1") + "/root/note -"), "text");

  // One that was stopped comes back with the controller, and one that was deleted is replaced.
  const std::string stopped = container_of("0");
  const std::string deleted = container_of("1");
  expect_no_sanitizer_report_in(deleted);
  end_process(controller_pid(), SIGTERM);
  lxc("stop --force " + stopped);
  change("bootstrap");
  lxc("delete --force " + deleted);
  drover("wait");
  EXPECT_THAT(status().units(), ElementsAre("db/0", "web/1"));
  EXPECT_THAT(heard("db/0"), Contains("hello from web/1"));
  EXPECT_THAT(server->instances(), ElementsAre("bystander", stopped, container_of("2")));
  expect_no_sanitizer_report_in(stopped);

  change("remove-application web --no-prompt");
  EXPECT_THAT(server->instances(), ElementsAre("bystander", stopped));
  drover("kill-controller --no-prompt");
  EXPECT_THAT(server->instances(), ElementsAre("bystander"));
}

TEST_F(ModelOnLxd, AControllerKilledDuringAStartNeitherLeaksNorDoubles) {
  // LXD runs this hook as it starts a container, which the controller has not recorded by then.
  const Gate starting(folder / "starting");
  write_file(folder / "hook", "#!/bin/sh\n" + starting.script() + "\n", 0755);
  lxc(fmt::format("profile set default raw.lxc=lxc.hook.pre-start={}/hook", folder.string()));
  bootstrap_on_socket();
  const auto kill_during_a_start = [&] {
    drover("add-machine");
    starting.await_arrival();
    end_process(controller_pid(), SIGKILL);
    drover("bootstrap");
  };

  kill_during_a_start();
  EXPECT_EQ(container_of("0"), "");
  starting.open();
  drover("wait");
  EXPECT_THAT(server->instances(), ElementsAre(container_of("0")));

  kill_during_a_start();
  drover("remove-machine 1 --no-prompt");
  starting.open();
  drover("wait");
  EXPECT_THAT(server->instances(), ElementsAre(container_of("0")));
}

TEST_F(ModelOnLxd, OverTlsAQuotaStopsNoOtherMachineAndAnotherHomeTakesOver) {
  const Ended made =
      Program({.argv = {"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                        "/CN=drover", "-keyout", "client.key", "-out", "client.crt"},
               .directory = folder})
          .finish();
  ASSERT_EQ(made.status, 0) << made.said();
  lxc(fmt::format("config trust add {}/client.crt", folder.string()));
  lxc("project set default limits.memory=8GiB");
  const std::string over_tls = fmt::format(
      "bootstrap --provider lxd --provider-option image=test --provider-option url={} "
      "--provider-option client-cert=client.crt --provider-option client-key=client.key "
      "--provider-option server-cert={}",
      test::LxdServer::url, server->certificate().string());
  EXPECT_THAT(refusal(over_tls), HasSubstr("--listen IP:PORT"));
  drover(fmt::format("{} --listen {}:0 --store {}", over_tls, test::LxdServer::bridge_address,
                     etcd.emplace().location().url));

  drover("add-machine");
  begin("status --watch").await_words("give the machine a constraint");
  drover("deploy ./db --constraints mem=2G");
  begin("status --watch").await_words("active");
  EXPECT_EQ(lxc("config device list " + container_of("1")), "");

  drover("remove-machine 0 --no-prompt");
  replace_controller();
  EXPECT_EQ(exec("db/0", "hostname"), container_of("1"));
  drover("kill-controller --no-prompt");
  EXPECT_THAT(server->instances(), IsEmpty());
}

}  // namespace
}  // namespace drover::system
