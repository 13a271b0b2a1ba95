// The ec2 provider against moto, whose instances are mostly just records here. Each test pays for
// moto's start, so each takes several steps.

#include "async/descriptors.hpp"
#include "async/loop.hpp"
#include "base/random.hpp"
#include "provider/registry.hpp"
#include "remote/operations.hpp"
#include "support/ec2/cloud.hpp"
#include "support/expect.hpp"

namespace drover::provider::ec2 {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;
using Names = std::vector<std::string>;

/// Skips the waits between requests. Time limits, which are longer, stay real.
class HastyClock final : public async::Clock {
 public:
  Duration elapsed() const override { return skipped; }
  Timestamp now() const override { return system_time() + skipped.count(); }

  Task<void> sleep(Duration duration) override {
    if (duration >= 1min) return real_.sleep(duration);
    skipped += duration * pace;
    return async::yield();
  }

  Duration skipped{0};
  int pace = 1;  ///< A greater one brings a deadline nearer.

 private:
  async::SystemClock real_;
};

class OnEc2 : public testing::Test {
 protected:
  void SetUp() override {
    if (!test::Ec2Cloud::can_run()) GTEST_SKIP() << "needs root and MOTO_SERVER";
    cloud.emplace(instances);
    site.options = cloud->options();
    reopen();
  }

  void reopen() { provider = open("ec2", site, model_uuid); }

  Task<Instance> starting(const std::string& machine, const std::string& constraints = "") const {
    return provider->start_instance({machine, "nonce"},
                                    {.constraints = wire::parse_constraints(constraints)});
  }

  Instance start(const std::string& machine, const std::string& constraints = "") {
    return loop.run(starting(machine, constraints));
  }

  void admit(const Instance& instance, std::map<wire::PortRange, wire::Networks> admitted) {
    loop.run(provider->set_firewall(instance.id, {.admitted = std::move(admitted)}));
  }

  template <typename T>
  std::string failure_of(Task<T> task) {
    return loop.run(test::error_of(std::move(task))).message();
  }

  Names listed() {
    Names ids;
    for (const Instance& instance : loop.run(provider->instances())) ids.push_back(instance.id);
    return ids;
  }

  /// The last request of this action, as its fields.
  JsonObject last_request(const std::string& action) {
    return cloud->requests(action).back().as_object();
  }

  /// Abandons a start at the moment when EC2 has launched its instance.
  void cut_short_start_of(const std::string& machine) {
    cloud->set("faults", R"([{"action": "RunInstances", "then": "stall"}])");
    const auto begin = [&]() -> Task<void> { co_await starting(machine); };
    loop.run(async::race(begin(), async::off_loop([&] { cloud->await_faults(); })));
    reopen();
  }

