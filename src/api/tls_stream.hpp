#pragma once

// TLS straight on a socket, as a stream for Beast. Asio's own stream keeps 68 KB of buffers for as
// long as a connection is open, which is most of a controller's memory for an idle agent. This one
// has none but OpenSSL's, and those only while a record is under way.

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <boost/asio/compose.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include "api/tcp.hpp"

namespace drover::api {

class TlsStream {
 public:
  using executor_type = Tcp::socket::executor_type;
  enum class Side { client, server };

  /// The socket must be open, and need not be connected yet.
  TlsStream(Tcp::socket socket, SSL_CTX* context)
      : socket_(std::move(socket)), session_(SSL_new(context), SSL_free) {
    if (!session_ || SSL_set_fd(session(), socket_.native_handle()) != 1) {
      throw Error(ErrorKind::failed, "OpenSSL cannot begin a session");
    }
    socket_.non_blocking(true);
    SSL_set_read_ahead(session(), 1);
    SSL_set_mode(session(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    // A WebSocket's frames show a message that was cut short.
    SSL_set_options(session(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  }

  executor_type get_executor() { return socket_.get_executor(); }
  Tcp::socket& next_layer() { return socket_; }
  SSL* session() const { return session_.get(); }

  template <typename Handler>
  void async_handshake(Side side, Handler handler) {
    const auto shake = [this, side](std::size_t& /*moved*/) {
      return side == Side::client ? SSL_connect(session()) : SSL_accept(session());
    };
    repeat(shake, std::move(handler));
  }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler handler) {
    const auto read = [this, room = boost::beast::buffers_front(buffers)](std::size_t& moved) {
      return room.size() == 0 ? 1 : SSL_read_ex(session(), room.data(), room.size(), &moved);
    };
    repeat(read, std::move(handler));
  }

  /// A frame's header and its payload go in one record.
  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler handler) {
    const auto write = [this, buffers](std::size_t& moved) {
      const std::size_t size = boost::asio::buffer_copy(boost::asio::buffer(record), buffers);
      return size == 0 ? 1 : SSL_write_ex(session(), record.data(), size, &moved);
    };
    repeat(write, std::move(handler));
  }

 private:
  using ErrorCode = boost::system::error_code;

  /// Outside the templates, each of whose instances would have one, to be cleared at every start.
  static inline thread_local std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;

  /// Makes one call of OpenSSL's whenever the socket is ready for it, until it has an outcome.
  template <typename Call>
  struct Repetition {
    template <typename Self>
    void operator()(Self& self, ErrorCode waiting = {}) {
      if (!outcome && (waiting.failed() || !stream.socket_.is_open())) {
        // Once the socket is closed, its number may be another file's.
        outcome = waiting.failed() ? waiting : boost::asio::error::operation_aborted;
      }
      if (!outcome) {
        ERR_clear_error();
        const int verdict = SSL_get_error(stream.session(), call(moved));
        if (verdict == SSL_ERROR_WANT_READ || verdict == SSL_ERROR_WANT_WRITE) {
          has_waited = true;
          return stream.socket_.async_wait(
              verdict == SSL_ERROR_WANT_READ ? Tcp::socket::wait_read : Tcp::socket::wait_write,
              std::move(self));
        }
        outcome = outcome_of(verdict);
      }
      // A handler must not run inside the call that starts its operation.
      if (std::exchange(has_waited, true)) return self.complete(*outcome, moved);
      boost::asio::post(stream.get_executor(), std::move(self));
    }

    TlsStream& stream;
    Call call;
    std::optional<ErrorCode> outcome = std::nullopt;
    std::size_t moved = 0;
    bool has_waited = false;
  };

  template <typename Call, typename Handler>
  void repeat(Call call, Handler handler) {
    boost::asio::async_compose<Handler, void(ErrorCode, std::size_t)>(
        Repetition<Call>{*this, std::move(call)}, handler, socket_);
  }

  static ErrorCode outcome_of(int verdict) {
    if (verdict == SSL_ERROR_NONE) return {};
    if (verdict == SSL_ERROR_SSL) {
      return {static_cast<int>(ERR_get_error()), boost::asio::error::get_ssl_category()};
    }
    if (verdict == SSL_ERROR_SYSCALL && errno != 0)
      return {errno, boost::system::system_category()};
    return boost::asio::error::eof;
  }

  Tcp::socket socket_;
  std::unique_ptr<SSL, decltype(&SSL_free)> session_;
};

/// Beast finds this when the other side ends a WebSocket in good order.
template <typename Handler>
void async_teardown(boost::beast::role_type role, TlsStream& stream, Handler&& handler) {
  boost::beast::websocket::async_teardown(role, stream.next_layer(),
                                          std::forward<Handler>(handler));
}

}  // namespace drover::api
