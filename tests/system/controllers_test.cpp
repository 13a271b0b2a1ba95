// Several controllers on etcd, and what they outlive.

#include <unistd.h>

#include <csignal>

#include "api/client.hpp"
#include "api/websocket.hpp"
#include "async/descriptors.hpp"
#include "async/loop.hpp"
#include "provider/plain/plain_keeper.hpp"
#include "support/expect.hpp"
#include "system/support/fixture.hpp"
#include "system/support/split_network.hpp"
#include "wire/client_facade.hpp"
#include "wire/session_facades.hpp"

namespace drover::system {
namespace {

class Controllers : public System {
 protected:
  explicit Controllers(std::string provider_name = "plain") : System(std::move(provider_name)) {}

  void TearDown() override {
    for (const auto& [name, controller] : joined) {
      if (HasFailure() && fs::exists(controller.controller_log())) {
        fmt::print("The log of {}:\n{}\n", name, read_file(controller.controller_log()));
      }
      const Ended left = Program(command_in(name, "kill-controller --leave --no-prompt")).finish();
      EXPECT_THAT(left.output, HasSubstr("machines stay")) << left.said();
    }
    System::TearDown();
  }

  std::string bootstrapping() const {
    const store::Location store = etcd->location();
    const std::string tls = fmt::format("--store-ca {} --store-cert {} --store-key {}",
                                        store.ca_file, store.certificate_file, store.key_file);
    return fmt::format("bootstrap --provider {} --store {} {}", provider, store.url,
                       store.ca_file.empty() ? "" : tls);
  }

  void bootstrap_on_etcd(test::EtcdSettings settings = {}) {
    etcd = std::make_unique<test::EtcdCluster>(std::move(settings));
    drover(bootstrapping());
    drover("invite invitation");
  }

  Command command_in(const std::string& other_home, const std::string& arguments) const {
    Command changed = command(arguments);
    changed.environment.value()["DROVER_HOME"] = home.root() / other_home;
    return changed;
  }

  /// `verb` is bootstrap or controller.
  Command joining(const std::string& name, const std::string& verb) {
    joined.emplace(name, home.root() / name);
    return command_in(name, verb + " --join invitation");
  }

  void join(const std::string& name) {
    const Ended ended = Program(joining(name, "bootstrap")).finish();
    ASSERT_EQ(ended.status, 0) << ended.said();
  }

  static std::string address_of(const controller::Home& of) { return of.access().value().address; }

  std::string owner_of(const std::string& model) const {
    return text_at(parse_json(drover("show-controller --format json")),
                   "/drover/models/" + model + "/api-endpoint");
  }

