// Controllers on hosts of their own: each has a network namespace and a home, and they share only
// etcd.

#include <unistd.h>

#include <csignal>

#include "base/digest.hpp"
#include "data/vault.hpp"
#include "support/etcd_cluster.hpp"
#include "support/servers/servers.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class ControllersOnHosts : public System {
 protected:
  struct ControllerHost {
    std::string ip;
    Descriptor network;
    controller::Home home;

    std::string address() const { return ip + ":17070"; }
  };

  ControllersOnHosts() : System("pool") {}

  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "servers need root";
    System::SetUp();
    servers.emplace();
    etcd.emplace(
        test::EtcdSettings{.demands_certificates = true, .ip = test::Servers::own_address});
    for (const std::string ip : {"10.77.0.4", "10.77.0.5", "10.77.0.6"}) {
      hosts.push_back({ip, servers->add_bare_host(ip), controller::Home(folder / ip)});
    }
  }

  void TearDown() override {
    for (const ControllerHost& host : hosts) {
      if (const auto pid = host.home.controller_pid()) end_process(*pid, SIGKILL);
      if (!HasFailure() || !fs::exists(host.home.controller_log())) continue;
      fmt::print("The log of {}:\n{}\n", host.ip, read_file(host.home.controller_log()));
    }
    launcher.clear();
    System::TearDown();
  }

  /// Commands run there from now on.
  void go_to(const ControllerHost& host) {
    launcher = {"nsenter", fmt::format("--net=/proc/{}/fd/{}", getpid(), host.network.get()), "env",
                "DROVER_HOME=" + host.home.root().string()};
  }

  void run_nft_on(const ControllerHost& host, const std::string& rules) {
    go_to(host);
    Words argv = launcher;
    argv.insert(argv.end(), {"nft", rules});
    ASSERT_EQ(Program({.argv = argv}).finish().status, 0);
  }

  /// It drops, without a word, all that comes from other hosts or goes to them.
  void cut_off(const ControllerHost& host) {
    run_nft_on(host,
               "table ip split {\n"
               "  chain in { type filter hook input priority 0; iif != lo drop; }\n"
               "  chain out { type filter hook output priority 0; oif != lo drop; }\n"
               "}");
  }

  void lose(const ControllerHost& host) {
    cut_off(host);
    end_process(host.home.controller_pid().value(), SIGKILL);
    remove_tree(host.home.root());
  }

  void enrol_with_a_vault(const test::Server& server) const {
    const data::VaultSecret key{"default", "the-password"};
    write_file(folder / "password", key.password);
    write_file(folder / "hosts.yml",
               fmt::format("all: {{hosts: {{first: {{ansible_host: {}, word: !vault {}}}}}}}",
                           server.address(), dump_json(Json(data::Vault::encrypt("sesame", key)))));
    drover("pool add first -i hosts.yml --vault-password-file password");
  }

  /// Its files for TLS to etcd are in its home, and so are lost with it.
  void bootstrap_first(const ControllerHost& host) const {
    const store::Location store = etcd->location();
    for (const fs::path file : {store.ca_file, store.certificate_file, store.key_file}) {
      fs::copy_file(file, host.home.root() / file.filename());
    }
    drover(fmt::format(
        "bootstrap --provider pool --provider-option ssh-config={0} --listen {1} --store {2} "
        "--store-ca {3}/ca.crt --store-cert {3}/client.crt --store-key {3}/client.key",
        servers->ssh_config().string(), host.address(), store.url, host.home.root().string()));
  }

  void join(const ControllerHost& host) {
    go_to(host);
    drover("bootstrap --join invitation --listen " + host.address());
    fs::remove(folder / "invitation");
  }

  void expect_bad_joins_to_be_refused(const ControllerHost& host) {
    EXPECT_EQ(fs::status(folder / "invitation").permissions(), fs::perms(0600));
    EXPECT_THAT(refusal("invite invitation"), HasSubstr("exists already"));
    go_to(host);
    const std::string joining = "bootstrap --join invitation";
    EXPECT_THAT(refusal(joining), HasSubstr("needs --listen"));
    EXPECT_THAT(refusal(joining + " --listen 127.0.0.1:0"), HasSubstr("cannot be one of several"));
    EXPECT_THAT(refusal(joining + " --provider ec2"), HasSubstr("has the provider 'pool'"));
    const std::string whole = read_file(folder / "invitation");
    write_file(folder / "cut", whole.substr(0, whole.size() / 2));
    EXPECT_THAT(refusal("bootstrap --join cut"), HasSubstr("is damaged"));
    EXPECT_FALSE(fs::exists(host.home.root()));
    write_file(folder / "invitation", "\xEF\xBB\xBF" + trim(whole) + "\r\n\r\n");
  }

  /// By key.
  std::map<std::string, std::string> all_in_etcd() const {
    JsonObject answer = etcd->ask("kv/range", {{"key", "AA=="}, {"range_end", "AA=="}});
    std::map<std::string, std::string> values;
    for (const Json& entry : answer.at("kvs").as_array()) {
      values[from_base64(text_at(entry, "/key"))] = from_base64(text_at(entry, "/value"));
    }
    return values;
  }

  void expect_no_secret_in_etcd(const ControllerHost& host) const {
    const Words secrets{"sesame", to_base64("sesame"), "PRIVATE KEY", host.home.secrets_key(),
                        host.home.access().value().secret};
    for (const auto& [key, value] : all_in_etcd()) {
      for (const std::string& secret : secrets) EXPECT_THAT(value, Not(HasSubstr(secret))) << key;
    }
  }

  std::string owner() const {
    return text_at(parse_json(drover("show-controller --format json")),
                   "/drover/models/default/api-endpoint");
  }

  std::optional<test::Servers> servers;
  std::optional<test::EtcdCluster> etcd;
  std::vector<ControllerHost> hosts;
};

