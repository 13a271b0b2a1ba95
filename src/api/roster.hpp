#pragma once

#include "api/client.hpp"
#include "async/clock.hpp"
#include "wire/session_facades.hpp"

namespace drover::api {

/// The controllers that a caller knows of, with the one most likely to serve it first. It learns
/// of others from whichever it reaches. While it knows only one, it adds nothing to a plain dial.
class Roster {
 public:
  struct Ways {
    std::function<Dialer(const std::string& address)> dialer_for;

    /// If given, turns where a controller listens into where this caller reaches it.
    std::function<std::string(const std::string& address)> as_reached;

    /// If given, is told of all the addresses whenever one is new.
    std::function<void(const std::vector<std::string>& addresses)> keep;
  };

  /// Past this, the one that was heard of longest ago is forgotten.
  static constexpr std::size_t most_addresses = 32;

  /// There must be an address.
  Roster(async::Clock& clock, const std::vector<std::string>& addresses, Ways ways);

  /// For a caller that has one way to one controller.
  Roster(async::Clock& clock, Dialer dialer);

  bool has_several() const { return addresses_.size() > 1; }

  /// The one that the last `dial` reached, or that the next tries first.
  const std::string& current() const { return addresses_.front(); }

  /// Tries each once.
  Task<std::unique_ptr<Channel>> dial();

  /// Throws `disconnected` if the model is another controller's, which `dial` then tries first.
  Task<void> log_in(Caller& controller, wire::Login login);

  /// After `log_in`, learns of controllers that join. Throws `disconnected` if this one falls
  /// silent, since the kernel keeps up the connections of a process that hangs.
  Task<void> stay_in_touch(Caller& controller);

 private:
  Task<std::unique_ptr<Channel>> dial_current() const;
  Task<void> until_silence_is_too_long();
  void learn(const std::vector<std::string>& addresses);
  void pass_over_current();
  std::string as_reached(const std::string& address) const;

  async::Clock& clock_;
  std::vector<std::string> addresses_;
  Ways ways_;
  bool may_have_peers_ = false;
};

}  // namespace drover::api
