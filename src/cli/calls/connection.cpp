#include "cli/calls/connection.hpp"

#include "api/websocket.hpp"
#include "async/retry.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

constexpr Duration time_to_answer = 20s;
constexpr Duration time_to_return = 20s;
constexpr Duration time_to_find_owner = 12s;

/// How to reach a controller, and as whom.
struct WayIn {
  Pass pass;
  bool may_move = true;  ///< Whether another controller may have the model, now or later.
};

WayIn way_in_from(const controller::Home& home) {
  if (std::optional<Pass> pass = pass_in(home)) return {.pass = std::move(*pass)};
  const std::optional<controller::Access> access = home.access();
  if (access && (home.controller_pid() || home.store_location().is_etcd())) {
    return {.pass = {.user = user_name,
                     .token = access->secret,
                     .addresses = home.controller_addresses(),
                     .ca_certificate = access->ca_certificate},
            .may_move = home.store_location().is_etcd()};
  }
  if (!home.controller_pid()) check_bootstrapped(home);
  throw Error(ErrorKind::disconnected, "the controller of {} is not running", home.root().string())
      .with_hint("start it with `drover bootstrap`");
}

/// Tries the addresses in order, and goes where it is sent.
Task<Connection> log_in(Invocation& call, WayIn way, std::string model, bool tries_again) {
  const auto dialer_for = [ca = way.pass.ca_certificate](const std::string& address) {
    return api::websocket_dialer(address, ca);
  };
  api::Roster controllers(call.clock, way.pass.addresses, {.dialer_for = dialer_for});
  // A login must be small, and the controller keeps less of the command than this.
  constexpr std::size_t longest_typed = 1000;
  const wire::Login login{.model = std::move(model),
                          .secret = way.pass.token,
                          .command = valid_utf8(call.typed.substr(0, longest_typed))};
  const Duration deadline = call.clock.elapsed() + time_to_find_owner;
  for (int tries = 1;; ++tries) {
    auto channel = co_await async::attempt(controllers.dial());
    if (channel.failed_with(ErrorKind::disconnected) && !call.home.controller_pid()) {
      throw Error(channel.error())
          .with_hint("{}", call.home.settings()
                               ? "start this home's with `drover bootstrap`"
                               : "if it has another address from here, give that to "
                                 "`drover login --address`");
    }
    Connection connection(call.tasks, std::move(channel.value()), controllers.current());
    auto outcome = co_await async::attempt(controllers.log_in(connection, login));
    if (way.may_move && tries_again && outcome.failed_with(ErrorKind::disconnected) &&
        call.clock.elapsed() < deadline) {
      if (tries > 1) co_await call.clock.sleep(200ms);
      continue;
    }
    if (outcome.failed_with(ErrorKind::denied) && !call.home.settings()) {
      throw Error(ErrorKind::denied, "the token of user '{}' was revoked, or has expired",
                  way.pass.user)
          .with_hint("get a new pass from `drover add-token {}`, and give it to `drover login`",
                     way.pass.user);
    }
    outcome.value();
    if (way.may_move) connection.stay_in_touch(call.tasks, controllers);
    co_return connection;
  }
}

Task<Connection> log_in_in_time(Invocation& call, WayIn way, std::string model,
                                bool tries_again = true) {
  auto connection = co_await async::within(call.clock, time_to_answer,
                                           log_in(call, way, std::move(model), tries_again));
  if (connection) co_return std::move(*connection);
  if (!call.home.settings()) {
    throw Error(ErrorKind::timed_out, "the controller at {} gave no answer in {}",
                join(way.pass.addresses, " or "), format_duration(time_to_answer));
  }
  throw Error(ErrorKind::timed_out, "the controller (process {}) gave no answer in {}",
              call.home.controller_pid().value_or(0), format_duration(time_to_answer))
      .with_hint(
          "see {}; if it hangs, end that process and run `drover bootstrap`, which keeps every "
          "machine",
          call.home.controller_log().string());
}

Task<void> await_return(Invocation& call) {
  const auto is_fatal = [&](const Error& error) {
    return error.kind() == ErrorKind::denied || (!call.home.access() && !pass_in(call.home));
  };
  const async::RetryRule rule{.backoff = {.first = 50ms, .longest = 500ms},
                              .timeout = time_to_return,
                              .is_fatal = is_fatal};
  const auto reach = [&]() -> Task<void> { co_await connect_to_controller(call); };
  const auto outcome = co_await async::attempt(async::retry(call.clock, rule, reach));
  if (outcome.ok()) co_return;
  if (pass_in(call.home)) throw Error(outcome.error());
  check_bootstrapped(call.home);
  throw Error(ErrorKind::disconnected, "the controller did not come back within {}",
              format_duration(time_to_return))
      .with_hint("start it with `drover bootstrap`, and run this command again; its log is {}",
                 call.home.controller_log().string());
}

}  // namespace

