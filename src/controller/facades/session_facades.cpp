#include "controller/facades/facades.hpp"
#include "controller/ownership/pacing.hpp"
#include "watch/by_name.hpp"

namespace drover::controller {

void add_session_facades(Facades& facades) {
  const auto anyone = [](const Session& /*session*/) { return true; };
  facades.add(wire::login, anyone, any_item,
              [](Session& session, wire::Login login) { return session.log_in(std::move(login)); });

  const auto may_watch = [](const Session& session) { return session.keeps_its_access(); };
  facades.add(wire::peers, may_watch, any_item, [](Session& session, Nothing /*item*/) {
    const Lobby& lobby = session.lobby();
    const Duration pause = session.is_agent() ? pause_between_asks(lobby.agents.size()) : 0ms;
    return wire::Peers{lobby.models.peers().value_or(std::vector<std::string>()), pause.count()};
  });
  facades.add(wire::next, may_watch, any_item, [](Session& session, wire::Next request) {
    return session.watchers().next(std::move(request));
  });
  facades.add(wire::stop, may_watch, any_item,
              [](Session& session, const std::vector<std::uint64_t>& ids) {
                for (const std::uint64_t id : ids) session.watchers().stop(id);
              });
}

wire::WatchEvent open_for_agent(Session& session, const wire::WatchRequest& request,
                                const std::string& party, wire::Life life_of_owner) {
  if (life_of_owner == wire::Life::dead) {
    throw Error(ErrorKind::terminate, "'{}' is dead", request.owner);
  }
  const std::string watched = party + " " + watch::watched_by(request);
  if (request.kind == wire::commands_kind) {
    return session.watchers().add(session.host().commands().open_inbox(request.owner), watched);
  }
  return session.watchers().add(watch::open_named(session.host().hub(), request, party), watched);
}

bool is_unknown_kind(const std::string& kind) {
  return kind != wire::commands_kind && !watch::is_known_kind(kind);
}

}  // namespace drover::controller
