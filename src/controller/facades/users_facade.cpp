#include "wire/users_facade.hpp"

#include "controller/facades/facades.hpp"

namespace drover::controller {
namespace {

using wire::users::NewToken;
using wire::users::UserInfo;

/// What the caller may know of a user.
UserInfo shown_to(const Session& session, const User& user) {
  const bool is_all_shown = session.is_admin() || user.name == session.bearer().user;
  UserInfo info{.name = user.name};
  for (const auto& [uuid, level] : user.access) {
    const std::optional<std::string> model = session.lobby().models.name_of(uuid);
    if (model && (is_all_shown || session.level_in(uuid) == Level::admin)) {
      info.access[*model] = level;
    }
  }
  if (!is_all_shown) return info;
  const Timestamp now = session.lobby().world.clock.now();
  for (const Token& token : user.tokens) {
    if (user.valid_token(token.info.id, now) != nullptr) info.tokens.push_back(token.info);
  }
  return info;
}

std::vector<UserInfo> users_shown_to(Session& session, Nothing /*item*/) {
  std::vector<UserInfo> shown;
  for (const auto& [name, user] : session.lobby().users.all()) {
    UserInfo info = shown_to(session, user);
    if (name == session.bearer().user) {
      shown.insert(shown.begin(), std::move(info));
    } else if (session.is_admin() || !info.access.empty()) {
      shown.push_back(std::move(info));
    }
  }
  return shown;
}

/// The handler of a method that gives a token, to a user whom `write` adds or changes.
template <typename Write>
auto giving_a_token(Write write) {
  return [write](Session& session, wire::users::AddToken request) -> Task<NewToken> {
    const Surroundings& world = session.lobby().world;
    NewToken made;
    co_await std::invoke(write, session.lobby().users, request.user, [&](User& user) {
      made = give_token(user, request.valid_ms, world.clock.now(), world.random);
    });
    co_return made;
  };
}

Task<void> revoke_one_token(Session& session, wire::users::RevokeToken request) {
  co_await session.lobby().users.change(request.user,
                                        [&](User& user) { revoke_token(user, request.id); });
}

Task<void> grant_access(Session& session, wire::users::Grant request) {
  const std::string uuid = co_await session.model_held_at(Level::admin, request.model);
  co_await session.lobby().users.change(request.user,
                                        [&](User& user) { set_access(user, uuid, request.level); });
}

Task<Level> revoke_access(Session& session, wire::users::Grant request) {
  const std::string uuid = co_await session.model_held_at(Level::admin, request.model);
  Level left = Level::none;
  co_await session.lobby().users.change(request.user, [&](User& user) {
    left = level_after_revoking(user.level_in(uuid), request.level);
    set_access(user, uuid, left);
  });
  co_return left;
}

Task<std::vector<AuditLog::Record>> read_audit_log(Session& session,
                                                   wire::users::ReadAudit request) {
  // Only `admin` may ask about a model that is gone.
  if (!request.model.empty() && !session.is_admin()) {
    co_await session.model_held_at(Level::admin, request.model);
  }
  co_return co_await session.lobby().audit_log.read(request, [&](const AuditLog::Record& record) {
    return record.user == session.bearer().user ||
           session.level_in(record.model_uuid) == Level::admin;
  });
}

}  // namespace

void add_users_facade(Facades& facades) {
  namespace users = wire::users;
  add_for_admin(facades, users::add, giving_a_token(&Users::add));
  add_for_admin(facades, users::add_token, giving_a_token(&Users::change));
  add_for_admin(facades, users::remove, [](Session& session, std::string name) {
    return session.lobby().users.remove(std::move(name));
  });

  add_for_any_user(facades, users::list, users_shown_to);
  add_for_any_user(facades, users::grant, grant_access);
  add_for_any_user(facades, users::revoke, revoke_access);
  add_for_any_user(facades, users::audit, read_audit_log);

  const auto is_their_own = [](const Session& session, const users::RevokeToken& request) {
    return session.is_admin() || request.user == session.bearer().user;
  };
  facades.add(users::revoke_token, std::mem_fn(&Session::is_user), is_their_own, revoke_one_token);
}

}  // namespace drover::controller
