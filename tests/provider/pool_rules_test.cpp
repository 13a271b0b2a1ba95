// What a pool decides without reaching a host.

#include <rapidcheck.h>

#include "provider/pool/host_choice.hpp"
#include "provider/pool/pool_file.hpp"
#include "provider/server/server_agent.hpp"
#include "provider/server/ssh_server.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

using testing::AllOf;
using testing::HasSubstr;

PoolHost sample_pool_host(const std::string& name, PoolState state = PoolState::free,
                          std::set<std::string> groups = {}) {
  return {.name = name, .login = {.address = name}, .groups = std::move(groups), .state = state};
}

std::string refusal_of_choice(const PoolHosts& hosts, const Demand& demand) {
  return test::error_of([&] { choose_host(hosts, demand); }).message();
}

TEST(SshHost, IsReadWithOrWithoutUserAndPort) {
  const auto read = [](const std::string& text) {
    const PoolHost host = parse_ssh_host(text);
    return std::tuple(host.name, host.login.user, host.login.address, host.login.port.value_or(0));
  };
  EXPECT_EQ(read("ssh:db1"), std::tuple("db1", "", "db1", 0));
  EXPECT_EQ(read("ssh://me@corp@db1:22"), std::tuple("db1", "me@corp", "db1", 22));
  EXPECT_EQ(read("ssh:root@10.0.0.5:2222"), std::tuple("10.0.0.5:2222", "root", "10.0.0.5", 2222));
  EXPECT_EQ(read("ssh:[2001:db8::1]"), std::tuple("2001:db8::1", "", "2001:db8::1", 0));
}

TEST(SshHost, IsRefusedIfMalformedAndNeverShowsAPassword) {
  for (const char* text : {"ssh:", "ssh:me@", "ssh:@db1", "ssh:db1:", "ssh:db1:0", "ssh:db1:65536",
                           "ssh:-oFoo", "ssh:a b", "ssh:[::1", "ssh:[::1]x", "ssh:db1/path"}) {
    EXPECT_EQ(test::error_of([&] { parse_ssh_host(text); }).kind(), ErrorKind::invalid) << text;
  }
  EXPECT_THAT(test::error_of([] { parse_ssh_host("ssh:me:hunter2@db1"); }).render(),
              AllOf(HasSubstr("keys"), testing::Not(HasSubstr("hunter2"))));
}

TEST(Enrolment, AgainChangesTheLoginAndKeepsTheState) {
  PoolHosts hosts{sample_pool_host("a", PoolState::released)};
  PoolHost again = sample_pool_host("a");
  again.login.user = "other";
  EXPECT_FALSE(enrol_host(hosts, again));
  EXPECT_EQ(hosts.at(0).login.user, "other");
  EXPECT_EQ(hosts.at(0).state, PoolState::released);
}

TEST(Enrolment, RefusesASecondNameAndNamesThatMeanOtherThings) {
  PoolHosts hosts{sample_pool_host("a")};
  const auto kind_of = [&](const PoolHost& host) {
    return test::error_of([&] { enrol_host(hosts, host); }).kind();
  };
  EXPECT_EQ(kind_of({.name = "alias", .login = {.address = "a", .port = 22}}),
            ErrorKind::already_exists);
  for (const char* name : {"new", "all", "7", "a,b", "a=b", "a/0", ""}) {
    EXPECT_EQ(kind_of(sample_pool_host(name)), ErrorKind::invalid) << name;
  }
  EXPECT_EQ(kind_of({.name = "b", .addresses = {.public_address = "b.test"}}), ErrorKind::invalid);
}

TEST(HostChoice, GoesByTheNamesInTheirOrder) {
  const PoolHosts hosts{sample_pool_host("a"), sample_pool_host("b", PoolState::released, {"web"}),
                        sample_pool_host("c", PoolState::free, {"web"})};
  EXPECT_EQ(choose_host(hosts, {}).name, "a");
  EXPECT_EQ(choose_host(hosts, {.placement = "web"}).name, "c");
  EXPECT_EQ(choose_host(hosts, {.placement = "c,all"}).name, "c");
  EXPECT_EQ(choose_host(hosts, {.placement = "gone,b,all"}).name, "a");
}

TEST(HostChoice, SaysWhatStandsInTheWay) {
  PoolHosts hosts{sample_pool_host("a", PoolState::used),
                  sample_pool_host("b", PoolState::released), sample_pool_host("c")};
  hosts[2].hardware = {.arch = "amd64", .cores = 2};
  EXPECT_THAT(refusal_of_choice({}, {}), HasSubstr("the pool is empty"));
  EXPECT_THAT(refusal_of_choice(hosts, {.placement = "d"}), HasSubstr("no host or group 'd'"));
  EXPECT_EQ(refusal_of_choice(hosts, {.placement = "a"}), "host a is in use");
  EXPECT_THAT(refusal_of_choice(hosts, {.constraints = {.cores = 4}}),
              AllOf(HasSubstr("no free host with cores=4"), HasSubstr("`drover pool reuse b`"),
                    HasSubstr("c has only arch=amd64 cores=2"), HasSubstr("a is in use")));
}