  test::Ec2Cloud::Instances instances = test::Ec2Cloud::Instances::records;
  TemporaryFolder scratch;
  async::Loop loop;
  HastyClock clock;
  std::optional<test::Ec2Cloud> cloud;
  std::string model_uuid = SecureRandom().uuid();
  Site site{.clock = clock, .home = scratch.path(), .machines_folder = scratch.path() / "machines"};
  std::unique_ptr<Provider> provider;
};

TEST_F(OnEc2, ConstraintsAndOptionsDecideWhatIsLaunched) {
  int machine = 0;
  const auto launched_for = [&](const std::string& constraints) {
    start(std::to_string(machine++), constraints);
    JsonObject request = last_request("RunInstances");
    return fmt::format("{} {} {}", request["InstanceType"].as_string().c_str(),
                       request["ImageId"].as_string().c_str(),
                       request["BlockDeviceMapping.1.Ebs.VolumeSize"].as_string().c_str());
  };
  cloud->set("page_size", "50");
  EXPECT_EQ(launched_for(""), "t3.small ami-0deb0amd64 15");
  EXPECT_EQ(launched_for("arch=arm64 root-disk=1G"), "t4g.small ami-0deb0arm64 15");
  EXPECT_EQ(launched_for("cores=3 root-disk=20481M"), "c6i.xlarge ami-0deb0amd64 21");
  EXPECT_EQ(launched_for("mem=100G"), "r6i.4xlarge ami-0deb0amd64 15");
  EXPECT_THAT(test::error_of([&] { provider->check_constraints({.cores = 500}); }).message(),
              AllOf(HasSubstr("cores=500"), HasSubstr("instance-types")));
  loop.run(provider->destroy());

  const std::string vpc =
      cloud->ask("create_vpc", R"({"CidrBlock": "10.9.0.0/16"})", "[Vpc.VpcId]").at(0);
  const std::string subnet = cloud
                                 ->ask("create_subnet",
                                       dump_json({{"VpcId", vpc},
                                                  {"CidrBlock", "10.9.1.0/24"},
                                                  {"AvailabilityZone", "eu-west-1b"}}),
                                       "[Subnet.SubnetId]")
                                 .at(0);
  site.options.insert({{"subnet", subnet},
                       {"image", "ami-0own0arm64"},
                       {"instance-types", "m7g.*"},
                       {"ssh-from", "192.0.2.7"}});
  loop.run(check_usable("ec2", site));
  reopen();
  EXPECT_EQ(provider->caveat(), "");
  EXPECT_EQ(launched_for(""), "m7g.medium ami-0own0arm64 15");
  const Instance instance = loop.run(provider->instances()).at(0);
  EXPECT_THAT(instance.addresses.private_address, testing::StartsWith("10.9.1."));
  EXPECT_THAT(cloud->rules_on(instance.id),
              UnorderedElementsAre("-1 peers", "tcp 22 192.0.2.7/32"));
  EXPECT_THAT(failure_of(starting("9", "arch=amd64")), HasSubstr("names no image for it"));
  loop.run(provider->destroy());

  const auto refusal_of = [&](const std::string& key, const std::string& value) {
    Site changed = site;
    changed.options[key] = value;
    return failure_of(check_usable("ec2", changed));
  };
  EXPECT_THAT(refusal_of("subnet", "subnet-0"), HasSubstr("there is no subnet subnet-0"));
  EXPECT_THAT(refusal_of("image", "ami-0own0arm64,ami-0"), HasSubstr("there is no image ami-0:"));
  EXPECT_THAT(refusal_of("image", "ami-0windows"), HasSubstr("must be Linux"));
  EXPECT_THAT(refusal_of("instance-types", "t33.*"), HasSubstr("offers none of t33.*"));
  EXPECT_THAT(refusal_of("instance-types", "t3.*"), HasSubstr("arch=arm64"));
  EXPECT_THAT(refusal_of("ssh-config", "/nowhere"), HasSubstr("/nowhere, which is no file"));
  EXPECT_THAT(refusal_of("endpoint", "http://127.0.0.1:1"), HasSubstr("cannot reach"));
}

TEST_F(OnEc2, RequestsAreSignedWithTheKeysOfTheMoment) {
  const Instance instance = start("0");
  cloud->set("keys", R"({"NEW": {"secret": "new", "token": "a/b+c=="},
                         "OTHER": {"secret": "other", "account": "111122223333"}})");
  EXPECT_THAT(
      failure_of(starting("1")),
      AllOf(HasSubstr("AuthFailure"), HasSubstr("renew the keys of the profile 'default'")));
  loop.run(check_usable("ec2", site));  // A controller that has machines starts all the same.

  cloud->write_profile(
      "aws_access_key_id = NEW\naws_secret_access_key = wrong\n"
      "aws_session_token = a/b+c==");
  EXPECT_THAT(failure_of(provider->instances()), HasSubstr("AuthFailure"));
  cloud->write_profile(
      "aws_access_key_id = NEW\naws_secret_access_key = new\n"
      "aws_session_token = a/b+c==\nregion = us-west-2");
  site.options.erase("region");
  reopen();
  EXPECT_THAT(listed(), ElementsAre(instance.id));

  // Another account's keys show nothing, which must not pass for an end.
  const fs::path printed = scratch.path() / "printed";
  write_file(printed, R"({"Version": 1, "AccessKeyId": "OTHER", "SecretAccessKey": "other"})");
  cloud->write_profile("credential_process = cat " + printed.string());
  clock.skipped += 1h;
  const auto says_so = HasSubstr("use those of its account");
  EXPECT_THAT(failure_of(provider->has_ended(instance.id)), says_so);
  EXPECT_THAT(failure_of(provider->stop_instance(instance.id)), says_so);
  EXPECT_THAT(failure_of(provider->set_firewall(instance.id, {})), says_so);
  EXPECT_THAT(failure_of(starting("0")), says_so);
  EXPECT_THAT(failure_of(provider->destroy()), says_so);

  // The command runs again as soon as its keys are refused.
  cloud->set("keys", R"({"LAST": {"secret": "last"}})");
  write_file(printed, R"({"Version": 1, "AccessKeyId": "LAST", "SecretAccessKey": "last"})");
  EXPECT_THAT(listed(), ElementsAre(instance.id));
}

