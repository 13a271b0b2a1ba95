#pragma once

// A WebSocket over TLS or over plain TCP. Beast takes long to compile, so only one file for each
// includes this, and each operation is used once, with one type of handler and one type of buffer.

#include <boost/beast/core/stream_traits.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "api/channel.hpp"
#include "api/limits.hpp"
#include "api/tcp.hpp"
#include "async/signal.hpp"

namespace drover::api {

/// All that an operation in flight uses. Beast cannot be relied on to cancel one, so a cancelled
/// task closes the socket and leaves at once, and the operation keeps this alive until it notices.
template <typename Transport>
struct WebSocketLink {
  template <typename... Arguments>
  explicit WebSocketLink(Tcp::socket socket, Arguments... arguments)
      : stream(std::move(socket), arguments...) {}

  Tcp::socket& socket() { return boost::beast::get_lowest_layer(stream); }

  void close() {
    boost::system::error_code ignored;
    std::ignore = socket().close(ignored);
  }

  static constexpr bool with_compression = false;
  boost::beast::websocket::stream<Transport, with_compression> stream;
  std::string incoming;
  std::string outgoing;
};

struct LinkOperation {
  std::shared_ptr<void> link;
  std::optional<boost::system::error_code> outcome;
  std::size_t bytes = 0;
  async::Signal ended;
};

struct LinkHandler {
  void operator()(boost::system::error_code outcome, std::size_t bytes = 0) const {
    operation->outcome = outcome;
    operation->bytes = bytes;
    operation->ended.notify();
  }

  std::shared_ptr<LinkOperation> operation;
};

inline std::string describe_link_failure(const boost::system::error_code& failure) {
  const bool closed =
      failure == boost::asio::error::eof || failure == boost::beast::websocket::error::closed;
  return closed ? "the other side closed the connection" : failure.message();
}

/// `Link` is a `WebSocketLink`, with whatever its handshake needs.
template <typename Link>
class WebSocketChannel : public Channel {
 public:
  explicit WebSocketChannel(std::shared_ptr<Link> link) : link_(std::move(link)) {
    link_->stream.auto_fragment(false);
    // `receive` keeps the limit. Beast would wait for the offender to agree to close.
    link_->stream.read_message_max(0);
  }

  ~WebSocketChannel() override { link_->close(); }

  Task<std::string> receive(std::size_t most_bytes) override {
    constexpr std::size_t idle_room = 512;
    check_open();
    std::string& message = link_->incoming;
    std::size_t size = 0;
    for (bool is_whole = false; !is_whole;) {
      if (size == message.size()) {
        message.resize(std::max(std::min(2 * size, most_bytes + 1), idle_room));
      }
      const boost::asio::mutable_buffer room = boost::asio::buffer(message) + size;
      size += co_await perform(
          [&](LinkHandler done) { link_->stream.async_read_some(room, std::move(done)); });
      is_whole = link_->stream.is_message_done();
      if (is_passing_over_) {
        is_passing_over_ = !std::exchange(is_whole, false);
        size = 0;
      } else if (size > most_bytes) {
        is_passing_over_ = !is_whole;
        std::string().swap(message);
        throw message_too_large(most_bytes);
      }
    }
    message.resize(size);
    co_return std::exchange(message, {});
  }

  Task<void> send(std::string message) override {
    check_open();
    link_->outgoing = std::move(message);
    const boost::asio::const_buffer bytes = boost::asio::buffer(link_->outgoing);
    co_await perform([&](LinkHandler done) { link_->stream.async_write(bytes, std::move(done)); });
    std::string().swap(link_->outgoing);  // Assigning would keep its memory.
  }

 protected:
  Link& link() const { return *link_; }

  /// Runs the operation that `start` begins, and gives the number of bytes that it moved.
  Task<std::size_t> perform(std::function<void(LinkHandler)> start) {
    const auto operation = std::make_shared<LinkOperation>();
    const std::shared_ptr<Link> link = link_;
    operation->link = link;
    start({operation});
    try {
      while (!operation->outcome) co_await operation->ended.wait();
      if (operation->outcome->failed()) {
        throw Error(ErrorKind::disconnected, "{}", describe_link_failure(*operation->outcome));
      }
    } catch (const std::exception&) {
      link->close();
      throw;
    }
    co_return operation->bytes;
  }

 private:
  void check_open() const {
    if (!link_->socket().is_open())
      throw Error(ErrorKind::disconnected, "the connection has ended");
  }

  std::shared_ptr<Link> link_;
  bool is_passing_over_ = false;  ///< The rest of a message that was too large.
};

}  // namespace drover::api
