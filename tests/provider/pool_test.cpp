// The pool, and what it shares with other providers of servers, against real systemd and sshd.

#include <arpa/inet.h>
#include <unistd.h>

#include <csignal>

#include "async/loop.hpp"
#include "async/retry.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/pool/host_access.hpp"
#include "provider/pool/pool_file.hpp"
#include "provider/registry.hpp"
#include "provider/server/ssh_server.hpp"
#include "support/expect.hpp"
#include "support/servers/servers.hpp"

namespace drover::provider {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

class PoolOfServers : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "servers need root";
    servers.emplace();
    write_file(site.agent_program, "#!/bin/sh\nexec sleep 1000\n", 0755);
    site.options["ssh-config"] = servers->ssh_config();
    listen_on("127.0.0.1");
  }

  /// Stands for the controller. The kernel accepts for it.
  void listen_on(const std::string& ip) {
    listener = {};
    listener = Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {inet_addr(ip.c_str())}};
    socklen_t size = sizeof address;
    ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ASSERT_EQ(listen(listener.get(), 16), 0);
    getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
    port = ntohs(address.sin_port);
    site.controller_address = fmt::format("{}:{}", ip, port);
    provider = open("pool", site, "ours");
  }

  /// Sends a word from the server to the address, and gives what the controller receives.
  std::string carried_from(const test::Server& server, const std::string& address) const {
    server.run(fmt::format("echo hello | socat -u - TCP:{}", address));
    return read_some(Descriptor(accept(listener.get(), nullptr, nullptr)).get());
  }

  void enrol(const std::string& name, const test::Server& server, PoolLogin login = {}) const {
    login.address = server.address();
    pool.change([&](PoolHosts& hosts) { enrol_host(hosts, {.name = name, .login = login}); });
  }

  PoolHost host(const std::string& name) const { return *find_pool_host(pool.read(), name); }

  /// Runs the task beside something that never ends, such as a provider's own work.
  void run_beside(Task<void> background, Task<void> task) {
    loop.run(async::race(std::move(background), std::move(task)));
  }

  Instance start(const std::string& machine, const Demand& demand = {}) {
    return loop.run(provider->start_instance({machine, "nonce"}, demand));
  }

  std::string failure_to_start(const std::string& machine, const Demand& demand = {}) {
    return test::error_of([&] { start(machine, demand); }).message();
  }

  void install(const Instance& instance) {
    run_beside(provider->run(), provider->install_agent(instance.id, {.machine = "0"}));
  }

  static Firewall guarding_port() { return {.guarded = {{8000, 8000}}}; }

  TemporaryFolder scratch;
  async::Loop loop;
  async::SystemClock clock;
  Site site{.clock = clock,
            .home = scratch.path(),
            .machines_folder = scratch.path() / "machines",
            .agent_program = scratch.path() / "agent"};
  PoolFile pool{site.home};
  std::optional<test::Servers> servers;
  Descriptor listener;
  int port = 0;
  std::unique_ptr<Provider> provider;
};

TEST_F(PoolOfServers, SendsTheAgentOnlyIfItDiffersAndSaysWhenTheDiskIsFull) {
  const test::Server& server = servers->add();
  enrol("a", server);
  server.run("mkdir /var/lib/drover/bin");
  const Instance instance = start("0");
  install(instance);
  const std::string inode_of_agent = fmt::format("stat -c %i {}", server_agent_program);
  const std::string first = server.run(inode_of_agent);
  install(instance);
  EXPECT_EQ(server.run(inode_of_agent), first);

  write_file(site.agent_program, "#!/bin/sh\nexec sleep 2000\n#" + std::string(3 << 20, 'x'));
  server.run("mount -t tmpfs -o size=2m tmpfs /var/lib/drover/agent");
  EXPECT_THAT(test::error_of([&] { install(instance); }).message(),
              HasSubstr("host a: its disk is full"));
  server.run("umount /var/lib/drover/agent");
  install(instance);
  EXPECT_EQ(server.run(fmt::format("sed -n 2p {}", server_agent_program)), "exec sleep 2000");
}

