#include "provider/fixture.hpp"

#include <unistd.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

#include "base/random.hpp"
#include "provider/local/identity_layer.hpp"
#include "provider/plain/plain_keeper.hpp"
#include "provider/server/server_agent.hpp"
#include "remote/local_communicator.hpp"
#include "remote/operations.hpp"
#include "support/ec2/cloud.hpp"

namespace drover::provider {
namespace {

constexpr const char* scripted_agent = R"(#!/bin/sh
cd "$1" || exit 1
mkfifo started orders obeyed 2>/dev/null
echo $$ >started
while read -r order <orders; do
  eval "$order"
  echo >obeyed
done
)";

}  // namespace

ProviderFixture::ProviderFixture(std::string provider_name)
    : name(std::move(provider_name)),
      model_uuid(SecureRandom().uuid()),
      // Machines have a /tmp of their own, which would hide the home whatever the provider did.
      scratch("/var/tmp"),
      site{.clock = clock,
           .home = scratch.path() / "a home, with: marks",
           .machines_folder = scratch.path() / "a home, with: marks" / "machines",
           .agent_program = scratch.path() / "agent",
           .controller_address = "127.0.0.1:17070",
           .keeper_program = DROVER_BUILD_DIR "/tests/test_keeper"} {}

void ProviderFixture::SetUp() {
  if (name != "plain" && geteuid() != 0) GTEST_SKIP() << name << " needs root";
  if (name == "ec2" && !test::Ec2Cloud::can_run()) GTEST_SKIP() << "ec2 needs MOTO_SERVER";
  make_private_folder(site.home);
  write_file(site.agent_program, scripted_agent, 0755);
  ground = make_ground();
  reopen();
}

std::unique_ptr<Ground> ProviderFixture::make_ground() {
  if (name == "pool") return make_pool_ground(loop, site);
  if (name == "lxd") return make_lxd_ground(loop, site);
  if (name == "ec2") return make_ec2_ground(loop, site);
  return make_hosted_ground(loop, site.machines_folder / model_uuid, name == "local");
}

void ProviderFixture::TearDown() {
  close();
  if (ground) loop.run(destroy_all(name, site));
}

void ProviderFixture::close() {
  if (running_) running_->stop();
  loop.run(async::task_of([this]() -> Task<void> {
    while (running_) co_await stopped_.wait();
  }));
  provider.reset();
}

void ProviderFixture::reopen() {
  close();
  provider = open(name, site, model_uuid);
  boost::asio::co_spawn(loop.context(), running_.emplace().run(provider->run()),
                        [this](const std::exception_ptr& error) {
                          if (error) ADD_FAILURE() << to_error(error).message();
                          running_.reset();
                          stopped_.notify();
                        });
}

Instance ProviderFixture::start(const std::string& machine) {
  return loop.run(
      provider->start_instance({.machine = machine, .nonce = "nonce of " + machine}, {}));
}

Instance ProviderFixture::start_with_agent(const std::string& machine) {
  Instance instance = start(machine);
  install_agent(instance);
  await_agent(instance);
  return instance;
}

std::vector<std::string> ProviderFixture::instance_ids() {
  std::vector<std::string> ids;
  for (const Instance& instance : loop.run(provider->instances())) ids.push_back(instance.id);
  return ids;
}

void ProviderFixture::install_agent(const Instance& instance, const std::string& secret) {
  loop.run(provider->install_agent(instance.id, {.model_uuid = model_uuid,
                                                 .machine = instance.tag.machine,
                                                 .secret = secret,
                                                 .controller = site.controller_address}));
}

void ProviderFixture::admit(const Instance& instance, const wire::Ports& ports,
                            const wire::Networks& sources) {
  Firewall firewall;
  for (const wire::PortRange& range : ports) firewall.admitted[range] = sources;
  loop.run(provider->set_firewall(instance.id, firewall));
}

MachineFolder ProviderFixture::folder_of(const Instance& instance) const {
  return MachineFolder(site.machines_folder / model_uuid / instance.id);
}

std::string ProviderFixture::agent_folder(const Instance& instance) const {
  if (name == "plain") return shell_quote(plain_agent_folder(folder_of(instance)).string());
  return name == "local" ? local_agent_folder : server_agent_folder;
}

wire::AgentConfig ProviderFixture::config_on(const Instance& instance) {
  return decode<wire::AgentConfig>(
      run_on(instance, fmt::format("cat {}/agent.json", agent_folder(instance))));
}

std::string ProviderFixture::run_on(const Instance& instance, const std::string& command) {
  const auto machine = ground->reach(instance);
  const auto output = loop.run(async::within(clock, 1min, remote::run_checked(*machine, command)));
  if (!output) throw Error(ErrorKind::timed_out, "`{}` did not end", command);
  return trim(*output);
}

std::string ProviderFixture::run_on_host(const std::string& command) {
  remote::LocalCommunicator host;
  return trim(loop.run(remote::run_checked(host, command)));
}

std::string ProviderFixture::await_agent(const Instance& instance) {
  return run_on(instance, fmt::format("cd {} && mkfifo started 2>/dev/null; cat started",
                                      agent_folder(instance)));
}

void ProviderFixture::order_agent(const Instance& instance, const std::string& command) {
  run_on(instance, fmt::format("cd {} && echo {} >orders && cat obeyed", agent_folder(instance),
                               shell_quote(command)));
}

std::vector<pid_t> ProviderFixture::processes_of(const Instance& instance) const {
  return processes_in(folder_of(instance));
}

}  // namespace drover::provider
