#pragma once

#include <deque>

#include "api/channel.hpp"
#include "async/clock.hpp"
#include "async/signal.hpp"
#include "support/seeded_random.hpp"

namespace drover::simulation {

/// Connections to one controller, as queues with random delays.
class Network final : public api::Listener {
 public:
  Network(async::Clock& clock, test::SeededRandom& random) : clock_(clock), random_(random) {}

  Task<std::unique_ptr<api::Channel>> accept() override;
  api::Dialer dialer();

  /// While it is not, nobody can connect.
  void set_listening(bool listening);

  /// Breaks one connection, and loses what was on its way.
  void cut_one();

 private:
  struct Wire;
  class End;

  Task<std::unique_ptr<api::Channel>> dial();

  async::Clock& clock_;
  test::SeededRandom& random_;
  bool listening_ = false;
  std::deque<std::unique_ptr<api::Channel>> unaccepted_;
  async::Signal dialled_;
  std::vector<std::weak_ptr<Wire>> wires_;
};

}  // namespace drover::simulation
