#pragma once

#include <list>

#include "controller/facades/facades.hpp"
#include "controller/web/http.hpp"
#include "wire/web.hpp"

namespace drover::controller::web {

/// Serves the dashboard's page, its API and the metrics, on loopback. It has no port until a user
/// asks for one.
class Server {
 public:
  Server(Lobby& lobby, const Facades& facades) : lobby_(lobby), facades_(facades) {}

  /// Runs until it is cancelled.
  Task<void> run();

  /// Listens where an earlier controller of this home did, if it can.
  void reopen();

  Task<wire::controller::WebPass> open(wire::controller::OpenWeb request);
  void close();

 private:
  struct Visit;

  void listen(std::optional<int> port);
  Task<void> follow_listener();
  Task<void> accept_from(std::shared_ptr<HttpListener> listener);
  Task<void> attend(std::unique_ptr<HttpConnection> connection);
  void make_room();
  Task<void> serve(HttpConnection& connection, Session& session);
  Task<Response> response_to(const Request& request);

  Lobby& lobby_;
  const Facades& facades_;
  int last_port_ = 0;
  std::shared_ptr<HttpListener> listener_;
  async::Signal listener_changed_;
  std::list<std::weak_ptr<Visit>> visits_;  ///< The oldest first.
  async::Worker tasks_;
};

/// Adds `OpenWeb` and `CloseWeb` to the Controller facade.
void add_web_methods(Facades& facades, Server& server);

}  // namespace drover::controller::web