TEST_F(OnEc2, AStartLaunchesOneInstanceWhateverIsLostOrLate) {
  cloud->set("lag", "3");
  cloud->set("faults", R"([{"action": "CreateSecurityGroup", "then": "hang up"},
                           {"action": "AuthorizeSecurityGroupIngress", "then": "hang up"},
                           {"action": "RunInstances", "code": "InvalidGroup.NotFound"},
                           {"action": "RunInstances", "then": "hang up"},
                           {"action": "RunInstances", "then": "hang up"}])");
  const Instance first = start("0");
  EXPECT_THAT(cloud->live_instances(), ElementsAre(first.id));
  EXPECT_THAT(cloud->groups(), SizeIs(2));

  cut_short_start_of("1");
  const Instance second = start("1");
  EXPECT_THAT(cloud->live_instances(), ElementsAre(first.id, second.id));

  // The order differs, as after a new image came out.
  cut_short_start_of("2");
  EXPECT_THAT(failure_of(starting("2", "cores=4")), HasSubstr("does not list it yet"));
  EXPECT_THAT(failure_of(starting("2", "cores=4")), HasSubstr("does not list it yet"));
  cloud->set("unlisted", "{}");
  const Instance third = start("2", "cores=4");

  // The machine is removed while no list shows its instance.
  cut_short_start_of("3");
  const Instance half_made = loop.run(provider->instances()).back();
  EXPECT_EQ(half_made.tag, (Tag{"3", "nonce"}));
  loop.run(provider->stop_instance(half_made.id));
  EXPECT_THAT(cloud->live_instances(), ElementsAre(first.id, second.id, third.id));
  EXPECT_THAT(cloud->groups(), SizeIs(4));

  // One that ends before its agent starts has a successor, listed or not.
  cloud->terminate(first.id);
  const Instance successor = start("0");
  cloud->terminate(successor.id);
  cloud->set("unlisted", dump_json({{successor.id, 1000}}));
  EXPECT_THAT(failure_of(starting("0")), HasSubstr("another will be launched"));
  const Instance last = start("0");
  EXPECT_THAT(cloud->live_instances(), ElementsAre(second.id, third.id, last.id));
}

TEST_F(OnEc2, PassingFaultsAreWaitedOutAndOthersSayWhatToDo) {
  cloud->set("faults",
             R"([{"action": "RunInstances", "code": "RequestLimitExceeded", "status": 503},
                           {"action": "RunInstances", "code": "RequestLimitExceeded", "status": 503},
                           {"action": "RunInstances", "code": "InternalError", "status": 500},
                           {"action": "RunInstances", "page": "Bad gateway", "status": 502}])");
  const Instance instance = start("0");
  EXPECT_GE(clock.skipped, (250ms + 500ms + 1s + 2s) / 2);

  const auto failure_after = [&](const std::string& code, std::size_t times = 1) {
    cloud->set("faults", dump_json(JsonArray(times, {{"action", "RunInstances"}, {"code", code}})));
    return failure_of(starting("1"));
  };
  EXPECT_THAT(failure_after("VcpuLimitExceeded"),
              AllOf(HasSubstr("VcpuLimitExceeded"), HasSubstr("raise the quota")));
  EXPECT_THAT(failure_after("InsufficientInstanceCapacity"), HasSubstr("other constraints"));
  EXPECT_THAT(failure_after("UnauthorizedOperation"), HasSubstr("allow ec2:RunInstances"));
  EXPECT_THAT(failure_after("RequestLimitExceeded", 100), HasSubstr("being throttled"));

  // A machine that never got an instance leaves no group.
  for (const Instance& each : loop.run(provider->instances())) {
    if (each.tag.machine == "1") loop.run(provider->stop_instance(each.id));
  }
  EXPECT_THAT(listed(), ElementsAre(instance.id));
  EXPECT_THAT(cloud->groups(), SizeIs(2));

  cloud->set("faults",
             R"([{"action": "DescribeInstances", "page": "<p>Sign in</p>", "status": 200}])");
  EXPECT_THAT(failure_of(provider->has_ended(instance.id)), HasSubstr("Check the endpoint"));
}

