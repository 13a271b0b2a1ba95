#include "controller/facades/session.hpp"

#include "api/dispatcher.hpp"
#include "base/digest.hpp"
#include "controller/access/web_tokens.hpp"
#include "controller/facades/page_grants.hpp"

namespace drover::controller {
namespace {

Error too_little_access(const User& user, const model::Info& model, Level needed) {
  return Error(ErrorKind::denied, "this needs {} access to model '{}', and user '{}' has {}",
               name_of(needed), model.name, user.name, name_of(user.level_in(model.uuid)))
      .with_hint("one of its admins can run `drover grant {} {} {}`", user.name, name_of(needed),
                 model.name);
}

Task<std::string> model_held_by(Lobby& lobby, Bearer bearer, Level needed, std::string name) {
  // Another controller may have added it a moment ago.
  if (!lobby.models.uuid_of(name)) co_await lobby.models.owner_elsewhere(name);
  const User* user = lobby.users.user_of(bearer);
  if (user == nullptr) throw api::permission_denied();
  const std::optional<std::string> uuid = lobby.models.uuid_of(name);
  if (!uuid || user->level_in(*uuid) == Level::none) {
    std::vector<std::string> theirs = lobby.models.names();
    std::erase_if(theirs, [&](const std::string& other) {
      return user->level_in(lobby.models.uuid_of(other).value()) == Level::none;
    });
    const bool sees_all = user->name == wire::users::admin;
    throw Error(ErrorKind::not_found, "model '{}' not found{}", name,
                sees_all ? "" : fmt::format(" among those that user '{}' may see", user->name))
        .with_nearest(name, theirs);
  }
  if (user->level_in(*uuid) >= needed) co_return *uuid;
  throw too_little_access(*user, {.name = name, .uuid = *uuid}, needed);
}

}  // namespace

Session::~Session() {
  if (caller_ == Caller::agent && !replaced_) lobby_.agents.erase({host_.get(), machine_});
  if (!listens_to_killing_) return;
  --lobby_.killing.listeners;
  lobby_.killing.changed.notify();
}

Task<wire::Welcome> Session::log_in(wire::Login login) {
  if (is_logged_in()) throw Error(ErrorKind::refused, "this connection has logged in already");
  if (door_ == Door::web) {
    co_await admit_dashboard(std::move(login));
  } else if (const auto owner =
                 co_await (login.machine.empty() ? admit_user(login) : admit_agent(login))) {
    co_return wire::Welcome{.peers = lobby_.models.peers(), .redirect = *owner};
  }
  changed_.notify();
  if (!host_) co_return wire::Welcome{.peers = lobby_.models.peers()};
  co_return wire::Welcome{.model_name = state().info().name,
                          .model_uuid = state().info().uuid,
                          .peers = lobby_.models.peers()};
}

Task<std::optional<std::string>> Session::redirection_to(std::string model) {
  lobby_.models.check_in_touch();
  if (model.empty()) co_return std::nullopt;
  co_return co_await lobby_.models.owner_elsewhere(std::move(model));
}

Task<std::optional<std::string>> Session::admit_user(wire::Login login) {
  if (claim_in(login.secret)) lobby_.models.check_in_touch();  // A token is in the store.
  const std::optional<Bearer> bearer = co_await lobby_.users.authenticate(login.secret);
  if (!bearer) throw api::permission_denied();
  if (!login.model.empty()) co_await model_held_by(lobby_, *bearer, Level::read, login.model);
  if (auto owner = co_await redirection_to(login.model)) co_return owner;

  std::shared_ptr<Host> host;
  if (!login.model.empty()) host = co_await lobby_.models.find(login.model);
  const User* user = lobby_.users.user_of(*bearer);
  if (user == nullptr) throw api::permission_denied();
  caller_ = Caller::user;
  bearer_ = *bearer;
  host_ = std::move(host);
  if (host_) highest_level_ = level_in(state().info().uuid);
  if (const Token* token = user->valid_token(bearer_.token, lobby_.world.clock.now())) {
    expiry_ = token->info.expires;
  }
  constexpr std::size_t longest_command = 200;
  command_ = valid_utf8(login.command.substr(0, longest_command));
  cause_ = cause_for(command_);
  co_return std::nullopt;
}

/// Only the owner can check an agent's secret, so knowing the model's UUID is enough to be sent on.
Task<std::optional<std::string>> Session::admit_agent(wire::Login login) {
  const std::optional<std::string> name = lobby_.models.name_of(login.model);
  if (!name) throw api::permission_denied();
  if (auto owner = co_await redirection_to(*name)) co_return owner;
  auto host = co_await async::attempt(lobby_.models.find(*name));
  if (!host.ok()) throw api::permission_denied();
  const auto machine = host.value()->state().find<model::Machine>(login.machine);
  if (!machine || !secrets_equal(sha256(login.secret), machine->secret_hash)) {
    throw api::permission_denied();
  }
  host_ = host.value();
  machine_ = machine->id;
  secret_hash_ = machine->secret_hash;
  caller_ = Caller::agent;

  // An earlier connection may be dead without the network having said so, and its watchers would
  // keep the model from settling.
  if (Session* earlier = std::exchange(lobby_.agents[{host_.get(), machine_}], this)) {
    earlier->replaced_ = true;
    earlier->changed_.notify();
  }
  co_return std::nullopt;
}

Task<void> Session::admit_dashboard(wire::Login login) {
  auto host = co_await async::attempt(lobby_.models.find(login.model));
  if (!host.ok()) throw api::permission_denied();
  const std::optional<Timestamp> expiry =
      dashboard_token_expiry(login.secret, lobby_.token_key, host.value()->state().info().uuid);
  if (!expiry) throw api::permission_denied();
  if (*expiry <= lobby_.world.clock.now()) {
    throw Error(ErrorKind::denied, "this link has expired")
        .with_hint("`drover dashboard` prints a new one");
  }
  host_ = host.value();
  caller_ = Caller::dashboard;
  bearer_ = {.user = wire::users::dashboard};
  expiry_ = expiry;
  cause_.chain = {"the dashboard"};
}

const User* Session::user() const {
  return caller_ == Caller::user ? lobby_.users.user_of(bearer_) : nullptr;
}

Level Session::level_in(const std::string& model_uuid) const {
  return is_user() ? user()->level_in(model_uuid) : Level::none;
}

bool Session::admits_at(Level needed) const {
  if (caller_ == Caller::dashboard) return needed <= Level::write;
  if (!host_ || !is_user()) return false;
  if (level_in(state().info().uuid) >= needed) return true;
  throw too_little_access(*user(), state().info(), needed);
}

bool Session::admits_as_admin() const {
  if (is_admin() || !is_user()) return is_admin();
  throw Error(ErrorKind::denied, "only user '{}' may do this, and you are '{}'", wire::users::admin,
              bearer_.user);
}

bool Session::keeps_its_access() const {
  if (caller_ != Caller::user) return is_logged_in();
  return is_user() && (!host_ || level_in(state().info().uuid) >= highest_level_);
}

Task<std::string> Session::model_held_at(Level needed, std::string name) {
  return model_held_by(lobby_, bearer_, needed, std::move(name));
}

Cause Session::cause_for(const std::string& command) const {
  const std::string what = command.empty() ? "a call to the API" : "`" + command + "`";
  return {.chain = {is_admin() ? what : fmt::format("{} by {}", what, bearer_.user)}};
}

bool Session::may_call(const wire::Request& request) const {
  return door_ == Door::api || is_granted_to_page(request);
}

Task<void> Session::until_over() {
  constexpr Duration time_to_log_in = 60s;
  if (!co_await async::within(lobby_.world.clock, time_to_log_in, until_logged_in())) co_return;
  co_await async::race(until_dismissed(), host_ ? host_->until_ended() : async::forever());
}

Task<void> Session::until_dismissed() {
  if (caller_ == Caller::agent) return until_replaced();
  if (caller_ == Caller::dashboard) return until_expired();
  return async::race(until_expired(), until_access_is_lost());
}

Task<void> Session::until_access_is_lost() {
  while (keeps_its_access()) {
    if (host_) highest_level_ = level_in(state().info().uuid);
    co_await lobby_.users.changed().wait();
  }
  // The call that took the access away may be this connection's own, and is to get its answer.
  co_await lobby_.world.clock.sleep(2s);
}

Task<void> Session::until_logged_in() {
  while (!is_logged_in()) co_await changed_.wait();
}

/// By the time of day, which runs on while a laptop sleeps and its timers do not.
Task<void> Session::until_expired() {
  async::Clock& clock = lobby_.world.clock;
  if (!expiry_) co_return co_await async::forever();
  const Timestamp expiry = *expiry_;
  while (clock.now() < expiry) {
    co_await clock.sleep(std::min<Duration>(Duration(expiry - clock.now()), 1min));
  }
}

Task<void> Session::until_replaced() {
  while (!replaced_) co_await changed_.wait();
}

bool Session::is_agent() const {
  if (caller_ != Caller::agent) return false;
  const auto machine = state().find<model::Machine>(machine_);
  return machine && machine->secret_hash == secret_hash_;
}

bool Session::owns_unit(const std::string& unit) const {
  const auto record = state().find<model::Unit>(unit);
  return record && record->machine == machine_;
}

void Session::listen_to_killing() {
  if (!std::exchange(listens_to_killing_, true)) ++lobby_.killing.listeners;
}

}  // namespace drover::controller