TEST(HostChoice, GivesAFreeHostThatFitsWheneverThereIsOne) {
  using Drawn = std::tuple<std::uint8_t, bool, std::uint8_t>;
  EXPECT_TRUE(rc::check([](const std::vector<Drawn>& drawn, std::uint8_t cores) {
    PoolHosts hosts;
    std::vector<std::string> suitable;
    for (const auto& [state, is_in_group, has] : drawn) {
      PoolHost host = sample_pool_host(fmt::format("h{}", hosts.size()), PoolState(state % 4));
      if (is_in_group) host.groups = {"web"};
      if (has > 0) host.hardware = {.cores = has};
      if (state % 4 == 0 && is_in_group && (has == 0 || has >= cores))
        suitable.push_back(host.name);
      hosts.push_back(host);
    }
    const Demand demand{{.cores = cores}, "web"};
    if (suitable.empty()) {
      RC_ASSERT_THROWS_AS(choose_host(hosts, demand), Error);
    } else {
      RC_ASSERT(choose_host(hosts, demand).name == suitable.front());
    }
  }));
}

TEST(PoolOnDisk, IsLeftAsItWasByAFailedChangeAndIfItCannotBeRead) {
  const TemporaryFolder home;
  const PoolFile pool(home.path());
  const auto add = [&](const std::vector<std::string>& names) {
    pool.change([&](PoolHosts& hosts) {
      for (const std::string& name : names) enrol_host(hosts, sample_pool_host(name));
    });
  };
  add({"a"});
  test::error_of([&] { add({"b", "new"}); });
  EXPECT_EQ(pool.read(), PoolHosts{sample_pool_host("a")});

  const fs::path file = pool.folder() / "hosts.json";
  for (const auto& [text, words] :
       {std::pair("{", "hosts.json is damaged"), std::pair(R"({"format": 2})", "newer drover")}) {
    write_file(file, text);
    EXPECT_THAT(test::error_of([&] { add({"b"}); }).message(), HasSubstr(words));
    EXPECT_EQ(read_file(file), text);
  }
}

TEST(ServerAgent, IsChosenByTheMachinesArchitecture) {
  const TemporaryFolder libexec;
  async::SystemClock clock;
  const bool is_arm = wire::host_architecture() == "arm64";
  const std::string other = is_arm ? "amd64" : "arm64";
  const fs::path others = libexec.path() / (is_arm ? "x86_64" : "aarch64") / "drover-agent";
  const Site site{.clock = clock, .agent_program = libexec.path() / "own/drover-agent"};
  const auto linux_on = [](const std::string& architecture) {
    return ServerFacts{.system = "Linux", .has_systemd = true, .hardware = {.arch = architecture}};
  };
  const auto refusal = [&](const ServerFacts& facts) {
    return test::error_of([&] { agent_program_for(site, facts); }).message();
  };
  EXPECT_THAT(refusal(linux_on(other)), HasSubstr(others.string() + " is missing"));

  for (const fs::path& program : {site.agent_program, others}) {
    fs::create_directory(program.parent_path());
    write_file(program, "");
  }
  EXPECT_EQ(agent_program_for(site, linux_on(wire::host_architecture())), site.agent_program);
  EXPECT_EQ(agent_program_for(site, linux_on(other)), others);
  EXPECT_THAT(refusal(linux_on("s390x")), AllOf(HasSubstr("s390x"), HasSubstr("aarch64")));
  EXPECT_THAT(refusal({.system = "FreeBSD"}), HasSubstr("it runs FreeBSD"));
  EXPECT_THAT(refusal({.system = "Linux"}), HasSubstr("systemd"));
}

TEST(ControllerAddressOption, IsAnIpAddressWithOrWithoutAPort) {
  async::SystemClock clock;
  const auto check = [&](const char* value) {
    check_controller_address_option({.clock = clock, .options = {{"controller-address", value}}});
  };
  for (const char* value : {"192.0.2.1", "192.0.2.1:17070", "2001:db8::1", "[2001:db8::1]:1"}) {
    EXPECT_NO_THROW(check(value)) << value;
  }
  for (const char* value : {"control.test", "control.test:1", "192.0.2.1:0", "192.0.2.1:"}) {
    EXPECT_THAT(test::error_of([&] { check(value); }).message(),
                HasSubstr("must be an IP address"));
  }
}

}  // namespace
}  // namespace drover::provider