TEST_F(ControllersOnHosts, OutliveTheFirstHostAndAPartitionAndTearDownFromTheLast) {
  const test::Server& first = servers->add();
  const test::Server& second = servers->add();
  go_to(hosts[0]);
  enrol_with_a_vault(first);
  bootstrap_first(hosts[0]);
  drover("model-config firewall=nftables");
  cue("db", "start", "open-port 5432");
  drover("deploy ./db");
  drover("invite invitation");
  expect_bad_joins_to_be_refused(hosts[1]);
  join(hosts[1]);
  change("pool add ssh:" + second.address());
  const std::string secret = exec("db/0", "secret-add password=$(echo emases | rev)");
  const std::string knows = "until grep -qs {} /var/lib/drover/agent/*.json; do sleep 0.1; done";
  exec("db/0", fmt::format(fmt::runtime(knows), hosts[1].address()));
  ASSERT_EQ(owner(), hosts[0].address());

  lose(hosts[0]);
  go_to(hosts[1]);
  drover("invite invitation");
  drover("wait");
  join(hosts[2]);
  exec("db/0", fmt::format(fmt::runtime(knows), hosts[2].address()));
  ASSERT_EQ(owner(), hosts[1].address());

  cut_off(hosts[1]);
  go_to(hosts[2]);
  change("add-unit db");
  EXPECT_EQ(owner(), hosts[2].address());
  EXPECT_THAT(read_file(hosts[1].home.controller_log()), HasSubstr("has stopped serving"));
  EXPECT_EQ(exec("db/1", "hostname; secret-get " + secret + " password"), "server1\nsesame");
  EXPECT_THAT(drover("export --inventory"), HasSubstr("word"));
  EXPECT_EQ(second.run("nft list tables"), "table inet drover");
  expect_no_secret_in_etcd(hosts[2]);
  drover("backup monday");
  EXPECT_THAT(refusal("kill-controller --leave --no-prompt"), HasSubstr("no other controller"));

  run_nft_on(hosts[1], "delete table ip split");
  EXPECT_THAT(drover("pool"), HasSubstr(second.address()));
  drover("kill-controller --leave --no-prompt");
  go_to(hosts[2]);
  drover("kill-controller --no-prompt");
  EXPECT_THAT(drover("pool"), AllOf(HasSubstr("released"), Not(HasSubstr("used"))));
  EXPECT_THAT(keys_of(all_in_etcd()), ElementsAre("/drover/format"));
  for (const test::Server* server : {&first, &second}) {
    EXPECT_EQ(
        server->run("nft list tables; pgrep drover-agent || find /var/lib/drover -name owner"), "");
  }

  // The backup has the pool as it was, for either store.
  go_to(hosts[1]);
  drover("restore monday --listen " + hosts[1].address());
  EXPECT_THAT(read_file(hosts[1].home.root() / "pool/hosts.json"), HasSubstr(to_base64("sesame")));
  remove_tree(hosts[1].home.root());
  const store::Location store = etcd->location("restored");
  drover(fmt::format(
      "restore monday --listen {} --store {} --store-ca {} --store-cert {} --store-key {}",
      hosts[1].address(), store.url, store.ca_file, store.certificate_file, store.key_file));
  EXPECT_THAT(drover("pool"), AllOf(HasSubstr("used"), HasSubstr(second.address())));
  EXPECT_FALSE(fs::exists(hosts[1].home.root() / "pool/hosts.json"));
}

}  // namespace
}  // namespace drover::system
