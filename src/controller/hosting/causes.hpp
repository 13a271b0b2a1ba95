#pragma once

#include <memory>
#include <unordered_map>

#include "model/state.hpp"

namespace drover::controller {

/// Why something was changed: a chain of events, the nearest first, which ends at a user's command.
struct Cause {
  std::vector<std::string> chain;
  std::uint64_t order = 0;  ///< Of the change that it caused.

  /// How many hooks of each application the chain has passed through.
  std::map<std::string, int> laps = {};

  /// This chain, one event longer. A very long one loses its middle.
  Cause leading_to(std::string event) const;
};

/// The cause of each record's last change. It is only in memory, and grows with the model.
class Causes {
 public:
  void note(const std::vector<model::Change>& changes, const Cause& cause);

  /// Of whichever of these records changed last. Its chain is empty if none is known.
  Cause latest_of(const std::vector<std::string>& paths) const;

  Cause behind(const wire::uniter::SetActivity& hook) const;

 private:
  std::unordered_map<std::string, std::shared_ptr<const Cause>> by_path_;
  std::uint64_t changes_ = 0;
};

}  // namespace drover::controller
