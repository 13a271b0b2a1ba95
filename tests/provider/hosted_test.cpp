// What the providers must do whose machines are on the controller's host.

#include "base/random.hpp"
#include "provider/fixture.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/hosted/loopback.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ResultOf;

class HostedHere : public testing::WithParamInterface<const char*>, public ProviderFixture {
 protected:
  HostedHere() : ProviderFixture(GetParam()) {}
};

INSTANTIATE_TEST_SUITE_P(, HostedHere, testing::Values("plain", "local"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(HostedHere, IsUsableHereAndTheCheckLeavesNothing) {
  loop.run(check_usable(name, site));
  EXPECT_THAT(MachineFolder::all_in(site.machines_folder), IsEmpty());
}

TEST_P(HostedHere, ListsAnInstanceWithItsTagAndAddressesAfterARestart) {
  const Instance started = start("7");
  reopen();
  const std::vector<Instance> listed = loop.run(provider->instances());
  ASSERT_EQ(listed.size(), 1U);
  EXPECT_EQ(listed[0].id, started.id);
  EXPECT_EQ(listed[0].tag, (Tag{.machine = "7", .nonce = "nonce of 7"}));
  EXPECT_EQ(listed[0].addresses, started.addresses);
  EXPECT_THAT(started.addresses.public_address, testing::StartsWith("127."));
}

TEST_P(HostedHere, TheSameTagGivesTheSameInstanceAndAnotherNonceAnother) {
  const Instance first = start("0");
  const auto keeper = folder_of(first).keeper();
  reopen();
  EXPECT_EQ(start("0").addresses, first.addresses);
  EXPECT_EQ(folder_of(first).keeper(), keeper);

  const Instance other =
      loop.run(provider->start_instance({.machine = "0", .nonce = "rewound"}, {}));
  EXPECT_THAT(instance_ids(), testing::UnorderedElementsAre(first.id, other.id));
  EXPECT_NE(other.addresses.private_address, first.addresses.private_address);
}

TEST_P(HostedHere, ConfirmsAnEndOnlyWhileNothingRunsThere) {
  const Instance instance = start_with_agent("0");
  EXPECT_FALSE(loop.run(provider->has_ended(instance.id)));
  cut_power(instance);
  EXPECT_TRUE(loop.run(provider->has_ended(instance.id)));
  loop.run(provider->revive(instance.id));
  EXPECT_FALSE(loop.run(provider->has_ended(instance.id)));
}

TEST_P(HostedHere, RefusesConstraintsThatTheHostCannotMeet) {
  fs::create_directories(site.home);
  EXPECT_NO_THROW(provider->check_constraints({.arch = wire::host_architecture(), .cores = 1}));
  for (const char* text : {"arch=z80", "cores=100000", "mem=100P", "root-disk=100P"}) {
    const wire::Constraints constraints = wire::parse_constraints(text);
    EXPECT_EQ(test::error_of([&] { provider->check_constraints(constraints); }).kind(),
              ErrorKind::refused);
  }
}

TEST_P(HostedHere, FinishesAStartThatWasCutShortAnywhere) {
  for (const Duration patience : {0ms, 2ms, 5ms, 10ms, 20ms, 50ms, 100ms}) {
    loop.run(async::within(clock, patience,
                           provider->start_instance({.machine = "0", .nonce = "nonce of 0"}, {})));
    reopen();
    const Instance instance = start_with_agent("0");
    EXPECT_THAT(instance_ids(), testing::ElementsAre(instance.id));
    loop.run(provider->stop_instance(instance.id));
    EXPECT_TRUE(claim_loopback_address(instance.addresses.public_address));
  }
}

TEST_P(HostedHere, StartsSideBySideGetAddressesOfTheirOwn) {
  std::set<std::string> addresses;
  const auto start_one = [&](int machine) -> Task<void> {
    const Instance instance = co_await provider->start_instance({std::to_string(machine), "n"}, {});
    addresses.insert("private " + instance.addresses.private_address);
    addresses.insert("public " + instance.addresses.public_address);
    EXPECT_FALSE(claim_loopback_address(instance.addresses.public_address));
  };
  std::vector<Task<void>> starts;
  for (const int machine : {0, 1, 2, 2}) starts.push_back(start_one(machine));
  loop.run(async::run_all(std::move(starts)));
  EXPECT_EQ(addresses.size(), 6U);
}

TEST_P(HostedHere, ModelsDoNotSeeEachOtherAndDestroyAllFindsEveryOne) {
  const Instance ours = start("0");
  const std::vector<pid_t> processes = processes_of(ours);
  const auto other_model = open(name, site, SecureRandom().uuid());
  EXPECT_THAT(loop.run(other_model->instances()), IsEmpty());
  loop.run(other_model->start_instance(ours.tag, {}));
  loop.run(other_model->destroy());
  EXPECT_TRUE(is_running(processes[0]));

  loop.run(destroy_all(name, site));
  EXPECT_THAT(processes, Each(ResultOf(is_running, false)));
  EXPECT_TRUE(fs::is_empty(site.machines_folder));
}

TEST_P(HostedHere, LeavesAnAgentThatEndedWithStatusZero) {
  const Instance instance = start_with_agent("0");
  order_agent(instance, "echo >obeyed; exit 0");
  // A restart that does not come is no event to wait for.
  loop.run(clock.sleep(4 * restart_delay));
  EXPECT_THAT(processes_of(instance), Each(ResultOf(name_of_process, testing::Ne("drover-agent"))));
}

TEST_P(HostedHere, StoppingEndsEveryProcessAndRemovesEveryFile) {
  const Instance instance = start_with_agent("0");
  order_agent(instance, start_a_daemon);
  order_agent(instance, "mkdir -p locked/in && chmod 0 locked");
  const std::vector<pid_t> processes = processes_of(instance);
  EXPECT_THAT(processes, testing::Contains(ResultOf(name_of_process, "drover-agent")));

  reopen();
  loop.run(provider->stop_instance(instance.id));
  EXPECT_THAT(processes, Each(ResultOf(is_running, false)));
  EXPECT_FALSE(fs::exists(folder_of(instance).path()));
  loop.run(provider->stop_instance(instance.id));
  EXPECT_THAT(instance_ids(), IsEmpty());
}

TEST_P(HostedHere, RevivesAnInstanceWithItsFilesAndItsAgent) {
  const Instance instance = start_with_agent("0");
  order_agent(instance, "echo kept >note");
  cut_power(instance);

  reopen();
  loop.run(provider->revive(instance.id));
  await_agent(instance);
  EXPECT_EQ(run_on(instance, fmt::format("cat {}/note", agent_folder(instance))), "kept");
  EXPECT_EQ(loop.run(provider->instances()).at(0).addresses, instance.addresses);
}

TEST_P(HostedHere, DoesNotReviveOntoAnotherMachinesAddress) {
  const Instance instance = start("0");
  cut_power(instance);
  const Descriptor claim = claim_loopback_address(instance.addresses.public_address);
  EXPECT_THAT(loop.run(test::error_of(provider->revive(instance.id))).message(),
              HasSubstr("another machine on this host has its address"));
}

TEST_P(HostedHere, StopsAnInstanceThatIsDown) {
  const Instance instance = start_with_agent("0");
  cut_power(instance);
  loop.run(provider->stop_instance(instance.id));
  EXPECT_THAT(instance_ids(), IsEmpty());
}

TEST_P(HostedHere, TheAgentOutlastsANewBuildOfItsProgram) {
  const Instance instance = start_with_agent("0");
  fs::remove(site.agent_program);
  cut_power(instance);
  loop.run(provider->revive(instance.id));
  EXPECT_NE(await_agent(instance), "");
}

TEST_P(HostedHere, RemembersPorts) {
  const wire::PortRange web{8080, 8080};
  const wire::PortRange media{9000, 9003, wire::Protocol::udp};
  const wire::PortRange ping{0, 0, wire::Protocol::icmp};
  const Instance instance = start("0");
  admit(instance, {web, media, ping});
  admit(instance, {web, ping});
  EXPECT_EQ(folder_of(instance).ports(), (wire::Ports{web, ping}));
}

TEST_P(HostedHere, AnIdThatIsAPathRemovesNothing) {
  const Instance instance = start("0");
  for (const char* id : {"", ".", "..", "x/.."}) {
    EXPECT_EQ(loop.run(test::error_of(provider->stop_instance(id))).kind(), ErrorKind::invalid);
  }
  EXPECT_THAT(instance_ids(), testing::ElementsAre(instance.id));
}

TEST_P(HostedHere, NamesADamagedRecordAndCanStillDestroy) {
  const Instance instance = start("0");
  const std::vector<pid_t> processes = processes_of(instance);
  write_file(folder_of(instance).path() / "instance.json", "{");
  EXPECT_THAT(loop.run(test::error_of(provider->instances())).message(),
              HasSubstr("instance.json is damaged"));
  loop.run(provider->destroy());
  EXPECT_THAT(processes, Each(ResultOf(is_running, false)));
}

TEST_P(HostedHere, SaysWhenTheAgentProgramIsMissing) {
  fs::remove(site.agent_program);
  EXPECT_THAT(test::error_of([&] { start("0"); }).message(), HasSubstr("agent program"));
}

TEST(Registry, KnowsItsProviders) {
  EXPECT_TRUE(needs_root(default_provider));
  EXPECT_FALSE(needs_root("plain"));
  const Error error = test::error_of([] { needs_root("maas"); });
  EXPECT_EQ(error.kind(), ErrorKind::invalid);
  EXPECT_THAT(error.hint(), HasSubstr("local, plain"));
}

}  // namespace
}  // namespace drover::provider
