#pragma once

#include "role/running/engine.hpp"
#include "role/running/memory.hpp"
#include "role/running/offer.hpp"
#include "role/running/reports.hpp"

namespace drover::role {

/// Answers one hook. Whichever it is, the question is the same: has anything changed that the role
/// is given? So the first of a burst of hooks runs the role, and the rest find nothing to do.
class Keeper {
 public:
  explicit Keeper(const Installed& charm);

  /// Gives what went wrong, if the hook is to fail.
  Task<std::optional<Mishap>> answer(std::string hook);

 private:
  /// False if there is no news, or the charm is about to be replaced.
  bool look_around(bool only_if_news);
  Task<void> let_changes_end();

  Task<void> keep_up(std::string hook);
  Task<void> publish_requests();
  Task<void> converge(std::string message);
  Task<Transcript> run_with_handlers(fs::path playbook, std::optional<Offer>* offer);
  void publish(const Offer& offer, const std::string& message);
  Task<Transcript> rehearse();
  Task<void> check_drift();
  Task<void> tear_down();

  void rest(const std::string& current, const std::string& message);
  void save_notes() const { notes_.save(charm_.unit_folder()); }

  const Installed& charm_;
  async::SystemClock clock_;
  Notes notes_;
  Ledger ledger_;
  std::optional<Situation> situation_;
  Reporter reporter_;
  std::optional<Mishap> mishap_;
};

}  // namespace drover::role
