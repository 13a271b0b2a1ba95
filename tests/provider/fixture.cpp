#include "provider/fixture.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "async/descriptors.hpp"
#include "base/random.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/local/identity_layer.hpp"
#include "provider/local/local_provider.hpp"
#include "provider/plain/plain_keeper.hpp"
#include "remote/local_communicator.hpp"
#include "remote/operations.hpp"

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
           .keeper_program = DROVER_BUILD_DIR "/tests/test_keeper"} {}

void ProviderFixture::SetUp() {
  if (needs_root(name) && geteuid() != 0) GTEST_SKIP() << name << " needs root";
  make_private_folder(site.home);
  write_file(site.agent_program, scripted_agent, 0755);
  reopen();
}

void ProviderFixture::TearDown() {
  loop.run(destroy_all(name, site));
}

void ProviderFixture::reopen() {
  provider = open(name, site, model_uuid);
}

Instance ProviderFixture::start(const std::string& machine) {
  return loop.run(
      provider->start_instance({.machine = machine, .nonce = "nonce of " + machine}, {}));
}

void ProviderFixture::install_agent(const Instance& instance, const std::string& secret) {
  loop.run(provider->install_agent(
      instance.id,
      {.machine = instance.tag.machine, .secret = secret, .controller = "127.0.0.1:17070"}));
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
  return shell_quote(name == "local" ? local_agent_folder
                                     : plain_agent_folder(folder_of(instance)).string());
}

std::unique_ptr<remote::Communicator> ProviderFixture::reach(const Instance& instance) const {
  if (name == "local") return reach_local_machine(folder_of(instance));
  return std::make_unique<remote::LocalCommunicator>();
}

std::string ProviderFixture::run_on(const Instance& instance, const std::string& command) {
  const auto machine = reach(instance);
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
  std::vector<pid_t> processes = {folder_of(instance).keeper().value()};
  for (std::size_t next = 0; next < processes.size(); ++next) {
    for (const pid_t child : children_of(processes[next])) processes.push_back(child);
  }
  return processes;
}

void ProviderFixture::cut_power(const Instance& instance) {
  std::vector<pid_t> processes = processes_of(instance);
  for (const pid_t process : processes) kill_and_await(process);
}

void ProviderFixture::kill_and_await(pid_t process) {
  const Descriptor watch = watch_process(process);
  if (!watch) return;
  kill(process, SIGKILL);
  loop.run(async::readable(watch.get()));
}

bool is_running(pid_t process) {
  const Descriptor watch = watch_process(process);
  pollfd ended{.fd = watch.get(), .events = POLLIN};
  return watch && poll(&ended, 1, 0) == 0;
}

std::string name_of_process(pid_t process) {
  std::string name;
  std::ifstream(fmt::format("/proc/{}/comm", process)) >> name;
  return name;
}

}  // namespace drover::provider
