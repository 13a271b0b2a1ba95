#include "support/etcd_cluster.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/capture.hpp"
#include "base/random.hpp"
#include "base/time.hpp"

namespace drover::test {
namespace {

/// Tests that run side by side then need not look for free ports.
std::string any_loopback_address() {
  const std::string bytes = SecureRandom().bytes(3);
  const auto part = [&](std::size_t index) {
    return 1 + static_cast<unsigned char>(bytes[index]) % 250;
  };
  return fmt::format("127.{}.{}.{}", part(0), part(1), part(2));
}

}  // namespace

EtcdCluster::EtcdCluster(EtcdSettings settings)
    : settings_(std::move(settings)),
      ip_(settings_.ip.empty() ? any_loopback_address() : settings_.ip),
      pids_(settings_.members) {
  if (settings_.demands_certificates) make_certificates();
  start();
}

EtcdCluster::~EtcdCluster() {
  for (std::size_t member = 0; member < pids_.size(); ++member) kill(member);
}

store::Location EtcdCluster::location(const std::string& prefix) const {
  std::vector<std::string> endpoints(pids_.size());
  for (std::size_t member = 0; member < pids_.size(); ++member) {
    endpoints[member] = client_endpoint(member);
  }
  const std::string url = fmt::format("etcd://{}/{}", join(endpoints, ","), prefix);
  if (!settings_.demands_certificates) return {.url = url};
  return {.url = url,
          .ca_file = folder_.path() / "ca.crt",
          .certificate_file = folder_.path() / "client.crt",
          .key_file = folder_.path() / "client.key"};
}

JsonObject EtcdCluster::ask(const std::string& method, const JsonObject& request,
                            std::size_t member) const {
  Command curl{.argv = {"curl", "--silent", "--fail", "--noproxy", "*", "--max-time", "2", "--data",
                        dump_json(request), client_url(member) + "/v3/" + method},
               .directory = folder_.path()};
  if (settings_.demands_certificates) {
    curl.argv.insert(curl.argv.end(),
                     {"--cacert", "ca.crt", "--cert", "client.crt", "--key", "client.key"});
  }
  const Captured answer = capture_output(curl, {});
  return answer.status == 0 ? parse_json(answer.output).as_object() : JsonObject();
}

std::size_t EtcdCluster::leader() const {
  for (std::size_t member = 0; member < pids_.size(); ++member) {
    JsonObject status = ask("maintenance/status", {}, member);
    if (!status.empty() && status["leader"] == status["header"].at("member_id")) return member;
  }
  throw Error(ErrorKind::not_found, "etcd has no leader");
}

void EtcdCluster::kill(std::size_t member) {
  const pid_t pid = std::exchange(pids_.at(member), 0);
  if (pid == 0) return;
  ::kill(pid, SIGKILL);
  reap_process(pid);
}

void EtcdCluster::start() {
  const fs::path log_file = folder_.path() / "log";
  const Descriptor log = open_file(log_file, O_WRONLY | O_CREAT | O_APPEND);
  for (std::size_t member = 0; member < pids_.size(); ++member) {
    if (pids_[member] == 0)
      pids_[member] = start_process(command_for(member), {.error = log.get()});
  }
  // etcd tells nobody but systemd when it is ready.
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  for (std::size_t member = 0; member < pids_.size(); ++member) {
    while (ask("kv/range", {{"key", "AA=="}}, member).empty()) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw Error(ErrorKind::failed, "etcd did not start:\n{}", read_file(log_file));
      }
      std::this_thread::sleep_for(50ms);
    }
  }
}

/// The gateway shows the server's certificate to the server itself, so that serves a client too.
void EtcdCluster::make_certificates() const {
  constexpr const char* script = R"(
    make() {
      name=$1
      shift
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$name" \
        -keyout "$name.key" -out "$name.crt" "$@"
    }
    make ca
    for leaf in server client; do
      make $leaf -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE \
        -addext "subjectAltName=IP:$1"
    done)";
  const Command command{.argv = {"sh", "-ec", script, "sh", ip_}, .directory = folder_.path()};
  if (capture_output(command, {}).status != 0) {
    throw Error(ErrorKind::failed, "openssl made no certificates for etcd");
  }
}

Command EtcdCluster::command_for(std::size_t member) const {
  std::vector<std::string> peers(pids_.size());
  for (std::size_t peer = 0; peer < pids_.size(); ++peer) {
    peers[peer] = fmt::format("member{}={}", peer, peer_url(peer));
  }
  std::vector<std::string> argv{"etcd",
                                fmt::format("--name=member{}", member),
                                "--listen-client-urls=" + client_url(member),
                                "--advertise-client-urls=" + client_url(member),
                                "--listen-peer-urls=" + peer_url(member),
                                "--initial-advertise-peer-urls=" + peer_url(member),
                                "--initial-cluster=" + join(peers, ",")};
  // One that is alone need not wait to elect itself.
  if (pids_.size() == 1)
    argv.insert(argv.end(), {"--heartbeat-interval=10", "--election-timeout=50"});
  if (settings_.demands_certificates) {
    argv.insert(argv.end(), {"--client-cert-auth", "--trusted-ca-file=ca.crt",
                             "--cert-file=server.crt", "--key-file=server.key"});
  }
  argv.insert(argv.end(), settings_.flags.begin(), settings_.flags.end());
  // With no environment, it takes no proxy.
  return {.argv = argv,
          .environment = Environment(),
          .directory = folder_.path(),
          .dies_with_parent = true};
}

std::string EtcdCluster::client_endpoint(std::size_t member) const {
  return fmt::format("{}:{}", ip_, 23790 + member);
}

std::string EtcdCluster::client_url(std::size_t member) const {
  return (settings_.demands_certificates ? "https://" : "http://") + client_endpoint(member);
}

std::string EtcdCluster::peer_url(std::size_t member) const {
  return fmt::format("http://{}:{}", ip_, 23800 + member);
}

}  // namespace drover::test
