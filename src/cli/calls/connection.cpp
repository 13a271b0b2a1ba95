#include "cli/calls/connection.hpp"

#include "api/websocket.hpp"
#include "async/retry.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

constexpr Duration time_to_answer = 20s;
constexpr Duration time_to_return = 20s;

controller::Access running_controller(const controller::Home& home) {
  const std::optional<controller::Access> access = home.access();
  if (access && home.controller_pid()) return *access;
  if (!home.controller_pid()) check_bootstrapped(home);
  throw Error(ErrorKind::disconnected, "the controller of {} is not running", home.root().string())
      .with_hint("start it with `drover bootstrap`");
}

Task<Connection> log_in(Invocation& call, std::string model) {
  const controller::Access access = running_controller(call.home);
  const api::Dialer dial = api::websocket_dialer(access.address, access.ca_certificate);
  Connection connection(call.tasks, co_await dial());
  co_await connection.call(
      wire::login, {.model = std::move(model), .secret = access.secret, .command = call.typed});
  co_return connection;
}

Task<void> await_return(Invocation& call) {
  const async::RetryRule rule{.backoff = {.first = 50ms, .longest = 500ms},
                              .timeout = time_to_return,
                              .is_fatal = [&](const Error&) { return !call.home.access(); }};
  const auto reach = [&]() -> Task<void> { co_await connect_to_controller(call); };
  if ((co_await async::attempt(async::retry(call.clock, rule, reach))).ok()) co_return;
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

Connection::Connection(async::Worker& owner, std::unique_ptr<api::Channel> channel)
    : state_(std::make_shared<State>(std::move(channel))) {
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
  auto connection = co_await async::within(call.clock, time_to_answer, log_in(call, model));
  if (connection) co_return std::move(*connection);
  throw Error(ErrorKind::timed_out, "the controller (process {}) gave no answer in {}",
              call.home.controller_pid().value_or(0), format_duration(time_to_answer))
      .with_hint(
          "see {}; if it hangs, end that process and run `drover bootstrap`, which keeps every "
          "machine",
          call.home.controller_log().string());
}

Task<Connection> connect_to_model(Invocation& call) {
  return connect_to_model(call, chosen_model(call));
}

Task<void> despite_restarts(Invocation& call, std::function<Task<void>()> work) {
  running_controller(call.home);  // One that was never there is not waited for.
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
  auto added = co_await async::attempt(
      controller.call(wire::controller::add_model, {.name = std::move(name)}));
  if (added.failed_with(ErrorKind::already_exists)) co_return false;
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
