#pragma once

#include "api/roster.hpp"
#include "async/clock.hpp"
#include "wire/session_facades.hpp"

namespace drover::agent {

/// The agent's one connection, made again whenever it is lost. A call waits for a connection and
/// is sent again after a loss, so a hook outlives a restart of the controller, or a move of its
/// model to another.
class Link final : public api::Caller {
 public:
  Link(async::Clock& clock, api::Roster controllers, wire::Login login)
      : clock_(clock), controllers_(std::move(controllers)), login_(std::move(login)) {}
  Link(async::Clock& clock, api::Dialer dialer, wire::Login login)
      : Link(clock, api::Roster(clock, std::move(dialer)), std::move(login)) {}

  /// Keeps the connection up until it is cancelled. A refusal is tried again like any other
  /// failure: it may come from a wrong or a rewound store, and doubt destroys nothing.
  Task<void> run();

  Task<std::vector<wire::ItemResult>> send(wire::Request request) override;

  /// For what holds only on one connection, such as its watchers.
  Task<std::shared_ptr<api::Client>> connection();

  /// Does nothing if there is no connection.
  template <typename Method>
  void tell(Method method, const typename Method::In& item) {
    if (current_) current_->tell(method, item);
  }

 private:
  Task<void> connect_once();
  Task<void> log_in_and_stay(std::shared_ptr<api::Client> client);

  async::Clock& clock_;
  api::Roster controllers_;
  wire::Login login_;
  std::shared_ptr<api::Client> current_;
  async::Signal connected_;
};

}  // namespace drover::agent