TEST_F(OnEc2, AnEndIsConfirmedOnlyWhenItIsSure) {
  const Instance instance = start("0");
  const auto has_ended = [&] { return loop.run(provider->has_ended(instance.id)); };
  const std::string it = dump_json({{"InstanceIds", JsonArray(1, Json(instance.id))}});

  cloud->set("unlisted", dump_json({{instance.id, 3}}));
  EXPECT_FALSE(has_ended());
  admit(instance, {{wire::parse_port_range("80"), {"0.0.0.0/0"}}});
  EXPECT_THAT(cloud->rules_on(instance.id), testing::Contains("tcp 80 0.0.0.0/0"));

  clock.skipped += 1h;
  cloud->ask("stop_instances", it);
  EXPECT_FALSE(has_ended());
  EXPECT_EQ(start("0").id, instance.id);
  EXPECT_THAT(cloud->ask("describe_instances", it, "Reservations[].Instances[].State.Name"),
              ElementsAre("running"));

  cloud->terminate(instance.id);
  EXPECT_TRUE(has_ended());
  EXPECT_EQ(loop.run(test::error_of(provider->revive(instance.id))).kind(), ErrorKind::not_found);

  // An hour later, EC2 has forgotten it.
  cloud->set("unlisted", dump_json({{instance.id, 1000}}));
  EXPECT_TRUE(has_ended());
  loop.run(provider->stop_instance(instance.id));
  EXPECT_THAT(cloud->groups(), SizeIs(1));
}

TEST_F(OnEc2, TheFirewallChangesByTheDifference) {
  const Instance instance = start("0");
  const Instance other = start("1");
  const auto own_rules = [&](const Instance& which) {
    Names rules = cloud->rules_on(which.id);
    EXPECT_EQ(std::erase(rules, "-1 peers") + std::erase(rules, "tcp 22 0.0.0.0/0"), 2U);
    return rules;
  };
  const wire::PortRange web{.from = 80, .to = 80};
  const wire::PortRange media{9000, 9003, wire::Protocol::udp};
  const wire::PortRange ping{.protocol = wire::Protocol::icmp};

  cloud->set("lag", "2");
  admit(instance, {{web, wire::everywhere()}, {media, {"10.0.0.0/8"}}, {ping, wire::everywhere()}});
  EXPECT_THAT(own_rules(instance),
              UnorderedElementsAre("tcp 80 0.0.0.0/0", "tcp 80 ::/0", "udp 9000-9003 10.0.0.0/8",
                                   "icmp -1 0.0.0.0/0", "icmpv6 -1 ::/0"));
  EXPECT_THAT(own_rules(other), IsEmpty());
  admit(instance, {{web, {"0.0.0.0/0"}}});
  EXPECT_THAT(own_rules(instance), ElementsAre("tcp 80 0.0.0.0/0"));

  cloud->set("lag", "0");
  cloud->set("requests", "[]");
  admit(instance, {{web, {"0.0.0.0/0"}}});
  admit(instance, {{web, {"0.0.0.0/0", "2001:db8::/32"}}});
  EXPECT_THAT(cloud->requests("RevokeSecurityGroupIngress"), IsEmpty());
  ASSERT_THAT(cloud->requests("AuthorizeSecurityGroupIngress"), SizeIs(1));
  const JsonObject request = last_request("AuthorizeSecurityGroupIngress");
  EXPECT_FALSE(request.contains("IpPermissions.2.IpProtocol"));

  // Rules made by hand go, of whatever kind.
  const Json& group = request.at("GroupId");
  const JsonObject by_hand{{"IpProtocol", "-1"},
                           {"IpRanges", JsonArray(1, JsonObject{{"CidrIp", "0.0.0.0/0"}})},
                           {"UserIdGroupPairs", JsonArray(1, JsonObject{{"GroupId", group}})}};
  cloud->ask("authorize_security_group_ingress",
             dump_json({{"GroupId", group}, {"IpPermissions", JsonArray(1, by_hand)}}));

  // moto has the usual quota of 60 rules, which the old and the new together pass.
  const auto networks = [](int first, int count) {
    wire::Networks some;
    for (int each = first; each < first + count; ++each) {
      some.insert(fmt::format("10.{}.0.0/16", each));
    }
    return some;
  };
  admit(instance, {{web, networks(0, 40)}});
  admit(instance, {{web, networks(100, 40)}});
  EXPECT_THAT(own_rules(instance), AllOf(SizeIs(40), testing::Each(HasSubstr("tcp 80 10.1"))));

  EXPECT_THAT(
      failure_of(provider->set_firewall(instance.id, {.admitted = {{media, networks(0, 61)}}})),
      HasSubstr("expose to fewer networks"));
  EXPECT_THAT(own_rules(instance), testing::Each(HasSubstr("udp")));
}

