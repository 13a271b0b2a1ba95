#include "system/support/split_network.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "base/capture.hpp"

namespace drover::system {
namespace {

Descriptor this_threads_network() {
  return open_file("/proc/thread-self/ns/net", O_RDONLY);
}

void run_network_script(const std::string& script, const Descriptor& network) {
  const Command command{.argv = {"sh", "-ec", script},
                        .prepare = [&] { return setns(network.get(), CLONE_NEWNET) == 0; }};
  if (capture_output(command, {.error = STDERR_FILENO}).status != 0) {
    throw Error(ErrorKind::failed, "this failed: {}", script);
  }
}

Descriptor enter_new_network() {
  if (unshare(CLONE_NEWNET) != 0) throw errno_error("make a network namespace");
  Descriptor network = this_threads_network();
  run_network_script("ip link set lo up", network);
  return network;
}

}  // namespace

SplitNetwork::SplitNetwork() : former_(this_threads_network()) {
  const Descriptor far = enter_new_network();
  etcd_ = std::make_unique<test::EtcdCluster>(test::EtcdSettings{.ip = "0.0.0.0"});
  near_ = enter_new_network();
  run_in_near(
      fmt::format("ip link add near type veth peer name far netns {}\n"
                  "ip address add 10.215.0.3/24 dev near\n"
                  "ip link set near up",
                  etcd_->pid_of(0)));
  run_network_script(
      "ip address add 10.215.0.1/24 dev far\n"
      "ip address add 10.215.0.2/24 dev far\n"
      "ip link set far up",
      far);
}

SplitNetwork::~SplitNetwork() {
  setns(former_.get(), CLONE_NEWNET);
}

void SplitNetwork::cut() const {
  run_in_near(
      "nft 'add table ip split\n"
      "add chain ip split out { type filter hook output priority 0; }\n"
      "add rule ip split out ip daddr 10.215.0.1 drop'");
}

void SplitNetwork::mend() const {
  run_in_near("nft delete table ip split");
}

void SplitNetwork::run_in_near(const std::string& script) const {
  run_network_script(script, near_);
}

}  // namespace drover::system
