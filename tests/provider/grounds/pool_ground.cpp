#include "provider/grounds/ground.hpp"
#include "provider/pool/pool_file.hpp"
#include "provider/server/server_agent.hpp"
#include "support/servers/servers.hpp"

namespace drover::provider {
namespace {

/// Three hosts, each of which is free again as soon as it is released.
class PoolGround final : public Ground {
 public:
  PoolGround(async::Loop& loop, Site& site) {
    site.options["ssh-config"] = servers_.ssh_config();
    for (const char* name : {"first", "second", "third"}) {
      const test::Server& server = servers_.add();
      const PoolHost host{.name = name,
                          .login = {.address = server.address()},
                          .is_reusable = true,
                          .hardware = loop.run(examine_server(*server.reach())).hardware};
      PoolFile(site.home).change([&](PoolHosts& hosts) { enrol_host(hosts, host); });
    }
  }

  std::unique_ptr<remote::Communicator> reach(const Instance& instance) override {
    return server_of(instance).reach();
  }

  bool lets_in(const Instance& instance, int port) override {
    return servers_.lets_in(instance.addresses.public_address, port);
  }

  std::string outside_address() const override { return test::Servers::outside_address; }

  void end(const Instance& instance) override { server_of(instance).cut_power(); }

 private:
  test::Server& server_of(const Instance& instance) {
    if (test::Server* server = servers_.at(instance.addresses.private_address)) return *server;
    throw Error(ErrorKind::not_found, "no server has the address of instance {}", instance.id);
  }

  test::Servers servers_;
};

}  // namespace

std::unique_ptr<Ground> make_pool_ground(async::Loop& loop, Site& site) {
  return std::make_unique<PoolGround>(loop, site);
}

}  // namespace drover::provider