TEST_F(PoolOfServers, SaysWhyAHostCannotBeLoggedInToAndGoesOnOnceThatIsMended) {
  const test::Server& server = servers->add();
  enrol("a", server, {.user = "nobody-here"});
  EXPECT_THAT(failure_to_start("0"), AllOf(HasSubstr("host a"), HasSubstr("Permission denied")));
  enrol("a", server, {.user = "guest"});
  EXPECT_THAT(failure_to_start("0"),
              AllOf(HasSubstr("password is required"), HasSubstr("NOPASSWD")));

  const fs::path known_hosts = scratch.path() / "known_hosts";
  enrol("a", server, {.arguments = {"-o", "UserKnownHostsFile=" + known_hosts.string()}});
  EXPECT_THAT(failure_to_start("0"), HasSubstr("is not known"));
  write_file(known_hosts, "* " + read_file(servers->key_file().string() + ".pub"));
  EXPECT_THAT(failure_to_start("0"),
              AllOf(HasSubstr("host key has changed"), HasSubstr("known_hosts:1")));
  EXPECT_EQ(server.run("ls /var/lib/drover/owner 2>/dev/null || echo untouched"), "untouched");

  enrol("a", server, {.user = "root"});
  EXPECT_EQ(start("0").addresses, (wire::Addresses{server.address(), server.address()}));
}

TEST_F(PoolOfServers, PassesOverAHostThatTurnsOutTooSmallAndLeavesItFree) {
  const test::Server& small = servers->add();
  small.run("mount -t tmpfs -o size=50m tmpfs /var/lib/drover/agent");
  enrol("small", small);
  enrol("large", servers->add());
  EXPECT_THAT(start("0", {.constraints = {.disk_mb = 100}}).id, testing::StartsWith("large"));
  EXPECT_EQ(host("small").state, PoolState::free);
  EXPECT_THAT(failure_to_start("1", {.constraints = {.disk_mb = 100}}), HasSubstr("root-disk=50M"));
}

TEST_F(PoolOfServers, NeverTouchesAHostThatIsAnothers) {
  const test::Server& server = servers->add();
  enrol("a", server);
  const Instance ours = start("0");
  install(ours);
  const std::string state =
      "cat /var/lib/drover/owner /var/lib/drover/agent/agent.json; "
      "systemctl show -p MainPID drover-agent; nft list tables";
  const std::string before = server.run(state);

  // Another controller, which knows nothing of this one's claims.
  Site other_site = site;
  other_site.home = scratch.path() / "other";
  PoolFile(other_site.home).change([&](PoolHosts& hosts) {
    enrol_host(hosts, {.name = "a", .login = {.address = server.address()}});
  });
  const auto other = open("pool", other_site, "theirs");
  EXPECT_THAT(loop.run(test::error_of(other->start_instance({"0", "nonce"}, {}))).message(),
              HasSubstr("belongs to machine 0 of model ours"));
  loop.run(other->destroy());
  loop.run(open("pool", site, "neighbour")->stop_instance(ours.id));
  EXPECT_EQ(server.run(state), before);

  // The host is taken from under this claim.
  server.run("echo somebody >/var/lib/drover/owner");
  const std::string taken = server.run(state);
  EXPECT_THAT(loop.run(test::error_of(provider->set_firewall(ours.id, guarding_port()))).message(),
              HasSubstr("no longer names this machine"));
  EXPECT_THAT(test::error_of([&] { install(ours); }).message(), HasSubstr("no longer names"));
  loop.run(provider->stop_instance(ours.id));
  EXPECT_EQ(server.run(state), taken);
}

TEST_F(PoolOfServers, LeavesNoTableWhenAReleaseMeetsAChangeOfTheFirewall) {
  const test::Server& server = servers->add();
  enrol("a", server);
  const Instance instance = start("0");
  const auto change_firewall = [&]() -> Task<void> {
    co_await async::attempt(provider->set_firewall(instance.id, guarding_port()));
  };
  std::vector<Task<void>> tasks;
  tasks.push_back(change_firewall());
  tasks.push_back(provider->stop_instance(instance.id));
  tasks.push_back(change_firewall());
  loop.run(async::run_all(std::move(tasks)));
  EXPECT_EQ(server.run("nft list tables"), "");
  EXPECT_EQ(host("a").state, PoolState::released);
}

