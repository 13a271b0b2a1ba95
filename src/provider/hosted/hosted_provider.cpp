#include "provider/hosted/hosted_provider.hpp"

#include <algorithm>

#include <unistd.h>
#include "async/descriptors.hpp"
#include "base/digest.hpp"
#include "provider/hardware.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/hosted/loopback.hpp"
#include "wire/names.hpp"

namespace drover::provider {
namespace {

constexpr const char* shared_agent_file = "drover-agent";

/// Ids become paths, which are later removed with all that is in them.
void check_folder_name(const char* what, const std::string& name) {
  if (name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
    throw Error(ErrorKind::invalid, "'{}' is not {}", name, what);
  }
}

/// A link costs nothing, but cannot cross file systems, nor lead to another user's file.
void link_or_copy(const fs::path& from, const fs::path& to) {
  fs::remove(to);
  std::error_code refusal;
  fs::create_hard_link(fs::canonical(from), to, refusal);
  if (!refusal) return;
  fs::copy_file(from, to);
  sync_path(to);
}

Task<Descriptor> lock_machine(MachineFolder machine) {
  Descriptor lock;
  co_await async::off_loop([&] { lock = machine.lock(); });
  co_return lock;
}

}  // namespace

HostedProvider::HostedProvider(std::string name, std::vector<std::string> keeper_argv,
                               const Site& site, const std::string& model_uuid)
    : name_(std::move(name)),
      keeper_argv_(std::move(keeper_argv)),
      site_(site),
      model_folder_(fs::absolute(site.machines_folder) / model_uuid) {
  check_folder_name("a model's UUID", model_uuid);
}

MachineFolder HostedProvider::folder_of(const std::string& instance) const {
  check_folder_name("an instance's id", instance);
  return MachineFolder(model_folder_ / instance);
}

Task<Instance> HostedProvider::start_instance(Tag tag, Demand /*demand*/) {
  if (!wire::is_machine_id(tag.machine)) {
    throw Error(ErrorKind::invalid, "'{}' is not a machine's number", tag.machine);
  }
  const MachineFolder machine =
      folder_of(fmt::format("{}-{}-{}", name_, tag.machine, sha256(tag.nonce).substr(0, 8)));
  co_await share_agent_program();
  make_private_folder(machine.path());

  const Descriptor lock = co_await lock_machine(machine);
  if (!machine.record()) co_await create(machine, tag);
  co_await ensure_running(machine, lock);
  co_return machine.instance();
}

/// Machines link to the model's own agent program, so that they cost no copy each, and so that a
/// new build or release of drover takes nothing from under them.
Task<void> HostedProvider::share_agent_program() {
  const auto permit = co_await sharing_.acquire();
  if (agent_program_shared_) co_return;
  if (!fs::is_regular_file(site_.agent_program)) {
    throw Error(ErrorKind::failed, "the agent program {} is missing", site_.agent_program.string())
        .with_hint("build or install drover again");
  }
  co_await async::off_loop([&] {
    make_private_folder(model_folder_);
    link_or_copy(site_.agent_program, model_folder_ / shared_agent_file);
  });
  agent_program_shared_ = true;
}

Task<void> HostedProvider::create(MachineFolder machine, Tag tag) {
  Instance instance{.id = machine.id(), .tag = tag};
  instance.addresses.public_address = free_loopback_address(random_);
  instance.addresses.private_address = furnish(machine, tag, instance.addresses.public_address);
  co_await async::off_loop([&] {
    link_or_copy(model_folder_ / shared_agent_file, machine.agent_program());
    machine.write_record(instance);
  });
}

/// Machines share all that the host has.
void HostedProvider::check_constraints(const wire::Constraints& constraints) const {
  constexpr std::int64_t megabyte = 1 << 20;
  const wire::Constraints host{
      .arch = wire::host_architecture(),
      .cores = sysconf(_SC_NPROCESSORS_ONLN),
      .memory_mb = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / megabyte,
      .disk_mb = static_cast<std::int64_t>(fs::space(site_.home).available / megabyte)};
  if (meets_constraints(host, constraints)) return;
  throw Error(ErrorKind::refused, "no machine meets the constraints {}",
              wire::to_string(constraints))
      .with_hint("{} machines share this host, which has {}", name_, wire::to_string(host));
}

Task<bool> HostedProvider::has_ended(std::string instance) {
  const MachineFolder machine = folder_of(instance);
  const Descriptor not_starting = co_await lock_machine(machine);
  co_return !machine.keeper();
}

Task<void> HostedProvider::revive(std::string instance) {
  const MachineFolder machine = folder_of(instance);
  const Descriptor lock = co_await lock_machine(machine);
  co_await ensure_running(machine, lock);
}

Task<void> HostedProvider::ensure_running(MachineFolder machine, const Descriptor& lock) {
  const Instance instance = machine.instance();
  if (machine.keeper()) co_return;
  try {
    co_await start_keeper(keeper_argv_, machine, lock);
  } catch (const Error& error) {
    throw Error(ErrorKind::failed, "cannot start instance {}: {}", instance.id, error.message());
  }
}

Task<void> HostedProvider::stop_instance(std::string instance) {
  const MachineFolder machine = folder_of(instance);
  const Descriptor lock = co_await lock_machine(machine);
  co_await stop_keeper(site_.clock, machine);
  co_await async::off_loop([&] {
    clear_away(machine);
    machine.remove();
  });
}

Task<std::vector<Instance>> HostedProvider::instances() {
  std::vector<Instance> found;
  co_await async::off_loop([&] {
    for (const MachineFolder& machine : MachineFolder::all_in(model_folder_)) {
      if (std::optional<Instance> instance = machine.record()) found.push_back(*instance);
    }
  });
  std::ranges::sort(found, NaturalOrder{}, &Instance::id);
  co_return found;
}

Task<void> HostedProvider::install_agent(std::string instance, wire::AgentConfig config) {
  co_await revive(instance);
  co_await install_agent_on(folder_of(instance), std::move(config));
}

Task<void> HostedProvider::set_firewall(std::string instance, Firewall firewall) {
  const MachineFolder machine = folder_of(instance);
  wire::Ports wanted;
  for (const auto& [range, sources] : firewall.admitted) {
    // Only this host can reach a public address at all.
    if (wire::any_holds(sources, "127.0.0.1")) wanted.insert(range);
  }
  co_await async::off_loop([&] {
    const Descriptor not_starting = machine.lock();
    machine.instance();
    const Descriptor lock = machine.lock_ports();
    const wire::Ports recorded = machine.ports();
    try {
      enforce_ports(machine, wanted);
    } catch (const Error&) {
      // A port that cannot be opened keeps no other open.
      wire::Ports kept;
      std::ranges::set_intersection(recorded, wanted, std::inserter(kept, kept.end()));
      enforce_ports(machine, kept);
      machine.write_ports(kept);
      throw;
    }
    if (wanted != recorded) machine.write_ports(wanted);
  });
}

Task<void> HostedProvider::destroy() {
  // One machine that will not stop must not keep the others running.
  std::optional<Error> failure;
  const auto stop = [&](std::string instance) -> Task<void> {
    const auto outcome = co_await async::attempt(stop_instance(std::move(instance)));
    if (!outcome.ok()) failure = outcome.error();
  };
  std::vector<Task<void>> stops;
  for (const MachineFolder& machine : MachineFolder::all_in(model_folder_)) {
    stops.push_back(stop(machine.id()));
  }
  co_await async::run_all(std::move(stops));
  if (failure) throw Error(*failure);

  agent_program_shared_ = false;
  co_await async::off_loop([&] { remove_tree(model_folder_); });
}

}  // namespace drover::provider
