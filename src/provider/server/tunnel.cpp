#include "provider/server/tunnel.hpp"

#include "async/retry.hpp"
#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "provider/server/shell_step.hpp"
#include "remote/conversation.hpp"
#include "remote/ssh_communicator.hpp"

namespace drover::provider {
namespace {

constexpr const char* tunnel_greeting = "the tunnel is open";

/// A busy machine that is slow to answer should not lose its agent's connection.
constexpr int least_tunnel_timeout_seconds = 30;

// sshd holds the port for a connection that was cut without a word, until TCP gives up on it. The
// shell of that connection has the marker in its command line, and that sshd as its parent.
constexpr const char* end_stale_tunnels = R"sh(
for file in $(grep -lsa "drover-tunne[l]-$id" /proc/[0-9]*/cmdline); do
  parent=$(sed -n 's/^PPid:[[:space:]]*//p' "${file%cmdline}status")
  case $(cat "/proc/$parent/comm") in sshd*) kill -KILL "$parent" ;; esac
done
exit 0)sh";

}  // namespace

/// Above the ports that Linux hands out by itself, where services seldom are.
std::string Tunnel::entrance_on(const std::string& instance) {
  constexpr int first_port = 61000;
  constexpr int ports = 4000;
  return fmt::format("127.0.0.1:{}",
                     first_port + (std::stoi(sha256(instance).substr(0, 6), nullptr, 16) % ports));
}

std::string Tunnel::marker() const {
  return sha256(instance_).substr(0, 16);
}

Task<void> Tunnel::keep(async::Clock& clock) {
  if (is_closed_) co_return;
  is_kept_ = true;
  const std::shared_ptr<void> tell_of_end(nullptr, [this](void*) {
    is_kept_ = false;
    changed_.notify();
  });
  co_await async::race(until_closed(), reconnect_for_ever(clock));
}

Task<void> Tunnel::close() {
  is_closed_ = true;
  changed_.notify();
  while (is_kept_) co_await changed_.wait();
}

Task<void> Tunnel::until_closed() {
  while (!is_closed_) co_await changed_.wait();
}

Task<void> Tunnel::reconnect_for_ever(async::Clock& clock) {
  for (int failures = 1;; ++failures) {
    const Duration began = clock.elapsed();
    failure_ = (co_await async::attempt(connect_and_hold())).error();
    ++attempts_failed_;
    changed_.notify();

    const async::Backoff backoff;
    if (clock.elapsed() - began > backoff.longest) failures = 1;
    if (failures == 1) log_warning("no tunnel to instance {}: {}", instance_, failure_->message());
    co_await async::within(clock, backoff.after(failures), hurried_.wait());
  }
}

Task<void> Tunnel::await_open() {
  hurried_.notify();
  const int failed_before = attempts_failed_;
  while (!is_open_) {
    if (is_closed_) throw Error(ErrorKind::not_found, "instance {} is being stopped", instance_);
    if (attempts_failed_ > failed_before) throw Error(*failure_);
    co_await changed_.wait();
  }
}

Task<void> Tunnel::connect_and_hold() {
  auto first = co_await async::attempt(hold());
  if (!first.failed_with(ErrorKind::refused)) first.value();
  remote::SshCommunicator machine(target_);
  co_await run_shell_step(machine, "end an earlier tunnel", "id=" + marker() + end_stale_tunnels);
  co_await hold();
}

Task<void> Tunnel::hold() {
  remote::SshTarget target = target_;
  target.timeout_seconds = std::max(target.timeout_seconds, least_tunnel_timeout_seconds);
  target.arguments.insert(target.arguments.begin(),
                          {"-o", "ExitOnForwardFailure=yes", "-o", "ClearAllForwardings=no", "-a",
                           "-R", entrance_on(instance_) + ":" + destination_});
  // sshd answers in order, so the greeting comes only after it has agreed to forward the port.
  Command command = remote::ssh_command(
      target, fmt::format("echo {}; read -r _; : drover-tunnel-{}", tunnel_greeting, marker()));
  command.dies_with_parent = true;

  const auto ssh = remote::converse_with(command);
  const std::shared_ptr<void> mark_down(nullptr, [this](void*) { is_open_ = false; });
  using Kind = remote::Conversation::Piece::Kind;
  constexpr std::size_t most_kept = 4096;
  std::string output;
  std::string complaint;
  for (auto piece = co_await ssh->next(); piece.kind != Kind::end; piece = co_await ssh->next()) {
    std::string& said = piece.kind == Kind::output ? output : complaint;
    said += piece.bytes;
    if (!is_open_ && output.find(tunnel_greeting) != std::string::npos) {
      is_open_ = true;
      changed_.notify();
    }
    if (said.size() > most_kept) said.erase(0, said.size() - most_kept);
  }
  if (complaint.find("remote port forwarding failed") == std::string::npos) {
    throw remote::ssh_failure(complaint.empty() ? "ssh ended without a word" : complaint);
  }
  throw Error(ErrorKind::refused,
              "its sshd does not forward {} to the controller: set `AllowTcpForwarding yes` there "
              "and keep that port free, or bootstrap with --listen on an address that it can reach",
              entrance_on(instance_));
}

}  // namespace drover::provider