TEST_F(PoolOfServers, LetsAMachineGoWhoseHostIsDownAndCleansThatWhenItIsBack) {
  test::Server& server = servers->add();
  enrol("a", server, {.timeout_seconds = 1});
  const Instance instance = start("0");
  install(instance);
  server.run("mkdir -p /var/lib/drover/agent/units/db-0");
  server.cut_power();
  loop.run(provider->stop_instance(instance.id));
  EXPECT_THAT(loop.run(provider->instances()), IsEmpty());
  EXPECT_EQ(host("a").state, PoolState::releasing);
  EXPECT_THAT(provider->caveat(), HasSubstr("yet to be taken off a"));
  EXPECT_THAT(failure_to_start("1"), HasSubstr("`drover pool reuse a`"));

  server.boot();
  provider = open("pool", site, "ours");
  run_beside(provider->run(), async::task_of([&]() -> Task<void> {
               while (host("a").state == PoolState::releasing) co_await clock.sleep(50ms);
             }));
  EXPECT_EQ(server.run("systemctl is-active drover-agent || true"), "inactive");
  EXPECT_EQ(server.run("cd /var/lib/drover; ls -d agent/*/* owner bin 2>/dev/null || true"),
            "agent/units/db-0");

  // The next machine's agent must not take those units for its own.
  pool.change([](PoolHosts& hosts) { hosts.at(0).state = PoolState::free; });
  install(start("1"));
  EXPECT_EQ(server.run("cd /var/lib/drover; ls agent; ls agent-until-*/units"), "agent.json\ndb-0");
}

/// The only child of this process that is an ssh.
pid_t own_ssh_process() {
  for (const pid_t child : children_of(getpid())) {
    if (read_file(fmt::format("/proc/{}/comm", child)) == "ssh\n") return child;
  }
  throw Error(ErrorKind::not_found, "no ssh runs");
}

/// A server may still be booting, and a tunnel that was cut takes a moment to come back.
Task<std::string> open_route_patiently(ControllerRoutes& routes, async::Clock& clock,
                                       std::string instance, remote::SshTarget target) {
  std::string address;
  const auto open_once = [&]() -> Task<void> { address = co_await routes.open(instance, target); };
  const auto is_fatal = [](const Error& error) { return error.kind() != ErrorKind::disconnected; };
  co_await async::retry(clock, {.timeout = 5min, .is_fatal = is_fatal}, open_once);
  co_return address;
}

TEST_F(PoolOfServers, ATunnelComesBackAndTakesItsPortFromOneThatHangs) {
  const test::Server& server = servers->add();
  const remote::SshTarget target = servers->target(server);
  ControllerRoutes earlier(site);
  ControllerRoutes later(site);
  const auto steps = [&]() -> Task<void> {
    const std::string address = co_await open_route_patiently(earlier, clock, "i", target);
    EXPECT_EQ(carried_from(server, address), "hello\n");

    const pid_t cut = own_ssh_process();
    kill(cut, SIGKILL);
    while (fs::exists(fmt::format("/proc/{}", cut))) co_await clock.sleep(10ms);
    EXPECT_EQ(co_await open_route_patiently(earlier, clock, "i", target), address);
    EXPECT_EQ(carried_from(server, address), "hello\n");

    kill(own_ssh_process(), SIGSTOP);
    EXPECT_EQ(co_await open_route_patiently(later, clock, "i", target), address);
    EXPECT_EQ(carried_from(server, address), "hello\n");

    co_await earlier.close("i");
    co_await later.close("i");
    EXPECT_EQ(test::error_of(own_ssh_process).kind(), ErrorKind::not_found);

    server.run("echo AllowTcpForwarding no >>/etc/ssh/sshd_config; systemctl restart ssh");
    EXPECT_THAT(
        (co_await test::error_of(open_route_patiently(later, clock, "i", target))).message(),
        HasSubstr("AllowTcpForwarding"));
  };
  run_beside(async::race(earlier.run(), later.run()), steps());
}

TEST_F(PoolOfServers, AControllerOnEveryAddressIsDialledUnlessAJumpHostHidesIt) {
  listen_on("0.0.0.0");
  const test::Server& near = servers->add();
  const test::Server& far = servers->add();
  servers->hide(far);
  remote::SshTarget by_jump = servers->target(far);
  by_jump.arguments.insert(by_jump.arguments.end(), {"-J", near.address()});
  ControllerRoutes routes(site);
  const auto steps = [&]() -> Task<void> {
    EXPECT_EQ(co_await open_route_patiently(routes, clock, "near", servers->target(near)),
              fmt::format("{}:{}", test::Servers::own_address, port));
    const std::string tunnelled = co_await open_route_patiently(routes, clock, "far", by_jump);
    EXPECT_THAT(tunnelled, testing::StartsWith("127.0.0.1:"));
    EXPECT_EQ(carried_from(far, tunnelled), "hello\n");
  };
  run_beside(routes.run(), steps());

  site.options["controller-address"] = test::Servers::outside_address;
  provider = open("pool", site, "ours");
  enrol("near", near);
  EXPECT_THAT(test::error_of([&] { install(start("0")); }).message(),
              HasSubstr("cannot connect from there to the controller at 10.77.0.2:"));
}

}  // namespace
}  // namespace drover::provider
