#pragma once

#include "api/client.hpp"
#include "cli/command.hpp"
#include "wire/client_facade.hpp"
#include "wire/controller_facade.hpp"

namespace drover::cli {

/// A connection to the home's controller, which closes when this goes.
class Connection final : public api::Caller {
 public:
  Connection(async::Worker& owner, std::unique_ptr<api::Channel> channel);
  Connection(Connection&&) = default;
  ~Connection() override;

  Task<std::vector<wire::ItemResult>> send(wire::Request request) override;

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

  std::shared_ptr<State> state_;
};

/// These throw `disconnected` if the controller is stopped, and `timed_out` if it does not answer.
Task<Connection> connect_to_controller(Invocation& call);
Task<Connection> connect_to_model(Invocation& call, std::string model);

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