struct Connection::State {
  explicit State(std::unique_ptr<api::Channel> channel) : client(std::move(channel)) {}

  Task<void> until_closed() {
    while (!closed) co_await changed.wait();
  }

  api::Client client;
  bool closed = false;
  async::Signal changed;
};

Connection::Connection(async::Worker& owner, std::unique_ptr<api::Channel> channel,
                       std::string address)
    : state_(std::make_shared<State>(std::move(channel))), address_(std::move(address)) {
  owner.spawn(carry(state_));
}

Connection::~Connection() {
  if (!state_) return;
  state_->closed = true;
  state_->changed.notify();
}

Task<void> Connection::carry(std::shared_ptr<State> state) {
  co_await state->client.run(state->until_closed());
}

void Connection::stay_in_touch(async::Worker& owner, const api::Roster& controllers) {
  owner.spawn(close_on_silence(state_, controllers));
}

Task<void> Connection::close_on_silence(std::shared_ptr<State> state, api::Roster controllers) {
  co_await async::attempt(
      async::race(state->until_closed(), controllers.stay_in_touch(state->client)));
  state->closed = true;
  state->changed.notify();
}

Task<std::vector<wire::ItemResult>> Connection::send(wire::Request request) {
  return state_->client.send(std::move(request));
}

Task<wire::ModelStatus> Connection::status() {
  return call(wire::client::status, {});
}

Task<wire::controller::Overview> Connection::overview() {
  return call(wire::controller::describe, {});
}

Task<void> Connection::update(wire::client::UpdateApplication change) {
  co_await call(wire::client::update, std::move(change));
}

Task<Connection> connect_to_controller(Invocation& call) {
  return connect_to_model(call, "");
}

Task<Connection> connect_to_model(Invocation& call, std::string model) {
  co_return co_await log_in_in_time(call, way_in_from(call.home), std::move(model));
}

Task<Connection> connect_with(Invocation& call, Pass pass) {
  return log_in_in_time(call, {.pass = std::move(pass)}, "");
}

Task<Connection> connect_to_controller_at(Invocation& call, std::string address) {
  WayIn way = way_in_from(call.home);
  way.pass.addresses = {std::move(address)};
  co_return co_await log_in_in_time(call, std::move(way), "", false);
}

Task<Connection> connect_to_owner(Invocation& call, std::string model) {
  if (!way_in_from(call.home).may_move) co_return co_await connect_to_controller(call);
  const Connection inside = co_await connect_to_model(call, std::move(model));
  co_return co_await connect_to_controller_at(call, inside.address());
}

Task<Connection> connect_to_model(Invocation& call) {
  return connect_to_model(call, chosen_model(call));
}

Task<void> despite_restarts(Invocation& call, std::function<Task<void>()> work) {
  way_in_from(call.home);  // One that was never there is not waited for.
  for (;;) {
    Outcome<Nothing> outcome = co_await async::attempt(work());
    if (!outcome.failed_with(ErrorKind::disconnected)) {
      outcome.value();
      co_return;
    }
    call.console.remark("Lost the connection to the controller. Trying again for {}.",
                        format_duration(time_to_return));
    // A controller that drops this work every time is not to be hammered.
    co_await call.clock.sleep(100ms);
    co_await await_return(call);
    call.console.remark("Connected again.");
  }
}

Task<bool> ensure_model(Invocation& call, std::string name) {
  Connection controller = co_await connect_to_controller(call);
  if (pass_in(call.home)) {  // Few users may add a model, so they must not even ask needlessly.
    const auto models = (co_await controller.overview()).models;
    if (std::ranges::count(models, name, &wire::controller::ModelSummary::name) > 0)
      co_return false;
  }
  auto added =
      co_await async::attempt(controller.call(wire::controller::add_model, {.name = name}));
  if (added.failed_with(ErrorKind::already_exists)) co_return false;
  if (added.failed_with(ErrorKind::denied)) {
    throw Error(ErrorKind::denied, "you have no model '{}', and only user '{}' adds models", name,
                user_name)
        .with_hint("`drover models` lists yours, and --model chooses one");
  }
  added.value();
  co_return true;
}

const wire::controller::ModelSummary& find_model(const wire::controller::Overview& overview,
                                                 const std::string& name) {
  std::vector<std::string> names;
  for (const auto& model : overview.models) {
    if (model.name == name) return model;
    names.push_back(model.name);
  }
  throw Error(ErrorKind::not_found, "there is no model '{}'", name)
      .with_hint("see `drover models`")
      .with_nearest(name, names);
}

}  // namespace drover::cli
