#pragma once

#include <map>
#include <set>
#include <string>

#include "async/signal.hpp"
#include "base/text.hpp"

namespace drover::controller {

/// Whose turn it is, among a model's agents, to take on the controller's program. For each
/// processor one goes first, and the rest follow a few at a time once that one is back. It is in
/// memory only, so the next controller begins again with one.
class Upgrade {
 public:
  static constexpr std::size_t most_at_a_time = 8;

  /// A machine keeps its turn until it has succeeded, failed or gone.
  bool take_turn(const std::string& machine, const std::string& processor);

  /// Its agent runs the controller's program. Returns whether that ends a turn.
  bool succeed(const std::string& machine);

  /// No more turns are given for as long as the machine is in the model.
  void fail(const std::string& machine, const std::string& reason);
  void forget(const std::string& machine);

  /// For status. Empty if there is nothing to say.
  std::string note() const;

  /// Notified when a turn may have come free.
  async::Signal& changed() { return changed_; }

 private:
  std::map<std::string, std::string, NaturalOrder> turns_;     ///< Processors, by machine.
  std::map<std::string, std::string, NaturalOrder> failures_;  ///< Reasons, by machine.
  std::set<std::string> proven_;                               ///< Processors.
  async::Signal changed_;
};

}  // namespace drover::controller
