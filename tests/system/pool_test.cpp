// The pool provider, as its user sees it, on throw-away servers with real sshd.

#include <unistd.h>

#include <csignal>

#include "provider/pool/pool_file.hpp"
#include "support/servers/servers.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class PoolCommands : public System {
 protected:
  PoolCommands() : System("pool") {}

  /// "a used", for each host.
  Words host_states() const {
    Words states;
    const Json listing = parse_json(drover("pool --format json"));
    for (const Json& host : listing.at("hosts").as_array()) {
      states.push_back(text_at(host, "/name") + " " + text_at(host, "/state"));
    }
    return states;
  }
};

TEST_F(PoolCommands, EnrolHostsWithTheLoginsThatAPlayWouldUse) {
  write_file(folder / "key", "");
  write_file(folder / "ssh.cfg", "");
  write_file(folder / "hosts.ini",
             "[web]\r\n"
             "web[1:2] ansible_host='{{ inventory_hostname }}.test' ansible_port=2222\r\n"
             "[edge:children]\r\nweb\r\n"
             "[web:vars]\r\nansible_user=deploy\r\nansible_ssh_private_key_file=key\r\n"
             "ansible_ssh_common_args='-F ssh.cfg -J gate'\r\n"
             "[other]\r\nwin ansible_connection=winrm ansible_user=admin ansible_password=x\r\n"
             "old ansible_password=hunter2\r\n");
  EXPECT_THAT(refusal("pool add all -i hosts.ini"), HasSubstr("win has the connection 'winrm'"));
  EXPECT_THAT(refusal("pool add old -i hosts.ini"),
              AllOf(HasSubstr("password"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(refusal("pool add none -i hosts.ini"), HasSubstr("no host of the inventory"));
  EXPECT_THAT(refusal("pool add ssh:a -i hosts.ini"), HasSubstr("--inventory is not for"));
  EXPECT_THAT(host_states(), IsEmpty());

  drover("pool add 'edge:!web1' -i hosts.ini");
  const provider::PoolHost host = provider::PoolFile(home.root()).read().at(0);
  EXPECT_THAT(host.groups, ElementsAre("edge", "web"));
  EXPECT_EQ(host.login,
            (provider::PoolLogin{.address = "web2.test",
                                 .port = 2222,
                                 .user = "deploy",
                                 .key_file = folder / "key",
                                 .arguments = {"-F", folder / "ssh.cfg", "-J", "gate"}}));
  drover("pool remove edge");
  EXPECT_THAT(host_states(), IsEmpty());
}

TEST_F(PoolCommands, ADryRunNamesEachHostWithNoController) {
  drover("pool add ssh:a ssh:b");
  drover("pool add ssh:c --group web");
  EXPECT_THAT(drover(up("applications:\n"
                        "  db: {charm: ./db, num_units: 3}\n"
                        "  web: {charm: ./web, num_units: 2, to: [web, a]}\n") +
                     " --dry-run"),
              AllOf(HasSubstr("host b for db"), HasSubstr("host c for web"),
                    HasSubstr("host a for web"), HasSubstr("no host for 2 machines of db")));
  EXPECT_THAT(refusal(up("applications: {db: {charm: ./db, num_units: 1, to: group=wbe}}")),
              AllOf(HasSubstr("bundle.yaml:1"), HasSubstr("did you mean 'web'?")));
  EXPECT_THAT(host_states(), ElementsAre("a free", "b free", "c free"));
  EXPECT_FALSE(home.access());
}

TEST_F(PoolCommands, AreRefusedOnAnotherProvider) {
  drover("bootstrap --provider plain");
  EXPECT_THAT(refusal("pool add ssh:a"), HasSubstr("--provider pool"));
  EXPECT_THAT(refusal("add-machine ssh:a"), HasSubstr("--provider pool"));
  EXPECT_THAT(refusal("deploy ./db --to host=a"), HasSubstr("--provider pool"));
}

TEST_F(PoolCommands, ShowOnEachMachineThatThePoolIsEmptyOrCannotBeRead) {
  bootstrap();
  drover("add-machine");
  EXPECT_THAT(refusal("wait"), HasSubstr("the pool is empty"));

  const fs::path file = home.root() / "pool/hosts.json";
  write_file(file, "{");
  drover("add-model other");
  drover("add-machine");
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("machine 0"), HasSubstr("hosts.json is damaged")));
  fs::remove(file);
}

class OnServers : public PoolCommands {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "servers need root";
    PoolCommands::SetUp();
  }

  void bootstrap_pool() const {
    drover("bootstrap --provider pool --provider-option ssh-config=" +
           servers->ssh_config().string());
  }

  std::optional<test::Servers> servers;
};

