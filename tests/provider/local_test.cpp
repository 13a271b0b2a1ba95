#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "async/retry.hpp"
#include "base/random.hpp"
#include "provider/fixture.hpp"
#include "provider/local/boot.hpp"
#include "provider/local/cgroup.hpp"
#include "provider/local/identity_layer.hpp"
#include "provider/local/subnet.hpp"
#include "remote/operations.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

using testing::HasSubstr;

// Perl is in every Debian system, so these serve and ask on the host and in machines alike.

/// Returns once it listens, and answers one line to each connection or datagram.
constexpr const char* perl_server = R"(
  my ($proto, $address, $port, $answer) = @ARGV;
  my $socket = IO::Socket::INET->new(Proto => $proto, LocalAddr => $address, LocalPort => $port,
                                     $proto eq "tcp" ? (Listen => 5, ReuseAddr => 1) : ()) or die $!;
  if (my $child = fork) { print $child, " ", $socket->sockport; exit }
  if ($proto eq "tcp") { print { $socket->accept } "$answer\n" while 1 }
  $socket->send("$answer\n", 0, $socket->recv(my $question, 100)) while 1;
)";

constexpr const char* perl_client = R"(
  my ($proto, $address, $port) = @ARGV;
  alarm 20;
  my $socket = IO::Socket::INET->new(Proto => $proto, PeerAddr => $address, PeerPort => $port);
  $socket->send("?") if $socket && $proto eq "udp";
  print $socket && readline($socket) || "no answer";
)";

std::string serve(const char* protocol, const std::string& address, int port, const char* answer) {
  return fmt::format("perl -MIO::Socket::INET -e {} {} {} {} {}", shell_quote(perl_server),
                     protocol, address, port, answer);
}

std::string ask(const char* protocol, const std::string& address, int port) {
  return fmt::format("perl -MIO::Socket::INET -e {} {} {} {}", shell_quote(perl_client), protocol,
                     address, port);
}

class Local : public ProviderFixture {
 protected:
  Local() : ProviderFixture("local") {}

  void TearDown() override {
    if (host_server_) kill_and_await(*host_server_);
    ProviderFixture::TearDown();
  }

  /// Returns its port.
  int serve_on_host(const std::string& address, const char* answer) {
    const std::vector<std::string> said = split(run_on_host(serve("tcp", address, 0, answer)), ' ');
    host_server_ = std::stoi(said.at(0));
    return std::stoi(said.at(1));
  }

  std::string ask_from_host(const Instance& instance, int port, const char* protocol = "tcp") {
    return run_on_host(ask(protocol, instance.addresses.public_address, port));
  }

  /// For what a keeper does by itself, and tells nobody of.
  void eventually(const std::function<bool()>& condition) {
    loop.run(async::retry(clock, {.backoff = {20ms, 200ms}, .timeout = 1min}, [&]() -> Task<void> {
      if (!condition()) throw Error(ErrorKind::failed, "not yet");
      co_return;
    }));
  }

 private:
  std::optional<pid_t> host_server_;
};

TEST_F(Local, BootsCleanlyAsAMachineOfItsOwn) {
  const Instance instance = start("0");
  EXPECT_EQ(run_on(instance, "systemctl is-system-running --wait || systemctl --failed"),
            "running");
  EXPECT_EQ(run_on(instance, "cat /proc/1/comm"), "systemd");
  EXPECT_EQ(run_on(instance, "uname -n"), instance.id);
  EXPECT_THAT(run_on(instance, "getent hosts $(uname -n)"),
              HasSubstr(instance.addresses.private_address));
  EXPECT_NE(run_on(instance, "cat /etc/machine-id"), run_on(start("1"), "cat /etc/machine-id"));
  EXPECT_EQ(run_on(instance, "ls /usr/sbin/policy-rc.d 2>/dev/null || echo none"), "none");
  EXPECT_EQ(run_on(instance, "test -w /proc/sys/vm/swappiness || echo read-only"), "read-only");
}

