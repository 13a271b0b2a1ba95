#pragma once

#include "async/clock.hpp"
#include "async/signal.hpp"
#include "remote/ssh.hpp"

namespace drover::provider {

/// A port on a machine's loopback that leads, through SSH, to the controller.
class Tunnel {
 public:
  /// `destination` is "host:port" as it works here.
  Tunnel(std::string instance, remote::SshTarget target, std::string destination)
      : instance_(std::move(instance)),
        target_(std::move(target)),
        destination_(std::move(destination)) {}

  /// Where an instance's tunnel begins, on the machine.
  static std::string entrance_on(const std::string& instance);

  /// Keeps it open until it is cancelled or closed.
  Task<void> keep(async::Clock& clock);

  /// For good. Returns once its ssh has ended.
  Task<void> close();
  bool is_closed() const { return is_closed_; }

  /// Returns at once if it is open. Otherwise has `keep` try now, and throws if that fails.
  Task<void> await_open();

  /// For the next connection.
  void lead_to(remote::SshTarget target) { target_ = std::move(target); }

 private:
  Task<void> reconnect_for_ever(async::Clock& clock);
  Task<void> until_closed();
  Task<void> connect_and_hold();

  /// Throws why the connection ended.
  Task<void> hold();

  std::string marker() const;

  std::string instance_;
  remote::SshTarget target_;
  std::string destination_;
  bool is_open_ = false;
  bool is_closed_ = false;
  bool is_kept_ = false;
  int attempts_failed_ = 0;
  std::optional<Error> failure_;
  async::Signal changed_;
  async::Signal hurried_;
};

}  // namespace drover::provider
