// The table, on a machine with real systemd and nft, seen from two of its neighbours.

#include "provider/server/nftables.hpp"

#include "provider/fixture.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

class Nftables : public ProviderFixture {
 protected:
  Nftables() : ProviderFixture("local") {}

  void SetUp() override {
    ProviderFixture::SetUp();
    if (IsSkipped()) return;
    server = start("0");
  }

  void keep(const Firewall& firewall) {
    SharedFolder marks({.clock = clock, .machines_folder = scratch.path()}, "marks");
    loop.run(keep_nftables(*ground->reach(server), firewall, marks, "0"));
  }

  void listen() {
    run_on(server, R"(perl -MIO::Socket::INET -e '
      my @sockets = map { IO::Socket::INET->new(LocalPort => $_, Listen => 100) or die } 22, 80, 81;
      sleep 1000 unless fork')");
  }

  /// A dropped connection gives no event, so it is given a second.
  std::string ports_open_to(const Instance& client) {
    return run_on(client, fmt::format(R"(
      for port in 22 80 81; do timeout 1 bash -c ": </dev/tcp/{}/$port" && printf "$port "; done; true)",
                                      server.addresses.private_address));
  }

  std::string tables() { return run_on(server, "nft list tables"); }

  Instance server;
};

TEST_F(Nftables, GuardsOpenedPortsFromAllButPeersAndTheAdmittedAndNeverSsh) {
  const Instance peer = start("1");
  const Instance stranger = start("2");
  listen();
  Firewall firewall{
      .guarded = {{1, 80}, {53, 53, wire::Protocol::udp}, {0, 0, wire::Protocol::icmp}},
      .peers = {peer.addresses.private_address, "2001:db8::1"}};
  keep(firewall);
  EXPECT_EQ(ports_open_to(peer), "22 80 81");
  EXPECT_EQ(ports_open_to(stranger), "22 81");

  // Networks that overlap, as two applications' may.
  firewall.admitted[{80, 80}] = {"10.0.0.0/8", "10.213.0.0/16", "::/0", "2001:db8::/32"};
  firewall.admitted[{0, 0, wire::Protocol::icmp}] = wire::everywhere();
  keep(firewall);
  EXPECT_EQ(ports_open_to(stranger), "22 80 81");
  firewall.admitted[{80, 80}] = {"192.0.2.0/24"};
  keep(firewall);
  EXPECT_EQ(ports_open_to(stranger), "22 81");
}

TEST_F(Nftables, SparesThePortsOnWhichSshdListens) {
  run_on(server,
         "ssh-keygen -q -t ed25519 -N '' -f /run/key && mkdir -p /run/sshd && "
         "/usr/sbin/sshd -f /dev/null -h /run/key -p 2201 -o PidFile=/run/sshd.pid && "
         "until [ -s /run/sshd.pid ]; do sleep 0.01; done");
  keep({.guarded = {{2000, 3000}}});
  EXPECT_THAT(run_on(server, "nft list table inet drover"),
              testing::HasSubstr("dport 2201 accept"));
}

TEST_F(Nftables, OutlastsARebootAndAFlushByTheDistributionsService) {
  keep({.guarded = {{80, 80}}});
  run_on(server, "systemctl enable nftables");
  cut_power(server);
  loop.run(provider->revive(server.id));
  run_on(server, "systemctl is-system-running --wait; true");
  EXPECT_THAT(tables(), testing::HasSubstr("inet drover"));
  for (const char* order : {"reload", "restart"}) {
    run_on(server, fmt::format("systemctl {} nftables && systemctl start drover-firewall", order));
    EXPECT_THAT(tables(), testing::HasSubstr("inet drover")) << order;
  }
}

TEST_F(Nftables, LeavesOtherTablesAloneAndNothingBehind) {
  run_on(server, "nft add table inet theirs");
  const std::string files = run_on(server, "find /etc -name '*drover-firewall*'");
  keep({.guarded = {{80, 80}}});
  EXPECT_EQ(tables(), "table inet theirs\ntable inet drover");
  keep({});
  EXPECT_EQ(tables(), "table inet theirs");
  EXPECT_EQ(run_on(server, "find /etc -name '*drover-firewall*'"), files);
}

TEST_F(Nftables, SaysWhatToInstall) {
  run_on(server, "rm /usr/sbin/nft");
  keep({});
  EXPECT_THAT(test::error_of([&] { keep({.guarded = {{80, 80}}}); }).message(),
              testing::HasSubstr("install the package nftables"));
}

}  // namespace
}  // namespace drover::provider
