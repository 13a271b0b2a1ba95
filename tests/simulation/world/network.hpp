#pragma once

#include <deque>

#include "api/channel.hpp"
#include "simulation/world/stage.hpp"

namespace drover::simulation {

/// Connections to one controller. Like TCP's, each delivers in order until it breaks, and its two
/// ends may learn of that at different times.
class Network final : public api::Listener {
 public:
  explicit Network(Stage& stage) : stage_(stage) {}

  Task<std::unique_ptr<api::Channel>> accept() override;
  api::Dialer dialer_for(std::string process);

  /// While it is not, nobody can connect.
  void set_listening(bool listening);

  /// Breaks all of a process's connections, and loses what was on its way.
  void cut_off(const std::string& process);

  /// Nothing reaches or leaves the process for a while. Its connections may outlast that, or not.
  void partition(const std::string& process, Duration longest);

  /// By then every partition has healed, every late message has come and every break is known.
  Duration whole_from() const { return whole_from_; }

  /// Sees each message to the user at the moment that the controller sends it.
  std::function<void(const std::string&)> on_reply_to_user;

 private:
  struct Wire;
  class End;

  Task<std::unique_ptr<api::Channel>> dial(std::string process);
  std::vector<std::shared_ptr<Wire>> wires_of(const std::string& process);
  void sever(Wire& wire, Duration longest_silence);
  Duration reachable_from(const std::string& process);

  /// A time within `longest` from now, until which the network is not whole.
  Duration upset_for_up_to(Duration longest);

  Stage& stage_;
  bool listening_ = false;
  std::map<std::string, Duration> partitioned_until_;
  Duration whole_from_{0};
  std::vector<std::weak_ptr<Wire>> wires_;
  std::deque<std::unique_ptr<api::Channel>> unaccepted_;
  async::Signal dialled_;
};

}  // namespace drover::simulation
