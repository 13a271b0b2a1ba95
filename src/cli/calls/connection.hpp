#pragma once

#include "api/roster.hpp"
#include "cli/command.hpp"
#include "cli/input/pass.hpp"
#include "wire/client_facade.hpp"
#include "wire/controller_facade.hpp"

namespace drover::cli {

/// A connection to the home's controller, to one that shares its store, or to the one that the home
/// has logged in to. It closes when this goes.
class Connection final : public api::Caller {
 public:
  Connection(async::Worker& owner, std::unique_ptr<api::Channel> channel, std::string address);
  Connection(Connection&&) = default;
  ~Connection() override;

  Task<std::vector<wire::ItemResult>> send(wire::Request request) override;

  /// Closes the connection if the controller that `controllers` has logged in to falls silent.
  void stay_in_touch(async::Worker& owner, const api::Roster& controllers);

  const std::string& address() const { return address_; }

  /// Many items in one round trip. Throws the first error.
  template <typename Method>
  Task<void> call_all(Method method, std::vector<typename Method::In> items) {
    if (items.empty()) co_return;
    for (auto& outcome : co_await call_each(method, std::move(items))) outcome.value();
  }

  // Many commands make these calls, so their codecs are compiled once, here.
  Task<wire::ModelStatus> status();
  Task<wire::controller::Overview> overview();
  Task<void> update(wire::client::UpdateApplication change);

 private:
  struct State;
  static Task<void> carry(std::shared_ptr<State> state);
  static Task<void> close_on_silence(std::shared_ptr<State> state, api::Roster controllers);

  std::shared_ptr<State> state_;
  std::string address_;
};

/// These throw `disconnected` if the controller is stopped, and `timed_out` if it does not answer.
Task<Connection> connect_to_controller(Invocation& call);
Task<Connection> connect_to_model(Invocation& call, std::string model);

/// With a pass that the home need not have kept.
Task<Connection> connect_with(Invocation& call, Pass pass);

/// To one of those that share a store, and to no other.
Task<Connection> connect_to_controller_at(Invocation& call, std::string address);

/// To the controller that has this model, for the Controller facade's calls about it.
Task<Connection> connect_to_owner(Invocation& call, std::string model);

/// To the model that the command line chooses.
Task<Connection> connect_to_model(Invocation& call);

/// Runs `work`, which makes its own connections, and runs it anew whenever the controller goes away
/// and is back within 20 s.
Task<void> despite_restarts(Invocation& call, std::function<Task<void>()> work);

/// Whether this call made it, and not an earlier one or another command.
Task<bool> ensure_model(Invocation& call, std::string name);

/// Throws `not_found`, with the nearest name.
const wire::controller::ModelSummary& find_model(const wire::controller::Overview& overview,
                                                 const std::string& name);

}  // namespace drover::cli
