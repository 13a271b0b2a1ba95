#include "provider/local/network.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/locking.hpp"
#include "base/log.hpp"
#include "provider/local/forwards.hpp"
#include "provider/local/subnet.hpp"
#include "provider/local/system_call.hpp"

namespace drover::provider {
namespace {

/// The largest that slirp4netns takes. It copies each packet, so few large ones are quicker.
constexpr int slirp_mtu = 65520;

Descriptor own_network() {
  return open_file("/proc/self/ns/net", O_RDONLY);
}

/// A name for a namespace that another program can open.
std::string path_to(const Descriptor& name_space) {
  return fmt::format("/proc/{}/fd/{}", getpid(), name_space.get());
}

/// Runs lines of `ip` commands in this process's network namespace.
void run_ip(const std::string& lines) {
  Pipe input = make_pipe();
  write_all(input.write.get(), lines);
  input.write = {};
  Pipe said = make_pipe();
  const pid_t ip = start_process({.argv = {"ip", "-batch", "-"}},
                                 {.input = input.read.get(), .error = said.write.get()});
  said.write = {};
  const std::string complaint = trim(read_to_end(said.read.get()));
  if (reap_process(ip) != 0) {
    throw Error(ErrorKind::failed, "cannot set up the network: ip says: {}", complaint);
  }
}

bool allow_many_files() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  return setrlimit(RLIMIT_NOFILE, &files) == 0;
}

}  // namespace

MachineNetwork::MachineNetwork(Keeper& keeper) : machine_(keeper.machine()), host_(own_network()) {
  // One keeper at a time looks for the bridge, and others take it to be wherever a keeper is.
  const Descriptor lock = lock_exclusively(machine_.model_folder());
  join_bridge();
  wire_machine();
  keeper.appear();
}

void MachineNetwork::join_bridge() const {
  for (const MachineFolder& other : MachineFolder::all_in(machine_.model_folder())) {
    const std::optional<pid_t> keeper = other.keeper();
    if (!keeper) continue;
    const Descriptor process = watch_process(*keeper);
    if (process && other.keeper() == keeper && setns(process.get(), CLONE_NEWNET) == 0) return;
  }
  checked(unshare(CLONE_NEWNET), "make a network namespace");
  run_ip("link add bridge0 up type bridge\n");
}

void MachineNetwork::wire_machine() {
  const std::string address = machine_.instance().addresses.private_address;
  const Descriptor bridge = own_network();
  checked(unshare(CLONE_NEWNET), "make a network namespace");
  inside_ = own_network();

  // The machine has one address, on eth0, and uses it through tap0 too. tap0 is made here and not
  // by slirp4netns, so that it keeps its routes when that restarts.
  run_ip(
      fmt::format("link set lo up\n"
                  "link add eth0 address {mac} type veth peer name {port} netns {bridge}\n"
                  "address add {address}/16 dev eth0\n"
                  "link set eth0 up\n"
                  "tuntap add tap0 mode tap\n"
                  "link set tap0 mtu {mtu} up\n"
                  "route add {gateway} dev tap0 src {address}\n"
                  "route add {resolver} dev tap0 src {address}\n"
                  "route add default via {gateway} dev tap0 src {address}\n",
                  fmt::arg("mac", hardware_address_for(address)), fmt::arg("address", address),
                  fmt::arg("port", fmt::format("veth{}", getpid())),
                  fmt::arg("bridge", path_to(bridge)), fmt::arg("mtu", slirp_mtu),
                  fmt::arg("gateway", gateway_address), fmt::arg("resolver", resolver_address)));

  checked(setns(bridge.get(), CLONE_NEWNET), "return to the bridge");
  run_ip(fmt::format("link set veth{} master bridge0 up\n", getpid()));
}

pid_t MachineNetwork::start_slirp() const {
  Pipe ready = make_pipe();
  const pid_t slirp =
      start_process({.argv = {"slirp4netns", fmt::format("--cidr={}", private_subnet),
                              fmt::format("--mtu={}", slirp_mtu),
                              fmt::format("--api-socket={}", slirp_socket_file),
                              fmt::format("--ready-fd={}", ready.write.get()), "--netns-type=path",
                              path_to(inside_), "tap0"},
                     .directory = machine_.path(),
                     .dies_with_parent = true,
                     .prepare =
                         [&] {
                           return setns(host_.get(), CLONE_NEWNET) == 0 &&
                                  fcntl(ready.write.get(), F_SETFD, 0) == 0 && allow_many_files();
                         }},
                    {.error = STDERR_FILENO});
  ready.write = {};
  if (read_some(ready.read.get()).empty()) {
    throw Error(ErrorKind::failed, "slirp4netns ended with status {}; see {}", reap_process(slirp),
                machine_.log().string());
  }

  try {
    const Descriptor lock = machine_.lock_ports();
    forward_exactly(machine_, machine_.ports());
  } catch (const Error& error) {
    // The machine is of use without them, and the controller meets the same error when it asks.
    log_warning("{}", error.message());
  }
  return slirp;
}

}  // namespace drover::provider