  std::unique_ptr<test::EtcdCluster> etcd;
  std::unique_ptr<SplitNetwork> network;
  std::map<std::string, controller::Home> joined;
};

TEST_F(Controllers, FetchAnAgentThatHasNeverHeardOfThem) {
  bootstrap_on_etcd();
  change("deploy ./db");
  const pid_t agent = agent_of("0");
  kill(agent, SIGSTOP);
  join("second");
  end_process(home.controller_pid().value(), SIGKILL);
  kill(agent, SIGCONT);

  const Ended waited = Program(command_in("second", "wait")).finish();
  EXPECT_EQ(waited.status, 0) << waited.said();
  drover("bootstrap");
  EXPECT_EQ(exec("db/0", "echo here"), "here");
}

TEST_F(Controllers, ShareModelsOutAndHandThemOver) {
  bootstrap_on_etcd({.demands_certificates = true});
  EXPECT_THAT(Program(command_in("stranger", bootstrapping())).finish().error,
              HasSubstr("belongs to the controller of another home"));
  EXPECT_THAT(refusal("bootstrap --store sqlite"), HasSubstr("has the store etcd://"));
  EXPECT_THAT(refusal("bootstrap --join invitation"), HasSubstr("has a controller already"));
  EXPECT_THAT(refusal("bootstrap --join home"), HasSubstr("`drover invite FILE`"));

  join("second");
  const std::string second = address_of(joined.at("second"));
  drover("add-model doomed");
  EXPECT_EQ(owner_of("doomed"), second);
  drover("destroy-model doomed --no-prompt");
  drover("add-model shop");
  EXPECT_EQ(owner_of("default"), address_of(home));
  EXPECT_THAT(drover("models"), testing::ContainsRegex("shop.* " + second));
  EXPECT_THAT(refusal("kill-controller --no-prompt"), HasSubstr("other controllers serve"));
  EXPECT_THAT(refusal("kill-controller --leave --no-prompt"), HasSubstr("the last to go"));
  EXPECT_THAT(Program(command_in("second", "kill-controller --no-prompt")).finish().error,
              HasSubstr("only that home can remove them"));

  change("deploy ./db");
  const std::string secret = exec("db/0", "secret-add password=kept");
  end_process(joined.at("second").controller_pid().value(), SIGTERM);
  change("add-unit db");
  EXPECT_EQ(owner_of("shop"), address_of(home));
  EXPECT_EQ(exec("db/0", "secret-get " + secret + " password"), "kept");
  EXPECT_THAT(drover("history"), HasSubstr("db/0"));
}

TEST_F(Controllers, RefuseTheWriteOfADeposedOwner) {
  bootstrap_on_etcd();
  change("deploy ./db");
  Program second(joining("second", "controller"));
  second.await_words("The controller is ready");

  // The agent knew only the first at its start. It has to learn of the second, and to remember it.
  const fs::path learnt = provider::plain_agent_folder(instance_of("0")) / "controllers.json";
  exec("db/0", fmt::format("until test -e {}; do sleep 0.1; done", learnt.string()));

  const controller::Access first = home.access().value();
  const pid_t frozen = home.controller_pid().value();
  async::Loop loop;
  api::Client client(loop.run(api::websocket_dialer(first.address, first.ca_certificate)()));
  const auto thaw_when_deposed = [&]() -> Task<void> {
    co_await async::off_loop([&] {
      second.await_words("takes up model 'default'");
      drover("wait");
      kill(frozen, SIGCONT);
    });
  };
  const auto write_in_vain = [&]() -> Task<void> {
    const Error error = co_await test::error_of(client.call(wire::client::add_machines, {}));
    EXPECT_EQ(error.kind(), ErrorKind::disconnected);
  };
  const auto freeze_with_a_call_unread = [&]() -> Task<void> {
    co_await client.call(wire::login, {.model = "default", .secret = first.secret});
    kill(frozen, SIGSTOP);
    std::vector<Task<void>> both;
    both.push_back(write_in_vain());
    both.push_back(thaw_when_deposed());
    co_await async::run_all(std::move(both));
  };
  loop.run(client.run(freeze_with_a_call_unread()));
  EXPECT_THAT(status().machines(), ElementsAre("0"));

  const pid_t agent = agent_of("0");
  end_process(frozen, SIGTERM);
  end_process(agent, SIGKILL);
  drover("wait");
  EXPECT_EQ(exec("db/0", "is-leader"), "True");
  second.send_signal(SIGTERM);
  EXPECT_EQ(second.finish().status, 0);
}

TEST_F(Controllers, MoveAModelAwayFromOneThatIsCutOff) {
  if (geteuid() != 0) GTEST_SKIP() << "network namespaces need root";
  network = std::make_unique<SplitNetwork>();
  drover(fmt::format("bootstrap --provider plain --store {}", SplitNetwork::fragile_store));
  drover("invite invitation");
  Program second(
      joining("second", fmt::format("controller --store {}", SplitNetwork::steady_store)));
  second.await_words("The controller is ready");
  change("deploy ./web");

  network->cut();
  second.await_words("takes up model 'default'");
  EXPECT_THAT(read_file(home.controller_log()), HasSubstr("has stopped serving model 'default'"));
  change("config web title=Moved");
  EXPECT_EQ(exec("web/0", "config-get title"), "Moved");

  network->mend();
  second.send_signal(SIGTERM);
  EXPECT_EQ(second.finish().status, 0);
  drover("wait");
  EXPECT_EQ(exec("web/0", "config-get title"), "Moved");
  EXPECT_EQ(owner_of("default"), address_of(home));
}

TEST_F(Controllers, FinishADeploymentWithoutItsOwnerAndEtcdsLeader) {
  const auto webs = static_cast<std::size_t>(
      parse_integer(current_environment()["DROVER_FAILOVER_UNITS"]).value_or(3) - 1);
  bootstrap_on_etcd({.members = 3});
  join("second");
  join("third");
  const std::string bundle = fmt::format(R"(applications:
  db: {{charm: ./db, num_units: 1}}
  web: {{charm: ./web, num_units: {}}}
relations:
  - [web, db]
)",
                                         webs);
  const Gate gate = hold("web/0", "install");
  Program bringing_up = begin(up(bundle));
  gate.await_arrival();
  ASSERT_EQ(owner_of("default"), address_of(home));
  etcd->kill(etcd->leader());
  end_process(home.controller_pid().value(), SIGKILL);
  gate.open();

  const Ended ended = bringing_up.finish();
  ASSERT_EQ(ended.status, 0) << ended.said();
  EXPECT_NE(owner_of("default"), address_of(home));
  const Status model = status();
  EXPECT_THAT(model.units(), testing::SizeIs(webs + 1));
  EXPECT_THAT(machines_with_instances(), testing::UnorderedElementsAreArray(model.machines()));
  EXPECT_THAT(model.machines(), testing::SizeIs(webs + 1));
  for (const std::string& unit : model.units()) {
    EXPECT_EQ(model.workload(unit), "active: started") << unit;
    EXPECT_THAT(faults_in_order(unit), IsEmpty()) << unit;
    if (unit == "db/0") continue;
    EXPECT_THAT(heard(unit), Contains("hello from db/0")) << unit;
    EXPECT_THAT(heard("db/0"), Contains("hello from " + unit));
  }
}

class ControllersOfLocalMachines : public Controllers {
 protected:
  ControllersOfLocalMachines() : Controllers("local") {}
};

TEST_F(ControllersOfLocalMachines, TakeOverEachOthersMachines) {
  bootstrap_on_etcd();
  EXPECT_THAT(Program(command_in("../outside", "bootstrap --join invitation")).finish().error,
              HasSubstr("local machines could read"));
  join("second");
  change("deploy ./db");
  end_process(home.controller_pid().value(), SIGTERM);
  drover("wait");
  change("add-unit db");
  EXPECT_EQ(owner_of("default"), address_of(joined.at("second")));
  EXPECT_EQ(drover("exec --application db -- is-leader"), "db/0: True\ndb/1: False\n");
  EXPECT_THAT(machines_with_instances(), ElementsAre("0", "1"));
}

}  // namespace
}  // namespace drover::system