TEST_F(Local, ChangesStayInTheMachine) {
  const std::string file = scratch.path() / "file";
  write_file(file, "the host's");
  const auto host_state = [&] { return run_on_host("cat /proc/self/mountinfo /proc/net/route"); };
  const std::string before = host_state();

  const Instance one = start("0");
  EXPECT_EQ(run_on(one, fmt::format("echo changed >{0} && cat {0}", file)), "changed");
  run_on(one, "mount -t tmpfs none /opt && ip route add blackhole 192.0.2.0/24");
  EXPECT_EQ(run_on(one, "test -w /var/lib/drover/drover-agent || echo read-only"), "read-only");
  EXPECT_EQ(run_on(start("1"), "cat " + file), "the host's");
  EXPECT_EQ(read_file(file), "the host's");
  EXPECT_EQ(host_state(), before);
}

TEST_F(Local, HidesHomesEvenBehindASymlink) {
  write_file(site.home / "secret", "");
  const fs::path real_home = site.home;
  site.home = scratch.path() / "link";
  fs::create_symlink(real_home, site.home);
  reopen();
  EXPECT_EQ(
      run_on(start("0"), "find /root /home " + shell_quote(real_home.string()) + " -mindepth 1"),
      "");
}

TEST_F(Local, AHomeIsAFolderThatAPersonOwnsWhereverItIs) {
  ASSERT_EQ(chown(scratch.path().c_str(), 1234, 1234), 0);
  const std::string passwd = fmt::format(
      "ann:x:1234:1234::{}:/bin/sh\n"
      "homeless:x:1235:1235::/:/bin/sh\n"
      "nobody:x:65534:65534::/nonexistent:/bin/false\n"
      "service:x:0:0::/usr:/bin/false\n"
      "+\n",
      scratch.path().string());
  EXPECT_THAT(home_folders(passwd), testing::ElementsAre("/root", "/home", scratch.path()));
}

TEST_F(Local, HidesWhatTheHostsDpkgIsInTheMiddleOf) {
  // No test may start the host's dpkg, so this looks at the layer that would hide its work.
  const fs::path layer = scratch.path() / "layer";
  fs::create_directory(layer);
  write_identity_layer(layer, {});
  char opaque = 0;
  getxattr((layer / "var/lib/dpkg/updates").c_str(), "trusted.overlay.opaque", &opaque, 1);
  EXPECT_EQ(opaque, 'y');
  EXPECT_TRUE(fs::is_character_file(layer / "var/lib/dpkg/tmp.ci"));
}

TEST_F(Local, KeepsTheModesOfFoldersAboveAHiddenOneWhateverTheUmask) {
  const mode_t usual = umask(077);
  const Instance instance = start("0");
  umask(usual);
  const std::string modes = "stat -c '%a %U %n' / /etc /var/tmp /root " + scratch.path().string();
  EXPECT_EQ(run_on(instance, modes + " | tail -n +2"), run_on_host(modes + " | tail -n +2"));
  EXPECT_EQ(run_on(instance, "stat -c %a / /etc/resolv.conf"), "755\n644");
}

TEST_F(Local, StartsItsOwnEnabledServicesAndNoneOfTheHosts) {
  const Instance instance = start("0");
  EXPECT_EQ(run_on(instance, "find /etc/systemd/system /etc/rc2.d -mindepth 1 ! -lname /dev/null"),
            "");
  run_on(instance,
         "printf '[Service]\\nExecStart=sleep 1000\\n[Install]\\nWantedBy=multi-user.target\\n' "
         ">/etc/systemd/system/mine.service && systemctl enable mine && echo kept >/root/note");
  cut_power(instance);
  loop.run(provider->revive(instance.id));
  EXPECT_EQ(run_on(instance, "systemctl is-system-running --wait; systemctl is-active mine"),
            "running\nactive");
  EXPECT_EQ(run_on(instance, "cat /root/note"), "kept");
}

TEST_F(Local, MachinesOfAModelReachEachOtherAlsoAfterOneWasDown) {
  const Instance one = start("0");
  const Instance two = start("1");
  run_on(two, serve("tcp", two.addresses.private_address, 6379, "two"));
  EXPECT_EQ(run_on(one, ask("tcp", two.addresses.private_address, 6379)), "two");

  // The first machine made the bridge, which must not go with it.
  cut_power(one);
  loop.run(provider->revive(one.id));
  EXPECT_EQ(run_on(one, ask("tcp", two.addresses.private_address, 6379)), "two");
}

