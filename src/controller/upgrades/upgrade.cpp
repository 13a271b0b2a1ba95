#include "controller/upgrades/upgrade.hpp"

#include <algorithm>
#include <ranges>

namespace drover::controller {

bool Upgrade::take_turn(const std::string& machine, const std::string& processor) {
  if (!failures_.empty()) return false;
  if (turns_.contains(machine)) return true;
  const auto alike = std::ranges::count(std::views::values(turns_), processor);
  if (turns_.size() >= most_at_a_time || (alike > 0 && !proven_.contains(processor))) return false;
  turns_[machine] = processor;
  return true;
}

bool Upgrade::succeed(const std::string& machine) {
  const auto turn = turns_.find(machine);
  const bool had_turn = turn != turns_.end();
  if (had_turn) proven_.insert(turn->second);
  forget(machine);
  return had_turn;
}

void Upgrade::fail(const std::string& machine, const std::string& reason) {
  turns_.erase(machine);
  failures_[machine] = reason;
}

void Upgrade::forget(const std::string& machine) {
  if (turns_.erase(machine) + failures_.erase(machine) > 0) changed_.notify();
}

std::string Upgrade::note() const {
  if (!failures_.empty()) {
    const auto& [machine, reason] = *failures_.begin();
    return fmt::format(
        "the upgrade of the agents has halted, and machine {} is on its old program: {}. Mend "
        "that, or install another drover, and restart the controller to try again",
        machine, reason);
  }
  if (turns_.empty()) return "";
  return fmt::format(
      "the agents are being upgraded, now on machine {}; each waits until no hook or command runs",
      join(keys_of(turns_), ", "));
}

}  // namespace drover::controller
