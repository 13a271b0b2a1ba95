#include "controller/web/server.hpp"

#include "base/digest.hpp"
#include "base/log.hpp"
#include "controller/access/web_tokens.hpp"
#include "controller/facades/conversation.hpp"
#include "controller/web/metrics.hpp"
#include "controller/web/site.hpp"

namespace drover::controller::web {
namespace {

constexpr const char* api_path = "/api";
constexpr const char* metrics_path = "/metrics";

constexpr Duration time_to_ask = 10s;
constexpr Duration time_to_take_response = 60s;

/// Connections that have not logged in.
constexpr std::ptrdiff_t most_strangers = 64;

struct SavedServer {
  int port = 0;
  std::string token_key;
};
DROVER_FIELDS(SavedServer, port, token_key)

void check_wishes(const wire::controller::OpenWeb& request) {
  if (request.port && (*request.port < 1 || !std::in_range<std::uint16_t>(*request.port))) {
    throw Error(ErrorKind::invalid, "a port must be from 1 to 65535");
  }
  if (request.valid_ms < 1 || Duration(request.valid_ms) > wire::controller::longest_token_life) {
    throw Error(ErrorKind::limit, "a link may be valid for 1ms to {}",
                format_duration(wire::controller::longest_token_life));
  }
}

std::unique_ptr<HttpListener> listen_as_asked(int port) {
  try {
    return listen_on_loopback(port);
  } catch (const Error& error) {
    throw Error(error).with_hint("choose another port with `drover dashboard --port`");
  }
}

std::unique_ptr<HttpListener> listen_preferably_on(int port) {
  try {
    return listen_on_loopback(port);
  } catch (const Error&) {
    return listen_on_loopback(0);
  }
}

}  // namespace

struct Server::Visit {
  explicit Visit(Lobby& lobby) : session(lobby, Session::Door::web) {}

