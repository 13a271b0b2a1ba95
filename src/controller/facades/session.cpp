#include "controller/facades/session.hpp"

#include "api/dispatcher.hpp"
#include "base/digest.hpp"
#include "controller/facades/page_grants.hpp"
#include "controller/web/tokens.hpp"

namespace drover::controller {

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
  } else if (const std::optional<std::string> owner = co_await redirection_of(login)) {
    co_return wire::Welcome{.peers = lobby_.models.peers(), .redirect = *owner};
  } else {
    co_await (login.machine.empty() ? admit_user(std::move(login)) : admit_agent(std::move(login)));
  }
  changed_.notify();
  if (!host_) co_return wire::Welcome{.peers = lobby_.models.peers()};
  co_return wire::Welcome{.model_name = state().info().name,
                          .model_uuid = state().info().uuid,
                          .peers = lobby_.models.peers()};
}

/// Only the owner can check an agent's secret, so knowing the model's UUID is enough for this.
Task<std::optional<std::string>> Session::redirection_of(wire::Login login) {
  const bool is_for_user = login.machine.empty();
  if (is_for_user && !secrets_equal(login.secret, lobby_.world.user_secret)) co_return std::nullopt;
  const std::optional<std::string> name =
      is_for_user ? login.model : lobby_.models.name_of(login.model);
  if (!name) co_return std::nullopt;
  lobby_.models.check_in_touch();
  if (name->empty()) co_return std::nullopt;
  co_return co_await lobby_.models.owner_elsewhere(*name);
}

Task<void> Session::admit_user(wire::Login login) {
  if (!secrets_equal(login.secret, lobby_.world.user_secret)) throw api::permission_denied();
  if (!login.model.empty()) host_ = co_await lobby_.models.find(login.model);
  caller_ = Caller::user;
  constexpr std::size_t longest_command = 200;
  const std::string command = valid_utf8(login.command.substr(0, longest_command));
  cause_.chain = {command.empty() ? "a call to the API" : "`" + command + "`"};
}

Task<void> Session::admit_agent(wire::Login login) {
  const std::optional<std::string> name = lobby_.models.name_of(login.model);
  if (!name) throw api::permission_denied();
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
}

Task<void> Session::admit_dashboard(wire::Login login) {
  auto host = co_await async::attempt(lobby_.models.find(login.model));
  if (!host.ok()) throw api::permission_denied();
  const std::optional<Timestamp> expiry =
      web::expiry_of(login.secret, lobby_.token_key, host.value()->state().info().uuid);
  if (!expiry) throw api::permission_denied();
  if (*expiry <= lobby_.world.clock.now()) {
    throw Error(ErrorKind::denied, "this link has expired")
        .with_hint("`drover dashboard` prints a new one");
  }
  host_ = host.value();
  caller_ = Caller::dashboard;
  expiry_ = *expiry;
  cause_.chain = {"the dashboard"};
}

bool Session::may_call(const wire::Request& request) const {
  return door_ == Door::api || is_granted_to_page(request);
}

Task<void> Session::until_over() {
  constexpr Duration time_to_log_in = 60s;
  if (!co_await async::within(lobby_.world.clock, time_to_log_in, until_logged_in())) co_return;
  co_await async::race(caller_ == Caller::dashboard ? until_expired() : until_replaced(),
                       host_ ? host_->until_ended() : async::forever());
}

Task<void> Session::until_logged_in() {
  while (!is_logged_in()) co_await changed_.wait();
}

/// By the time of day, which runs on while a laptop sleeps and its timers do not.
Task<void> Session::until_expired() {
  async::Clock& clock = lobby_.world.clock;
  while (clock.now() < expiry_) {
    co_await clock.sleep(std::min<Duration>(Duration(expiry_ - clock.now()), 1min));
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