TEST_F(OnServers, AControllerKilledAfterAClaimTakesTheSameHostAndAFailingOneStopsNoOther) {
  servers.emplace();
  const test::Server& first = servers->add();
  test::Server& second = servers->add();
  const Gate gate(folder / "ssh");
  fs::create_directory(folder / "bin");
  write_file(folder / "bin/ssh", fmt::format("#!/bin/sh\nrm \"$0\"; {}; exit 255\n", gate.script()),
             0755);
  bootstrap_pool();
  drover("add-machine ssh:" + first.address());
  gate.await_arrival();
  EXPECT_EQ(status().at("/machines/0/instance-id"), "");
  end_process(controller_pid(), SIGKILL);
  gate.open();

  drover("pool add ssh:guest@" + second.address());
  bootstrap();
  drover("add-machine");
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("machine 1"), HasSubstr("NOPASSWD")));
  change("pool add ssh:admin@" + second.address());
  EXPECT_EQ(drover("ssh 0 hostname"), "server0\n");
  EXPECT_THAT(refusal("pool remove " + second.address()), HasSubstr("in use, as machine 1"));
  change("deploy ./db --to " + first.address());
  EXPECT_EQ(status().of_unit("db/0", "machine"), "0");

  second.cut_power();
  change("remove-machine 1 --force --no-prompt");
  EXPECT_THAT(host_states(), ElementsAre("10.77.0.10 used", "10.77.0.11 releasing"));
  EXPECT_THAT(refusal("add-machine ssh:" + second.address()), HasSubstr("drover pool reuse"));
  EXPECT_THAT(attempt("kill-controller --no-prompt").said(), HasSubstr("still on host 10.77.0.11"));
  second.boot();
  drover("pool reuse all");
  EXPECT_EQ(second.run("systemctl is-active drover-agent || true"), "inactive");
  EXPECT_THAT(host_states(), ElementsAre("10.77.0.10 free", "10.77.0.11 free"));
}

TEST_F(OnServers, ABackupBringsThePoolToANewHomeAndTakesNoHostThatWasClaimedSince) {
  servers.emplace();
  const test::Server& first = servers->add();
  const test::Server& second = servers->add();
  bootstrap_pool();
  drover(fmt::format("pool add ssh:{} ssh:{}", first.address(), second.address()));
  change("deploy ./db");
  drover("backup monday");
  drover("add-model later");
  change("add-machine");
  const std::string newer_config = second.run("cat /var/lib/drover/agent/agent.json");
  end_process(controller_pid(), SIGKILL);
  remove_tree(home.root());

  drover("restore monday --listen 127.0.0.2:0");
  change("bootstrap");
  EXPECT_EQ(exec("db/0", "hostname"), "server0");
  drover("add-machine");
  EXPECT_THAT(refusal("wait"), HasSubstr(second.address()));
  change("remove-machine 1 --force --no-prompt");
  EXPECT_EQ(second.run("cat /var/lib/drover/agent/agent.json"), newer_config);
  EXPECT_EQ(second.run("systemctl is-active drover-agent"), "active");
}

class ShopOnPool : public OnServers {
 protected:
  ShopOnPool() { patience = 8min; }

  /// The servers have no way out, so the charms' packages are put where apt looks first.
  void download_packages() const {
    fs::create_directories(folder / "packages/partial");
    const Ended ended =
        Program({.argv = {"apt-get", "install", "-qq", "--download-only", "--no-install-recommends",
                          "-o", "Debug::NoLocking=true", "-o",
                          "Dir::Cache::archives=" + (folder / "packages").string(), "haproxy",
                          "redis-server", "redis-tools", "python3-redis"}})
            .finish();
    ASSERT_EQ(ended.status, 0) << ended.said();
  }

  void boot_with_packages(test::Server& server) const {
    server.boot(fmt::format("cp -r {}/packages/. /var/cache/apt/archives", folder.string()));
  }

  /// The first is behind a jump host, and the last is switched off.
  void enrol_four_servers() {
    for (int number = 0; number < 4; ++number) hosts.push_back(&servers->add_switched_off());
    for (int number = 0; number < 3; ++number) boot_with_packages(*hosts[number]);
    jump_host = &servers->add();
    servers->hide(*hosts[0]);
    write_file(folder / "hosts.ini",
               fmt::format("[shop]\n"
                           "hidden ansible_host=10.77.0.10 ansible_ssh_common_args='-J {}'\n"
                           "rooted ansible_host=10.77.0.11 ansible_user=root\n"
                           "usual ansible_host=10.77.0.12\n"
                           "late ansible_host=10.77.0.13\n",
                           jump_host->address()));
    drover("pool add shop -i hosts.ini");
  }