  Session session;
  async::Worker work;
};

Task<void> Server::run() {
  return tasks_.run(follow_listener());
}

void Server::reopen() {
  const fs::path& file = lobby_.world.web_file;
  if (!fs::exists(file)) return;
  try {
    const auto saved = decode<SavedServer>(read_file(file));
    lobby_.token_key = saved.token_key;
    last_port_ = saved.port;
    listener_ = listen_on_loopback(saved.port);
  } catch (const Error& error) {
    log_warning("the web server in {} stays closed until `drover dashboard` runs: {}",
                file.string(), error.message());
  }
}

Task<wire::controller::WebPass> Server::open(wire::controller::OpenWeb request) {
  check_wishes(request);
  if (request.model.empty()) {
    listen(request.port);
    co_return wire::controller::WebPass{.address = listener_->address(),
                                        .token = metrics_token(lobby_.token_key)};
  }
  const std::string uuid = (co_await lobby_.models.find(request.model))->state().info().uuid;
  listen(request.port);
  const Timestamp expiry = lobby_.world.clock.now() + request.valid_ms;
  wire::controller::WebPass pass{.address = listener_->address(),
                                 .token = dashboard_token(lobby_.token_key, uuid, expiry),
                                 .expires = expiry};
  if (const std::optional<Error> fault = fault_in_page(lobby_.world.dashboard_folder)) {
    pass.missing_page = wire::Fault::of(*fault);
  }
  co_return pass;
}

void Server::listen(std::optional<int> port) {
  if (listener_ && port.value_or(last_port_) == last_port_) return;
  auto listener = port ? listen_as_asked(*port) : listen_preferably_on(last_port_);
  constexpr std::size_t key_size = 32;
  const std::string key =
      lobby_.token_key.empty() ? to_hex(lobby_.world.random.bytes(key_size)) : lobby_.token_key;
  replace_file(lobby_.world.web_file, encode(SavedServer{listener->port(), key}));
  lobby_.token_key = key;
  last_port_ = listener->port();
  listener_ = std::move(listener);
  listener_changed_.notify();
  log_info("the web server listens on {}", listener_->address());
}

void Server::close() {
  if (fs::remove(lobby_.world.web_file)) sync_path(lobby_.world.web_file.parent_path());
  lobby_.token_key.clear();
  listener_ = nullptr;
  listener_changed_.notify();
  for (const auto& known : std::exchange(visits_, {})) {
    if (const auto visit = known.lock()) visit->work.stop();
  }
}

Task<void> Server::follow_listener() {
  for (;;) {
    const std::shared_ptr<HttpListener> present = listener_;
    const auto until_changed = [&]() -> Task<void> {
      while (listener_ == present) co_await listener_changed_.wait();
    };
    co_await async::race(present ? accept_from(present) : async::forever(), until_changed());
  }
}

Task<void> Server::accept_from(std::shared_ptr<HttpListener> listener) {
  for (;;) {
    auto connection = co_await async::attempt(listener->accept());
    if (connection.ok()) {
      tasks_.spawn(attend(std::move(connection.value())));
      continue;
    }
    log_warning("cannot accept a web connection: {}", connection.error().message());
    co_await lobby_.world.clock.sleep(1s);
  }
}

Task<void> Server::attend(std::unique_ptr<HttpConnection> connection) {
  make_room();
  const auto visit = std::make_shared<Visit>(lobby_);
  visits_.push_back(visit);
  const auto ending = co_await async::attempt(visit->work.run(serve(*connection, visit->session)));
  if (!ending.ok() && !ending.failed_with(ErrorKind::disconnected) &&
      visit->session.is_logged_in()) {
    log_warning("a dashboard's connection ended: {}", ending.error().message());
  }
}

/// The oldest stranger goes, so that those who only hold connections open keep nobody out.
void Server::make_room() {
  std::erase_if(visits_, [](const auto& visit) { return visit.expired(); });
  const auto is_stranger = [](const auto& visit) { return !visit.lock()->session.is_logged_in(); };
  if (std::ranges::count_if(visits_, is_stranger) < most_strangers) return;
  const auto oldest = std::ranges::find_if(visits_, is_stranger);
  oldest->lock()->work.stop();
  visits_.erase(oldest);
}

Task<void> Server::serve(HttpConnection& connection, Session& session) {
  async::Clock& clock = lobby_.world.clock;
  auto request =
      co_await async::within(clock, time_to_ask, async::attempt(connection.read_request()));
  if (!request || request->failed_with(ErrorKind::disconnected)) co_return;

  Response response;
  if (!request->ok()) {
    const bool is_too_large = request->failed_with(ErrorKind::limit);
    response = {.code = is_too_large ? Code::headers_too_large : Code::bad_request,
                .body = request->error().render()};
  } else if (std::optional<Response> refusal = refusal_of(request->value())) {
    response = std::move(*refusal);
  } else if (request->value().path == api_path && request->value().wants_websocket) {
    co_return co_await converse(session, connection.websocket(), facades_);
  } else {
    auto made = co_await async::attempt(response_to(request->value()));
    response = made.ok() ? std::move(made.value())
                         : Response{.code = Code::unavailable, .body = made.error().render()};
  }
  co_await async::within(clock, time_to_take_response,
                         connection.respond(guarded(std::move(response))));
}

Task<Response> Server::response_to(const Request& request) {
  if (request.path == api_path) {
    co_return Response{.code = Code::upgrade_required,
                       .body = "This is a WebSocket.\n",
                       .headers = {{"Upgrade", "websocket"}}};
  }
  if (request.path != metrics_path)
    co_return page_file(lobby_.world.dashboard_folder, request.path);
  if (!is_metrics_token(bearer_token_in(request), lobby_.token_key)) {
    co_return Response{.code = Code::unauthorized,
                       .body = "This needs the token that `drover dashboard --metrics` prints.\n",
                       .headers = {{"WWW-Authenticate", "Bearer"}}};
  }
  co_return Response{.body = metrics_of(co_await lobby_.models.hosts()),
                     .content_type = metrics_content_type};
}

void add_web_methods(Facades& facades, Server& server) {
  add_for_admin(facades, wire::controller::open_web,
                [&server](Session& /*session*/, wire::controller::OpenWeb request) {
                  return server.open(std::move(request));
                });
  add_for_admin(facades, wire::controller::close_web,
                [&server](Session& /*session*/, Nothing /*item*/) { server.close(); });
}

}  // namespace drover::controller::web
