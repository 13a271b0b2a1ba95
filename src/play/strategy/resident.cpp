// A `Batch` on a unit's own machine: see `Residence`.

#include "play/strategy/batch.hpp"
#include "play/tasks/item.hpp"

namespace drover::play {

/// The strategies do not differ for one host.
Task<void> Batch::reside() {
  if (residence()->runs_tasks) co_await run_in_lockstep();

  const SharedTask flush = playbook::implicit_flush(script_.play);
  for (Host& host : hosts_) {
    strike_off_handled(host);
    const auto has_failed = [&] { return stage_.standing.is_out(host.name); };
    if (!has_failed() && residence()->runs_tasks && !residence()->only_looks) {
      // An earlier run changed something and then failed. This one found nothing left to change.
      const std::set<std::string>& owed = residence()->notifications;
      host.notifications.assign(owed.begin(), owed.end());
      std::erase_if(host.notifications,
                    [&](const std::string& name) { return handlers_.notified_by(name).empty(); });
      auto last = std::make_shared<playbook::Block>();
      last->body.emplace_back(flush);
      host.walk = Walk(last);
      co_await run_in_lockstep();
      strike_off_handled(host);
    }
    if (has_failed() || !residence()->after_play) continue;
    const SharedVariables variables = variables_for(host, *flush);
    residence()->after_play(jinja::Templar(stage_.context.engine, *variables));
  }
}

/// If so, this has skipped the task.
Task<bool> Batch::is_left_to_leader(Move& move) {
  if (!move.is_once || residence()->leads) co_return false;
  TaskOutcome outcome;
  outcome.ending = Ending::skipped;
  outcome.result = {
      {"changed", false}, {"skipped", true}, {"skip_reason", "only the leader runs it"}};
  for (Host* host : move.hosts) {
    outcome.register_as = tasks::register_name(*move.task);
    keep_variables(*host, move, outcome);
    co_await settle(*host, move, outcome);
  }
  co_return true;
}

void Batch::owe(const std::string& notification) {
  if (residence() != nullptr && residence()->notifications.insert(notification).second)
    residence()->on_notifications_changed();
}

/// To be called when no handler is under way.
void Batch::strike_off_handled(const Host& host) {
  const std::set<std::string> handled = std::exchange(flushed_, {});
  if (residence() == nullptr || handled.empty() || stage_.standing.is_out(host.name)) return;
  for (const std::string& notification : handled) residence()->notifications.erase(notification);
  residence()->on_notifications_changed();
}

}  // namespace drover::play
