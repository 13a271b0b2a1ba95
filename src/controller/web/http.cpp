#include "controller/web/http.hpp"

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "api/websocket_channel.hpp"
#include "base/text.hpp"

namespace drover::controller::web {
namespace {

namespace http = boost::beast::http;

struct HttpLink : api::WebSocketLink<api::Tcp::socket> {
  using WebSocketLink::WebSocketLink;

  boost::beast::flat_buffer unparsed;
  http::request_parser<http::empty_body> parser;
  boost::system::error_code fault;  ///< In the request, which can still be answered.
};

Request request_in(const http::request<http::empty_body>& message) {
  const std::string target(message.target());
  Request request{.method = std::string(message.method_string()),
                  .path = target.substr(0, target.find('?')),
                  .wants_websocket = boost::beast::websocket::is_upgrade(message)};
  for (const auto& field : message) {
    const auto [header, is_new] = request.headers.try_emplace(to_lower(field.name_string()));
    header->second += (is_new ? "" : ",") + std::string(field.value());
  }
  return request;
}

std::string head_of(const Response& response) {
  http::response<http::empty_body> head;
  head.result(static_cast<unsigned>(response.code));
  for (const auto& [name, value] : response.headers) head.set(name, value);
  head.set(http::field::content_type, response.content_type);
  head.content_length(response.body.size());
  head.keep_alive(false);
  std::ostringstream text;
  text << head.base();
  return text.str();
}

class BeastConnection final : public HttpConnection, public api::WebSocketChannel<HttpLink> {
 public:
  explicit BeastConnection(api::Tcp::socket socket)
      : WebSocketChannel(std::make_shared<HttpLink>(std::move(socket))) {}

  Task<Request> read_request() override {
    HttpLink& held = link();
    held.parser.header_limit(largest_request);
    co_await perform([&](api::LinkHandler done) {
      http::async_read(held.socket(), held.unparsed, held.parser,
                       [&held, done](boost::system::error_code outcome, std::size_t /*bytes*/) {
                         held.fault = outcome;
                         done({});
                       });
    });
    if (!held.fault) co_return request_in(held.parser.get());
    if (held.fault == http::error::header_limit) {
      throw Error(ErrorKind::limit, "a request may be at most {} bytes", largest_request);
    }
    const bool has_left = held.fault == http::error::end_of_stream ||
                          held.fault.category() == boost::system::system_category();
    throw Error(has_left ? ErrorKind::disconnected : ErrorKind::invalid, "{}",
                held.fault.message());
  }

  Task<void> respond(Response response) override {
    HttpLink& held = link();
    held.outgoing = head_of(response);
    if (held.parser.get().method() != http::verb::head) held.outgoing += response.body;
    co_await perform([&](api::LinkHandler done) {
      boost::asio::async_write(held.socket(), boost::asio::buffer(held.outgoing), std::move(done));
    });
    // Closing with bytes unread would reset the connection, and the response could be lost.
    std::ignore = held.socket().shutdown(api::Tcp::socket::shutdown_send, held.fault);
    held.incoming.resize(largest_request);
    const auto read_more = [&](api::LinkHandler done) {
      held.socket().async_read_some(boost::asio::buffer(held.incoming), std::move(done));
    };
    while ((co_await async::attempt(perform(read_more))).ok()) {
    }
  }

  api::Channel& websocket() override { return *this; }

  Task<void> handshake() override {
    co_await perform([&](api::LinkHandler done) {
      link().stream.async_accept(link().parser.get(), std::move(done));
    });
  }
};

class BeastListener final : public HttpListener {
 public:
  explicit BeastListener(int port) : tcp_(fmt::format("127.0.0.1:{}", port)) {}

  int port() const override { return tcp_.port(); }
  std::string address() const override { return tcp_.address(); }

  Task<std::unique_ptr<HttpConnection>> accept() override {
    co_return std::make_unique<BeastConnection>(co_await tcp_.accept());
  }

 private:
  api::TcpListener tcp_;
};

}  // namespace

std::unique_ptr<HttpListener> listen_on_loopback(int port) {
  return std::make_unique<BeastListener>(port);
}

}  // namespace drover::controller::web
