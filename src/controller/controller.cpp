#include "controller/controller.hpp"

#include <unistd.h>

#include "api/porch.hpp"
#include "base/log.hpp"
#include "controller/every_facade.hpp"
#include "controller/facades/conversation.hpp"
#include "model/format.hpp"

namespace drover::controller {
namespace {

/// They must leave descriptors for everything else.
std::size_t places_for_strangers(const Surroundings& world) {
  return std::min<std::size_t>(world.most_strangers, sysconf(_SC_OPEN_MAX) / 2);
}

class Controller {
 public:
  Controller(const Surroundings& surroundings, api::Listener& listener)
      : lobby_(surroundings), listener_(listener) {
    add_every_facade(facades_, web_);
  }

  Task<void> run(std::function<void()> on_ready) {
    return connections_.run(serve_until_killed(std::move(on_ready)));
  }

 private:
  Task<void> serve_until_killed(std::function<void()> on_ready) {
    const auto open_doors = [&] {
      connections_.spawn(lobby_.users.run());
      connections_.spawn(accept_connections());
      web_.reopen();
      connections_.spawn(web_.run());
      on_ready();
    };
    co_await async::race(lobby_.models.run(open_doors), until_kill_is_requested());

    Killing& killing = lobby_.killing;
    killing.outcome = co_await async::attempt(lobby_.world.destroy_machines());
    killing.changed.notify();
    while (killing.listeners > 0) co_await killing.changed.wait();
    killing.outcome->value();
  }

  Task<void> until_kill_is_requested() {
    while (!lobby_.killing.requested) co_await lobby_.killing.changed.wait();
  }

  Task<void> accept_connections() {
    for (;;) {
      auto channel = co_await async::attempt(listener_.accept());
      if (channel.ok()) {
        connections_.spawn(serve_connection(std::move(channel.value())));
        continue;
      }
      // Out of descriptors, say. The connections that there are go on.
      log_warning("cannot accept a connection: {}", channel.error().message());
      co_await lobby_.world.clock.sleep(1s);
    }
  }

  Task<void> serve_connection(std::unique_ptr<api::Channel> channel) {
    Session session(lobby_, Session::Door::api);
    async::Worker work;
    const api::Porch::Place place = porch_.enter([&] {
      if (!session.is_logged_in()) work.stop();
    });
    const auto ending = co_await async::attempt(work.run(converse(session, *channel, facades_)));
    if (!ending.ok() && !ending.failed_with(ErrorKind::disconnected) && session.is_logged_in()) {
      log_warning("a connection ended: {}", ending.error().message());
    }
  }

  Facades facades_;
  Lobby lobby_;
  api::Listener& listener_;
  web::Server web_{lobby_, facades_};
  api::Porch porch_{places_for_strangers(lobby_.world)};
  async::Worker connections_;
};

}  // namespace

Task<void> run_controller(Surroundings surroundings, api::Listener& listener,
                          std::function<void()> on_ready) {
  co_await model::migrate(surroundings.store);
  Controller controller(surroundings, listener);
  co_await controller.run(std::move(on_ready));
}

}  // namespace drover::controller