TEST_F(Local, AnotherModelIsAnotherNetwork) {
  const Instance ours = start("0");
  run_on(ours, serve("tcp", ours.addresses.private_address, 6379, "ours"));
  model_uuid = SecureRandom().uuid();
  ground = make_hosted_ground(loop, site.machines_folder / model_uuid, true);
  reopen();
  EXPECT_EQ(run_on(start("1"), ask("tcp", ours.addresses.private_address, 6379)), "no answer");
}

TEST_F(Local, TheAgentsControllerAddressWorksFromTheMachine) {
  const int port = serve_on_host("127.0.0.1", "controller");
  const Instance instance = start("0");
  loop.run(provider->install_agent(instance.id, {.controller = fmt::format("127.0.0.1:{}", port)}));
  const auto config =
      decode<wire::AgentConfig>(run_on(instance, "cat /var/lib/drover/agent/agent.json"));
  const std::vector<std::string> address = split(config.controller, ':');
  EXPECT_EQ(run_on(instance, ask("tcp", address.at(0), std::stoi(address.at(1)))), "controller");
}

TEST_F(Local, OnlyOpenPortsAnswerAndOnlyAtThePublicAddress) {
  const Instance instance = start("0");
  const Instance neighbour = start("1");
  for (const int port : {18080, 18081, 18082}) {
    run_on(instance, serve("tcp", instance.addresses.private_address, port, "hello"));
  }
  EXPECT_EQ(ask_from_host(instance, 18080), "no answer");

  admit(instance, {{18080, 18081}, {18081, 18081}});
  EXPECT_EQ(ask_from_host(instance, 18080), "hello");
  EXPECT_EQ(ask_from_host(instance, 18081), "hello");
  EXPECT_EQ(ask_from_host(instance, 18082), "no answer");
  EXPECT_EQ(ask_from_host(neighbour, 18080), "no answer");

  admit(instance, {{18081, 18081}});
  EXPECT_EQ(ask_from_host(instance, 18080), "no answer");
  EXPECT_EQ(ask_from_host(instance, 18081), "hello");
}

TEST_F(Local, APortAnswersTheHostOnlyIfItsNetworksHoldLoopback) {
  const Instance instance = start("0");
  run_on(instance, serve("tcp", "0.0.0.0", 18080, "hello"));
  admit(instance, {{18080, 18080}}, {"192.0.2.0/24"});
  EXPECT_EQ(ask_from_host(instance, 18080), "no answer");
  admit(instance, {{18080, 18080}}, {"192.0.2.0/24", "127.0.0.0/8"});
  EXPECT_EQ(ask_from_host(instance, 18080), "hello");
}

TEST_F(Local, ForwardsUdp) {
  const wire::PortRange range{15353, 15354, wire::Protocol::udp};
  const Instance instance = start("0");
  run_on(instance, serve("udp", "0.0.0.0", 15354, "hello"));
  admit(instance, {range});
  EXPECT_EQ(ask_from_host(instance, 15354, "udp"), "hello");
  EXPECT_EQ(ask_from_host(instance, 15354, "udp"), "hello");
  EXPECT_EQ(ask_from_host(instance, 15354, "tcp"), "no answer");
  admit(instance, {});
  EXPECT_EQ(ask_from_host(instance, 15354, "udp"), "no answer");
}

TEST_F(Local, OpenPortsAnswerAgainAfterAReboot) {
  const Instance instance = start("0");
  admit(instance, {{18080, 18081}});
  cut_power(instance);
  admit(instance, {{18080, 18081}, {18082, 18082}});
  loop.run(provider->revive(instance.id));
  for (const int port : {18080, 18082}) {
    run_on(instance, serve("tcp", "0.0.0.0", port, "back"));
    EXPECT_EQ(ask_from_host(instance, port), "back");
  }
}

TEST_F(Local, TheSameFirewallAgainClosesOneThatAKilledControllerLeftOpen) {
  const Instance instance = start("0");
  run_on(instance, serve("tcp", "0.0.0.0", 18080, "hello"));
  admit(instance, {{18080, 18080}});
  folder_of(instance).write_ports({});
  admit(instance, {});
  EXPECT_EQ(ask_from_host(instance, 18080), "no answer");
}

