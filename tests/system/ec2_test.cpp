// The ec2 provider, as its user sees it: moto, with a throw-away server behind each instance.

#include <csignal>

#include "async/loop.hpp"
#include "remote/operations.hpp"
#include "support/ec2/cloud.hpp"
#include "support/etcd_cluster.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

using testing::SizeIs;
using testing::UnorderedElementsAre;

class OnMoto : public System {
 protected:
  OnMoto() : System("ec2") {}

  void SetUp() override {
    if (!test::Ec2Cloud::can_run()) GTEST_SKIP() << "needs root and MOTO_SERVER";
    System::SetUp();
    cloud.emplace(test::Ec2Cloud::Instances::servers);
  }

  std::string bootstrap_arguments() const {
    std::string arguments = "bootstrap --provider ec2";
    for (const auto& [key, value] : cloud->options()) {
      arguments += fmt::format(" --provider-option {}={}", key, value);
    }
    return arguments;
  }

  void use_secret(const std::string& secret) const {
    cloud->write_profile("aws_access_key_id = TESTKEY\naws_secret_access_key = " + secret);
  }

  std::string instance_id(const std::string& machine) const {
    return status().at("/machines/" + machine + "/instance-id");
  }

  std::optional<test::Ec2Cloud> cloud;
  std::optional<test::EtcdCluster> etcd;
};

TEST_F(OnMoto, AModelComesUpThroughAKilledControllerIsExposedAndLeavesNothing) {
  cue("web", "start", "open-port 80");
  drover(bootstrap_arguments());

  cloud->set("faults", R"([{"action": "RunInstances", "then": "stall"}])");
  cloud->set("lag", "3");
  drover("deploy ./web --constraints mem=4G");
  cloud->await_faults();
  end_process(controller_pid(), SIGKILL);
  const Words launched = cloud->live_instances();
  cloud->set("lag", "0");
  change("bootstrap");
  const std::string instance = instance_id("0");
  EXPECT_THAT(launched, ElementsAre(instance));
  EXPECT_EQ(cloud->live_instances(), launched);
  EXPECT_EQ(status().workload("web/0"), "active: started");
  EXPECT_THAT(cloud->ask("describe_instances", "{}", "Reservations[].Instances[].InstanceType"),
              ElementsAre("t3.medium"));

  EXPECT_THAT(cloud->rules_on(instance), UnorderedElementsAre("-1 peers", "tcp 22 0.0.0.0/0"));
  change("expose web");
  EXPECT_TRUE(cloud->admits(instance, 80, "203.0.113.1"));
  change("expose web --to-cidrs 192.0.2.0/24,2001:db8::/32");
  EXPECT_THAT(cloud->rules_on(instance),
              UnorderedElementsAre("-1 peers", "tcp 22 0.0.0.0/0", "tcp 80 192.0.2.0/24",
                                   "tcp 80 2001:db8::/32"));

  write_file(folder / "note", "from here");
  drover("scp note web/0:/root/note");
  EXPECT_EQ(drover("ssh web/0 cat /root/note"), "from here");
  EXPECT_THAT(exec("web/0", "ip -brief address"),
              HasSubstr(exec("web/0", "unit-get public-address")));

  change("remove-application web --no-prompt");
  EXPECT_THAT(cloud->live_instances(), IsEmpty());
  EXPECT_THAT(cloud->groups(), SizeIs(1));
  drover("kill-controller --no-prompt");
  EXPECT_THAT(cloud->groups(), IsEmpty());
}

TEST_F(OnMoto, AnotherHomeTakesOverWithTheModelsKeyAndItsHostKeys) {
  drover(fmt::format("{} --listen {}:0 --store {}", bootstrap_arguments(),
                     test::Servers::own_address, etcd.emplace().location().url));
  change("add-machine");
  const fs::path notes = home.machines_folder() / model_uuid();
  const fs::path host_key_file = notes / "host-keys" / instance_id("0");
  const std::string key = read_file(notes / "ssh/key");
  const std::string host_key = read_file(host_key_file);

  replace_controller();
  EXPECT_TRUE(read_file(notes / "ssh/key") == key);
  EXPECT_EQ(read_file(host_key_file), host_key);

  // As in the home of a controller that never had the model.
  end_process(controller_pid(), SIGTERM);
  remove_tree(home.machines_folder());
  drover("kill-controller --no-prompt");
  EXPECT_THAT(cloud->live_instances(), IsEmpty());
  EXPECT_THAT(cloud->groups(), IsEmpty());
}

TEST_F(OnMoto, FaultsShowOnTheirMachineAndStopNoOther) {
  use_secret("wrong");
  EXPECT_THAT(refusal(bootstrap_arguments()), HasSubstr("renew the keys of the profile 'default'"));
  use_secret("test/secret+key");
  drover(bootstrap_arguments());
  change("add-machine");
  const std::string first = instance_id("0");

  const JsonObject over_quota{{"action", "RunInstances"}, {"code", "VcpuLimitExceeded"}};
  cloud->set("faults", dump_json(JsonArray(1000, over_quota)));
  drover("add-machine");
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("machine 1"), HasSubstr("raise the quota")));
  change("remove-machine 1 --no-prompt");
  EXPECT_THAT(cloud->groups(), SizeIs(2));

  // The agent comes back to a controller that EC2 turns away.
  use_secret("wrong");
  end_process(controller_pid(), SIGTERM);
  drover("bootstrap");
  drover("add-machine");
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("machine 2"), HasSubstr("AuthFailure")));
  begin("status --watch").await_words("started");
  EXPECT_EQ(drover("ssh 0 echo here"), "here\n");
  use_secret("test/secret+key");
  change("remove-machine 2 --no-prompt");

  async::Loop loop;
  loop.run(remote::run_checked(*cloud->reach(first),
                               "cd /etc/ssh && rm ssh_host_ed25519_key && ssh-keygen -q -t ed25519 "
                               "-N '' -f ssh_host_ed25519_key && systemctl restart ssh"));
  end_process(controller_pid(), SIGTERM);
  drover("bootstrap");
  begin("status --watch").await_words("the host key of instance " + first + " has changed");

  drover("kill-controller --no-prompt");
  EXPECT_THAT(cloud->live_instances(), IsEmpty());
  EXPECT_THAT(cloud->groups(), IsEmpty());
}

}  // namespace
}  // namespace drover::system