  void bring_up() {
    const std::string arguments = "up " + shell_quote(DROVER_SOURCE_DIR "/examples/shop");
    bootstrap_pool();
    EXPECT_THAT(drover(arguments + " --dry-run"),
                AllOf(HasSubstr("host hidden for haproxy"), HasSubstr("host rooted for redis"),
                      HasSubstr("host usual for web"), HasSubstr("host late for web")));
    Program bringing_up = begin(arguments);
    bringing_up.await_words("does not answer yet: host late");
    boot_with_packages(*hosts[3]);
    const Ended ended = bringing_up.finish();
    ASSERT_EQ(ended.status, 0) << ended.said();
    EXPECT_THAT(ended.output, HasSubstr("http://10.77.0.10:8080/"));
  }

  /// The units that serve four visits.
  std::set<std::string> units_serving() const {
    std::set<std::string> units;
    for (int visit = 0; visit < 4; ++visit) {
      const std::string page = jump_host->run("curl -sSf --noproxy '*' http://10.77.0.10:8080/");
      units.insert(split(page, ' ').back());
    }
    return units;
  }

  bool redis_lets_in(const std::string& source = test::Servers::outside_address) const {
    return servers->lets_in(hosts[1]->address(), 6379, source);
  }

  void expect_the_firewall_to_guard() const {
    EXPECT_THAT(drover("status"), HasSubstr("keeps no firewall"));
    EXPECT_TRUE(redis_lets_in());
    hosts[1]->run("nft add table inet theirs; nft add chain inet theirs kept");

    change("model-config firewall=nftables");
    EXPECT_FALSE(redis_lets_in());
    EXPECT_FALSE(servers->lets_in(hosts[2]->address(), 8000));
    EXPECT_TRUE(servers->lets_in(hosts[0]->address(), 8080));
    EXPECT_TRUE(servers->lets_in(hosts[1]->address(), 22));
    EXPECT_THAT(units_serving(), ElementsAre("web/0", "web/1"));

    change(fmt::format("expose redis --to-cidrs {}/32", test::Servers::other_outside_address));
    EXPECT_TRUE(redis_lets_in(test::Servers::other_outside_address));
    EXPECT_FALSE(redis_lets_in());
    change("unexpose haproxy");
    EXPECT_FALSE(servers->lets_in(hosts[0]->address(), 8080));
  }

  void expect_to_reach_the_hidden_host() const {
    EXPECT_EQ(drover("ssh haproxy/0 hostname"), "server0\n");
    EXPECT_EQ(exec("haproxy/0", "unit-get private-address"), "10.77.0.10");
    write_file(folder / "note", "kept");
    drover("scp note haproxy/0:/srv/note");
    EXPECT_EQ(hosts[0]->run("cat /srv/note"), "kept");
  }

  void expect_a_release_to_leave_only_data() const {
    drover("kill-controller --no-prompt");
    EXPECT_THAT(host_states(), testing::Each(testing::EndsWith(" released")));
    for (const test::Server* host : hosts) {
      EXPECT_EQ(
          host->run(
              "ls -d /etc/systemd/system/drover-* /var/lib/drover/bin /usr/bin/juju-exec "
              "/var/lib/drover/agent/agent.json 2>/dev/null || true; pgrep drover-agent || true"),
          "");
    }
    EXPECT_EQ(hosts[1]->run("nft list tables"), "table inet theirs");
    EXPECT_EQ(hosts[1]->run("ls /var/lib/drover/agent/units"), "redis-0");
    EXPECT_EQ(hosts[0]->run("cat /srv/note"), "kept");
    EXPECT_TRUE(redis_lets_in());
  }

  std::vector<test::Server*> hosts;
  const test::Server* jump_host = nullptr;
};

TEST_F(ShopOnPool, ComesUpUnchangedBehindAFirewall) {
  ASSERT_NO_FATAL_FAILURE(download_packages());
  servers.emplace();
  enrol_four_servers();
  ASSERT_NO_FATAL_FAILURE(bring_up());
  expect_the_firewall_to_guard();

  end_process(controller_pid(), SIGKILL);
  change("bootstrap");
  expect_to_reach_the_hidden_host();
  expect_a_release_to_leave_only_data();
}

}  // namespace
}  // namespace drover::system