TEST_F(Local, APortThatTheHostHoldsIsNamedAndNothingOpens) {
  const Instance instance = start("0");
  const int port = serve_on_host(instance.addresses.public_address, "host");
  run_on(instance, serve("tcp", "0.0.0.0", 18080, "hello"));
  const Error error = test::error_of([&] { admit(instance, {{18080, 18080}, {port, port}}); });
  EXPECT_THAT(error.message(), HasSubstr(fmt::format("port {}/tcp", port)));
  EXPECT_EQ(ask_from_host(instance, 18080), "no answer");
}

TEST_F(Local, BringsBackAKilledSlirpWithItsForwards) {
  const Instance instance = start("0");
  run_on(instance, serve("tcp", "0.0.0.0", 18080, "hello"));
  admit(instance, {{18080, 18080}});
  for (const pid_t process : processes_of(instance)) {
    if (name_of_process(process) == "slirp4netns") kill_and_await(process);
  }
  // A port that nobody serves yet refuses at once, so this tries until the keeper has acted.
  EXPECT_EQ(run_on_host(fmt::format(
                "timeout 60 sh -c {}",
                shell_quote(fmt::format("until {} | grep hello; do sleep 0.05; done",
                                        ask("tcp", instance.addresses.public_address, 18080))))),
            "hello");
}

TEST_F(Local, AMachineThatRebootsComesBackAndTheCommandInFlightIsAnError) {
  const Instance instance = start("0");
  install_agent(instance);
  await_agent(instance);
  const pid_t init = init_of(folder_of(instance)).value();
  const auto machine = ground->reach(instance);
  const auto kill_init = [&](std::string_view /*output*/) { kill(init, SIGKILL); };
  EXPECT_EQ(
      loop.run(test::error_of(machine->run("echo; sleep 1000", {.output = kill_init}))).kind(),
      ErrorKind::disconnected);

  eventually([&] { return init_of(folder_of(instance)).has_value(); });
  EXPECT_NE(await_agent(instance), "");
}

TEST_F(Local, UploadsFollowTheMachinesSymlinksInsideIt) {
  const Instance instance = start("0");
  const auto machine = ground->reach(instance);
  run_on(instance, "ln -s " + scratch.path().string() + " /root/link");
  loop.run(machine->upload_script("/root/link/script", "uname -n"));
  EXPECT_EQ(run_on(instance, "/root/link/script"), instance.id);
  EXPECT_FALSE(fs::exists(scratch.path() / "script"));

  fs::create_directory(site.home / "folder");
  write_file(site.home / "folder/file", "sent");
  loop.run(machine->upload_folder("/root/link", site.home / "folder"));
  EXPECT_EQ(run_on(instance, "cat /root/link/folder/file"), "sent");
  EXPECT_FALSE(fs::exists(scratch.path() / "folder"));
}

TEST_F(Local, DestroyLeavesNoProcessAndNoCgroupEvenIfAKeeperWasKilled) {
  const Instance running = start("0");
  const Instance orphaned = start("1");
  std::vector<pid_t> processes = processes_of(running);
  for (const pid_t process : processes_of(orphaned)) processes.push_back(process);
  EXPECT_TRUE(fs::exists(cgroup_of(folder_of(running))));
  kill_and_await(folder_of(orphaned).keeper().value());

  loop.run(provider->destroy());
  // Nothing pins a namespace or a mount but these processes. Those of a killed keeper have left
  // their cgroup a moment before they are quite gone.
  eventually([&] { return std::ranges::none_of(processes, is_running); });
  EXPECT_FALSE(fs::exists(cgroup_of(folder_of(running))));
  EXPECT_FALSE(fs::exists(cgroup_of(folder_of(orphaned))));
  EXPECT_TRUE(fs::is_empty(site.machines_folder));
}

TEST_F(Local, AMissingProgramIsNamedAndSoIsPlain) {
  const std::string path = current_environment().at("PATH");
  setenv("PATH", scratch.path().c_str(), 1);
  const Error error = loop.run(test::error_of(check_usable("local", site)));
  setenv("PATH", path.c_str(), 1);
  EXPECT_EQ(error.kind(), ErrorKind::not_supported);
  EXPECT_THAT(error.message(), HasSubstr("cannot run slirp4netns"));
  EXPECT_THAT(error.hint(), HasSubstr("--provider plain"));
  EXPECT_TRUE(fs::is_empty(site.machines_folder));
}

}  // namespace
}  // namespace drover::provider
