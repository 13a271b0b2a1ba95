#pragma once

#include <memory>

#include "controller/events/event_stream.hpp"
#include "controller/hosting/causes.hpp"
#include "controller/hosting/commands.hpp"
#include "controller/hosting/history.hpp"
#include "controller/hosting/hook_tally.hpp"
#include "controller/surroundings.hpp"
#include "controller/upgrades/upgrade.hpp"
#include "controller/views/scene.hpp"
#include "model/model.hpp"
#include "watch/hub.hpp"

namespace drover::controller {

class Tenure;

/// One model as this controller holds it: what its workers and facades share.
class Host {
 public:
  /// In a shared store, `tenure` is the store that the model was opened on.
  Host(const Surroundings& surroundings, std::unique_ptr<model::Model> model,
       std::shared_ptr<Tenure> tenure = nullptr);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  const Surroundings& world() const { return world_; }

  /// For what is no record of the model. A deposed owner cannot write through it.
  store::Store& store() const;

  model::Model& model() { return *model_; }
  const model::State& state() const { return model_->state(); }
  watch::Hub& hub() { return hub_; }
  provider::Provider& provider() { return *provider_; }
  LogBook& log_book() { return log_book_; }
  History& history() { return history_; }
  const Causes& causes() const { return causes_; }
  Commands& commands() { return commands_; }
  Stream<wire::client::Progress>& progress() { return progress_; }
  EventStream& events() { return events_; }
  const HookTally& hook_tally() const { return hook_tally_; }
  Upgrade& upgrade() { return upgrade_; }
  Scene scene() const;

  /// The addresses of the other controllers.
  std::vector<std::string> peers() const;

  /// What the provider is to give a machine's agent.
  wire::AgentConfig agent_config(const std::string& machine, const std::string& secret) const;

  /// The model's `change` and `decide`, for changes that `drover history` is to trace back.
  Task<void> change(Cause cause, model::Model::Rule rule);

  template <typename Decide>
  Task<std::invoke_result_t<Decide, model::Draft&>> decide(Cause cause, Decide rule) {
    std::invoke_result_t<Decide, model::Draft&> result{};
    co_await change(std::move(cause), [&](model::Draft& draft) { result = rule(draft); });
    co_return result;
  }

  /// Makes the model's changes for as long as `body` runs. Then the host has ended.
  Task<void> run(Task<void> body);
  Task<void> until_ended();

  /// Notified whenever the scene may have changed.
  async::Signal& stirred() { return stirred_; }

  /// A unit's agent says what it is about to do.
  void begin_activity(const wire::uniter::SetActivity& request);
  void finish_hook(wire::HookRun run);

  /// What the unit's writes come of: its last hook or command.
  Cause activity_of(const std::string& unit) const;

  /// When a unit was last told that it leads this application; else when this host began.
  Duration lease_start(const std::string& application) const;

  /// Throws `disconnected` if another controller may have the model by now.
  void renew_lease(const std::string& application);

  /// Machines whose instance may have ended: their agent should be here and is not.
  std::set<std::string>& suspects() { return suspects_; }

  void take_log(const std::vector<wire::LogRecord>& records);

  /// Writes to the model's log, and to the controller's own.
  void log(wire::LogLevel level, const std::string& worker, const std::string& message);

  /// Shows a worker's error in status until the worker is next idle.
  void report_trouble(const std::string& worker, const Error& error);

 private:
  EventStream::Subject subject_of_events();
  void on_changes(const std::vector<model::Change>& changes);
  void on_party_change(const std::string& party);
  void dismiss_parties_of(const model::Change& change);
  void announce(const std::string& entity, const std::string& text);

  const Surroundings& world_;
  std::shared_ptr<Tenure> tenure_;
  std::unique_ptr<model::Model> model_;
  watch::Hub hub_;
  std::unique_ptr<provider::Provider> provider_;
  LogBook log_book_;
  History history_;
  Causes causes_;
  Commands commands_;
  Stream<wire::client::Progress> progress_;
  EventStream events_{subject_of_events()};
  HookTally hook_tally_;
  Upgrade upgrade_;

  struct Activity {
    std::string unit;
    std::string output;
    Cause cause;               ///< Its own, so the chain starts with the activity.
    bool is_last_news = true;  ///< No line of progress about the unit has followed it.
  };
  std::unordered_map<std::string, Activity> activities_;  ///< By party, until it is idle.
  std::unordered_map<std::string, Timestamp> party_since_;
  std::map<std::string, std::string> troubles_;

  Duration began_;
  std::unordered_map<std::string, Duration> leases_;
  std::set<std::string> suspects_;
  async::Signal stirred_;
  bool ended_ = false;
  async::Signal has_ended_;
};

/// For a model that is gone.
void erase_logs_of(const Surroundings& world, const std::string& model_uuid);

}  // namespace drover::controller