TEST_F(OnEc2, RemovalTakesAllThatIsTheModelsAndNothingElse) {
  const auto neighbour = open("ec2", site, SecureRandom().uuid());
  const Instance theirs = loop.run(neighbour->start_instance({"0", "nonce"}, {}));
  const Names their_groups = cloud->groups();
  const std::string untagged =
      cloud
          ->ask("run_instances", R"({"ImageId": "ami-0deb0old", "MinCount": 1, "MaxCount": 1})",
                "Instances[].InstanceId")
          .at(0);
  const Names ours{start("0").id, start("1").id, start("2").id};
  cloud->set("page_size", "2");
  EXPECT_EQ(listed(), ours);

  for (const std::string& id : {theirs.id, untagged, their_groups.at(0), their_groups.at(1)}) {
    loop.run(provider->stop_instance(id));
    EXPECT_EQ(loop.run(test::error_of(provider->set_firewall(id, {}))).kind(),
              ErrorKind::not_found);
  }
  cloud->set("faults", R"([{"action": "DeleteSecurityGroup", "code": "DependencyViolation"},
                           {"action": "DeleteSecurityGroup", "code": "DependencyViolation"}])");
  loop.run(provider->stop_instance(ours[0]));
  EXPECT_THAT(cloud->groups(), SizeIs(5));

  // Somebody has put an instance of their own into one of the model's groups.
  const std::string group = cloud->groups().back();
  const JsonObject order{{"ImageId", "ami-0deb0old"},
                         {"MinCount", 1},
                         {"MaxCount", 1},
                         {"SecurityGroupIds", JsonArray(1, Json(group))}};
  const std::string lodger =
      cloud->ask("run_instances", dump_json(order), "Instances[].InstanceId").at(0);
  cloud->set("page_size", "0");
  clock.pace = 1000;
  EXPECT_THAT(failure_of(provider->destroy()), HasSubstr("still uses the security group " + group));
  EXPECT_THAT(cloud->live_instances(), ElementsAre(theirs.id, untagged, lodger));

  cloud->terminate(lodger);
  loop.run(provider->destroy());
  EXPECT_EQ(cloud->groups(), their_groups);
  EXPECT_FALSE(fs::exists(site.machines_folder / model_uuid));

  loop.run(destroy_all("ec2", site));
  EXPECT_THAT(cloud->live_instances(), ElementsAre(untagged));
  EXPECT_THAT(cloud->groups(), IsEmpty());
}

/// No wait on it is long.
class ImpatientClock final : public async::Clock {
 public:
  Duration elapsed() const override { return real_.elapsed(); }
  Timestamp now() const override { return real_.now(); }
  Task<void> sleep(Duration duration) override { return real_.sleep(std::min(duration, 300ms)); }

 private:
  async::SystemClock real_;
};

class OnEc2Servers : public OnEc2 {
 protected:
  OnEc2Servers() { instances = test::Ec2Cloud::Instances::servers; }
};

TEST_F(OnEc2Servers, TheTunnelFollowsAnInstanceToItsNextAddress) {
  const Instance instance = start("0");
  const std::string it = dump_json({{"InstanceIds", JsonArray(1, Json(instance.id))}});
  const auto server = cloud->reach(instance.id);
  ImpatientClock impatient;
  const auto watchful = open("ec2",
                             {.clock = impatient,
                              .machines_folder = site.machines_folder,
                              .options = site.options,
                              .controller_address = "127.0.0.1:17070"},
                             model_uuid);

  const auto move_instance = [&]() -> Task<void> {
    co_await watchful->revive(instance.id);
    cloud->ask("stop_instances", it);
    cloud->ask("start_instances", it);
    const std::string address =
        cloud->ask("describe_instances", it, "Reservations[].Instances[].PublicIpAddress").at(0);
    EXPECT_NE(address, instance.addresses.public_address);
    co_await remote::run_checked(*server, "set -e; address=" + address + R"sh(
      ip address add "$address/32" dev eth0
      echo "ListenAddress $address" >>/etc/ssh/sshd_config
      systemctl kill --signal=KILL ssh
      systemctl restart ssh
      until ss -Htn src "$address" | grep -q . && ss -Hltn src 127.0.0.1 | grep -q .; do
        sleep 0.1
      done)sh");
  };
  async::SystemClock real;
  EXPECT_TRUE(loop.run(async::within(real, 1min, async::race(watchful->run(), move_instance()))));
}

}  // namespace
}  // namespace drover::provider::ec2
