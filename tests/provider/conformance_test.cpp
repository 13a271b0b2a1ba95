// What every provider must do, each against its real peer.

#include "base/random.hpp"
#include "provider/fixture.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class AnyProvider : public testing::WithParamInterface<const char*>, public ProviderFixture {
 protected:
  AnyProvider() : ProviderFixture(GetParam()) {}

  /// Has the agent leave a daemon that accepts connections on these ports.
  void listen_on(const Instance& instance, const std::string& ports) {
    const std::string address = name == "plain" ? instance.addresses.public_address : "0.0.0.0";
    const std::string program =
        "my $address = shift; my @sockets = map { IO::Socket::INET->new(LocalAddr => $address, "
        "LocalPort => $_, Listen => 100) or die $! } @ARGV; sleep 1000 unless fork";
    order_agent(instance, fmt::format("perl -MIO::Socket::INET -e {} {} {}", shell_quote(program),
                                      address, ports));
  }
};

INSTANTIATE_TEST_SUITE_P(, AnyProvider, testing::Values("plain", "local", "pool", "lxd", "ec2"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(AnyProvider, IsUsableAndHasNothingUntilAsked) {
  EXPECT_THAT(instance_ids(), IsEmpty());
  loop.run(provider->destroy());
  EXPECT_FALSE(fs::exists(site.machines_folder / model_uuid));
  loop.run(check_usable(name, site));
  EXPECT_THAT(instance_ids(), IsEmpty());
}

TEST_P(AnyProvider, AfterARestartTheSameTagGivesTheSameInstanceAndAnotherNonceAnother) {
  const Instance first = start("7");
  EXPECT_TRUE(wire::is_ip_address(first.addresses.private_address));
  EXPECT_TRUE(wire::is_ip_address(first.addresses.public_address));
  reopen();
  const std::vector<Instance> listed = loop.run(provider->instances());
  ASSERT_EQ(listed.size(), 1U);
  EXPECT_EQ(listed[0].id, first.id);
  EXPECT_EQ(listed[0].tag, (Tag{.machine = "7", .nonce = "nonce of 7"}));

  const Instance again = start("7");
  EXPECT_EQ(again.id, first.id);
  EXPECT_EQ(again.addresses, first.addresses);

  const Instance other = loop.run(provider->start_instance({"7", "rewound"}, {}));
  EXPECT_THAT(instance_ids(), UnorderedElementsAre(first.id, other.id));
  EXPECT_NE(other.addresses.private_address, first.addresses.private_address);
}

TEST_P(AnyProvider, AStartThatIsCutShortAgainAndAgainMakesOneInstance) {
  for (Duration patience = 1ms; patience < 2s; patience *= 3) {
    loop.run(async::within(clock, patience, provider->start_instance({"0", "nonce of 0"}, {})));
    reopen();
    EXPECT_LE(instance_ids().size(), 1U);
  }
  const Instance instance = start_with_agent("0");
  EXPECT_THAT(instance_ids(), ElementsAre(instance.id));
}

TEST_P(AnyProvider, StartsSideBySideGetInstancesOfTheirOwn) {
  std::set<std::string> ids;
  std::set<std::string> addresses;
  const auto start_one = [&](int machine) -> Task<void> {
    const Instance instance = co_await provider->start_instance({std::to_string(machine), "n"}, {});
    ids.insert(instance.id);
    addresses.insert(instance.addresses.private_address);
  };
  std::vector<Task<void>> starts;
  for (const int machine : {0, 1, 2}) starts.push_back(start_one(machine));
  loop.run(async::run_all(std::move(starts)));
  EXPECT_EQ(addresses.size(), 3U);
  EXPECT_THAT(instance_ids(), testing::UnorderedElementsAreArray(ids));
}

TEST_P(AnyProvider, MakesNoInstanceThatFallsShortOfItsConstraints) {
  for (const char* text : {"arch=z80", "cores=100000", "mem=100P"}) {
    const Demand demand{.constraints = wire::parse_constraints(text)};
    const Error error = test::error_of([&] {
      provider->check_constraints(demand.constraints);
      loop.run(provider->start_instance({"0", text}, demand));
    });
    EXPECT_NE(error.kind(), ErrorKind::internal) << text << ": " << error.message();
    EXPECT_THAT(instance_ids(), IsEmpty()) << text;
  }
}

TEST_P(AnyProvider, ModelsNeitherSeeNorTouchEachOthersInstances) {
  const Instance ours = start_with_agent("0");
  const auto other_model = open(name, site, SecureRandom().uuid());
  EXPECT_THAT(loop.run(other_model->instances()), IsEmpty());
  loop.run(async::attempt(other_model->stop_instance(ours.id)));
  EXPECT_FALSE(loop.run(async::attempt(other_model->set_firewall(ours.id, {}))).ok());
  loop.run(other_model->start_instance(ours.tag, {}));
  loop.run(other_model->destroy());
  EXPECT_THAT(instance_ids(), ElementsAre(ours.id));
  order_agent(ours, "true");

  close();
  loop.run(destroy_all(name, site));
  EXPECT_FALSE(fs::exists(site.machines_folder / model_uuid));
  reopen();
  EXPECT_THAT(instance_ids(), IsEmpty());
}

TEST_P(AnyProvider, StoppingCanBeRepeatedAndTakesNoOtherInstance) {
  const Instance stopped = start_with_agent("0");
  const Instance kept = start("1");
  reopen();
  loop.run(provider->stop_instance(stopped.id));
  loop.run(provider->stop_instance(stopped.id));
  EXPECT_THAT(instance_ids(), ElementsAre(kept.id));
}

TEST_P(AnyProvider, ConfirmsAnEndOnlyWhenItCanBeSure) {
  const Instance instance = start_with_agent("0");
  EXPECT_FALSE(loop.run(provider->has_ended(instance.id)));
  ground->end(instance);
  // A server that has gone silent may only be cut off.
  EXPECT_EQ(loop.run(provider->has_ended(instance.id)), name != "pool");
}

TEST_P(AnyProvider, GivesTheAgentAConfigThatOnlyItsOwnerCanRead) {
  const Instance instance = start_with_agent("3");
  const wire::AgentConfig config = config_on(instance);
  EXPECT_EQ(config.machine, "3");
  EXPECT_EQ(config.secret, "a secret");
  EXPECT_EQ(config.owns_system, name != "plain");
  EXPECT_EQ(run_on(instance, fmt::format("stat -c %a {}/agent.json", agent_folder(instance))),
            "600");
}

TEST_P(AnyProvider, InstallingAgainRestartsTheAgentWithTheNewConfig) {
  const Instance instance = start("0");
  install_agent(instance);
  const std::string first = await_agent(instance);
  install_agent(instance, "a new secret");
  EXPECT_NE(await_agent(instance), first);
  EXPECT_EQ(config_on(instance).secret, "a new secret");
  EXPECT_EQ(run_on(instance, fmt::format("kill -0 {} 2>/dev/null || echo gone", first)), "gone");
}

TEST_P(AnyProvider, RestartsAKilledAgentWithoutAControllerAndSparesItsDaemons) {
  const Instance instance = start("0");
  install_agent(instance);
  std::string agent = await_agent(instance);
  order_agent(instance, start_a_daemon);
  close();
  // More often than systemd would allow by default.
  for (const char* signal : {"KILL", "TERM", "INT", "KILL", "KILL", "KILL"}) {
    run_on(instance, fmt::format("kill -{} {}", signal, agent));
    const std::string next = await_agent(instance);
    EXPECT_NE(next, agent);
    agent = next;
  }
  EXPECT_EQ(
      run_on(instance, fmt::format("cat /proc/$(cat {}/daemon)/comm", agent_folder(instance))),
      "sleep");
}

TEST_P(AnyProvider, ReviveLeavesARunningInstanceAlone) {
  const Instance instance = start("0");
  install_agent(instance);
  const std::string agent = await_agent(instance);
  loop.run(provider->revive(instance.id));
  order_agent(instance, "echo $$ >answer");
  EXPECT_EQ(run_on(instance, fmt::format("cat {}/answer", agent_folder(instance))), agent);
}

TEST_P(AnyProvider, AnUnknownInstanceIsNotFound) {
  const auto kind_of = [&](auto task) { return loop.run(test::error_of(std::move(task))).kind(); };
  EXPECT_EQ(kind_of(provider->set_firewall("nobody", {})), ErrorKind::not_found);
  EXPECT_EQ(kind_of(provider->revive("nobody")), ErrorKind::not_found);
  EXPECT_EQ(kind_of(provider->install_agent("nobody", {})), ErrorKind::not_found);
}

TEST_P(AnyProvider, LetsTheOutsideInWhereTheFirewallSaysAndNowhereElse) {
  const Instance instance = start_with_agent("0");
  listen_on(instance, "18080 18081 18082");
  const auto answers_under = [&](std::map<wire::PortRange, wire::Networks> admitted) {
    Firewall firewall{.admitted = std::move(admitted)};
    if (provider->guard() == Guard::nftables) firewall.guarded = {{18080, 18082}};
    loop.run(provider->set_firewall(instance.id, firewall));
    std::vector<int> ports{18080, 18081, 18082};
    std::erase_if(ports, [&](int port) { return !ground->lets_in(instance, port); });
    return ports;
  };
  const auto only = [&](const std::vector<int>& ports) {
    return provider->guard() == Guard::none ? std::vector{18080, 18081, 18082} : ports;
  };
  const wire::Networks ours{wire::parse_network(ground->outside_address())};
  const wire::Networks others{"203.0.113.0/25", "2001:db8::/32"};

  EXPECT_EQ(answers_under({{{18080, 18081}, wire::everywhere()}, {{18081, 18082}, others}}),
            only({18080, 18081}));
  reopen();
  EXPECT_EQ(answers_under({{{18080, 18081}, others}, {{18081, 18082}, ours}}),
            only({18081, 18082}));
  EXPECT_EQ(answers_under({}), only({}));
}

}  // namespace
}  // namespace drover::provider
