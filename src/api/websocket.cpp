// The only file that includes Beast, which takes long to compile. Each of its operations is used
// once, with one type of handler and one type of buffer.

#include "api/websocket.hpp"

#include <netinet/tcp.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/websocket/ssl.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "async/clock.hpp"
#include "async/descriptors.hpp"
#include "async/loop.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace drover::api {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using TlsContext = asio::ssl::context;

/// For connecting and for the handshakes. An open connection has no timer.
constexpr Duration time_to_open = 10s;

// The host's openssl.cnf may name modules, which a static program cannot load. The first use of
// OpenSSL decides whether it is read, so this comes before `main`.
[[maybe_unused]] const int openssl_config_skipped =
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);

Tcp::endpoint parse_socket_address(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  boost::system::error_code malformed;
  const asio::ip::address ip = asio::ip::make_address(host, malformed);
  const long long port = parse_integer(address.substr(colon + 1)).value_or(-1);
  if (malformed || ip.is_v6() != bracketed || !std::in_range<std::uint16_t>(port)) {
    throw Error(ErrorKind::invalid, "'{}' is not an IP address with a port", address)
        .with_hint("write it like 127.0.0.1:17070 or [::1]:17070; names are not looked up");
  }
  return {ip, static_cast<std::uint16_t>(port)};
}

void set_socket_option(const Descriptor& socket, int level, int name, int value) {
  if (setsockopt(socket.get(), level, name, &value, sizeof value) != 0) {
    throw errno_error("set up a socket");
  }
}

/// Made without Asio, which would leave it open across an exec. Accepted sockets inherit the
/// listener's options.
Descriptor open_tcp_socket(const Tcp& protocol) {
  Descriptor socket(::socket(protocol.family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket) throw errno_error("open a socket");
  set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);

  // The kernel notices a silent peer within ten seconds, without waking either process.
  set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 4);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
  return socket;
}

/// All that an operation in flight uses. Beast cannot be relied on to cancel one, so a cancelled
/// task closes the socket and leaves at once, and the operation keeps this alive until it notices.
struct WebSocketLink {
  explicit WebSocketLink(TlsContext& context) : stream(async::Loop::current().context(), context) {}

  auto& tls() { return stream.next_layer(); }
  Tcp::socket& socket() { return tls().next_layer(); }

  void close() {
    boost::system::error_code ignored;
    std::ignore = socket().close(ignored);
  }

  static constexpr bool with_compression = false;
  boost::beast::websocket::stream<asio::ssl::stream<Tcp::socket>, with_compression> stream;
  std::string incoming;
  std::string outgoing;
};

struct LinkOperation {
  std::shared_ptr<WebSocketLink> link;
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

std::string describe_link_failure(const boost::system::error_code& failure) {
  const bool closed = failure == asio::error::eof ||
                      failure == asio::ssl::error::stream_truncated ||
                      failure == boost::beast::websocket::error::closed;
  return closed ? "the other side closed the connection" : failure.message();
}

class WebSocketChannel final : public Channel {
 public:
  WebSocketChannel(TlsContext& context, const Tcp& protocol, Descriptor socket)
      : link_(std::make_shared<WebSocketLink>(context)) {
    link_->socket().assign(protocol, socket.get());
    socket.release();
    link_->stream.auto_fragment(false);
    link_->stream.write_buffer_bytes(SSL3_RT_MAX_PLAIN_LENGTH);
    // `receive` keeps the limit. Beast would wait for the offender to agree to close.
    link_->stream.read_message_max(0);
  }

  ~WebSocketChannel() override { link_->close(); }

  Task<void> dial(Tcp::endpoint controller) { return in_time(open_as_client(controller)); }

  Task<void> handshake() override {
    if (!link_->stream.is_open()) co_await in_time(open_as_server());
  }

  Task<std::string> receive(std::size_t most_bytes) override {
    constexpr std::size_t idle_room = 2048;
    check_open();
    std::string& message = link_->incoming;
    std::size_t size = 0;
    do {
      if (size == message.size()) message.resize(std::max(2 * size, idle_room));
      const asio::mutable_buffer room = asio::buffer(message) + size;
      size += co_await perform(
          [&](LinkHandler done) { link_->stream.async_read_some(room, std::move(done)); });
      if (size > most_bytes) {
        link_->close();
        throw Error(ErrorKind::limit, "a message is larger than {} bytes", most_bytes);
      }
    } while (!link_->stream.is_message_done());
    message.resize(size);
    co_return std::exchange(message, {});
  }

  Task<void> send(std::string message) override {
    check_open();
    link_->outgoing = std::move(message);
    const asio::const_buffer bytes = asio::buffer(link_->outgoing);
    co_await perform([&](LinkHandler done) { link_->stream.async_write(bytes, std::move(done)); });
    std::string().swap(link_->outgoing);  // Assigning would keep its memory.
  }

  /// Why the controller's certificate was refused, if it was.
  std::optional<std::string> certificate_fault() const {
    const long verdict = SSL_get_verify_result(link_->tls().native_handle());
    if (verdict == X509_V_OK) return std::nullopt;
    return X509_verify_cert_error_string(verdict);
  }

 private:
  void check_open() const {
    if (!link_->socket().is_open())
      throw Error(ErrorKind::disconnected, "the connection has ended");
  }

  /// Runs the operation that `start` begins, and gives the number of bytes that it moved.
  Task<std::size_t> perform(std::function<void(LinkHandler)> start) {
    const auto operation = std::make_shared<LinkOperation>();
    operation->link = link_;
    start({operation});
    try {
      while (!operation->outcome) co_await operation->ended.wait();
      if (operation->outcome->failed()) {
        throw Error(ErrorKind::disconnected, "{}", describe_link_failure(*operation->outcome));
      }
    } catch (const std::exception&) {
      operation->link->close();
      throw;
    }
    co_return operation->bytes;
  }

  static Task<void> in_time(Task<void> opening) {
    async::SystemClock clock;
    if (co_await async::within(clock, time_to_open, std::move(opening))) co_return;
    throw Error(ErrorKind::disconnected, "no answer within {}", format_duration(time_to_open));
  }

  Task<std::size_t> secure(asio::ssl::stream_base::handshake_type side) {
    return perform(
        [this, side](LinkHandler done) { link_->tls().async_handshake(side, std::move(done)); });
  }

  Task<void> open_as_client(Tcp::endpoint controller) {
    co_await perform(
        [&](LinkHandler done) { link_->socket().async_connect(controller, std::move(done)); });
    co_await secure(asio::ssl::stream_base::client);
    co_await perform([&](LinkHandler done) {
      link_->stream.async_handshake(controller_host_name, "/api", std::move(done));
    });
  }

  Task<void> open_as_server() {
    co_await secure(asio::ssl::stream_base::server);
    co_await perform([&](LinkHandler done) { link_->stream.async_accept(std::move(done)); });
  }

  std::shared_ptr<WebSocketLink> link_;
};

class WebSocketListener final : public Listener {
 public:
  WebSocketListener(const std::string& address, const Identity& identity)
      : endpoint_(parse_socket_address(address)), socket_(open_tcp_socket(endpoint_.protocol())) {
    context_.use_certificate(asio::buffer(identity.certificate), TlsContext::pem);
    context_.use_private_key(asio::buffer(identity.private_key), TlsContext::pem);
    SSL_CTX_set_num_tickets(context_.native_handle(), 0);  // No client resumes a session.

    auto size = static_cast<socklen_t>(endpoint_.size());
    if (bind(socket_.get(), endpoint_.data(), size) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
        getsockname(socket_.get(), endpoint_.data(), &size) != 0) {
      throw errno_error("listen on " + address);
    }
  }

  std::string address() const {
    const std::string ip = endpoint_.address().to_string();
    return fmt::format("{}:{}", endpoint_.address().is_v6() ? "[" + ip + "]" : ip,
                       endpoint_.port());
  }

  Task<std::unique_ptr<Channel>> accept() override {
    for (;;) {
      co_await async::readable(socket_.get());
      Descriptor peer(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
      if (peer) {
        co_return std::make_unique<WebSocketChannel>(context_, endpoint_.protocol(),
                                                     std::move(peer));
      }
      if (errno == EAGAIN || errno == ECONNABORTED) continue;
      // Out of descriptors, most likely. The peer waits in the backlog until some are closed.
      log_warning("{}", errno_error("accept a connection").message());
      co_await async::SystemClock().sleep(1s);
    }
  }

 private:
  Tcp::endpoint endpoint_;
  Descriptor socket_;
  TlsContext context_{TlsContext::tlsv13_server};
};

std::shared_ptr<TlsContext> context_trusting(const std::string& ca_certificate) {
  auto context = std::make_shared<TlsContext>(TlsContext::tlsv13_client);
  boost::system::error_code malformed;
  std::ignore = context->add_certificate_authority(asio::buffer(ca_certificate), malformed);
  if (malformed) throw Error(ErrorKind::invalid, "the controller's CA certificate is malformed");
  context->set_verify_mode(asio::ssl::verify_peer);
  X509_VERIFY_PARAM_set1_host(SSL_CTX_get0_param(context->native_handle()), controller_host_name,
                              0);
  return context;
}

Task<std::unique_ptr<Channel>> dial_websocket(std::string address,
                                              std::shared_ptr<TlsContext> context) {
  const Tcp::endpoint controller = parse_socket_address(address);
  auto channel = std::make_unique<WebSocketChannel>(*context, controller.protocol(),
                                                    open_tcp_socket(controller.protocol()));
  const auto outcome = co_await async::attempt(channel->dial(controller));
  if (outcome.ok()) co_return channel;
  if (const auto fault = channel->certificate_fault()) {
    throw Error(ErrorKind::denied, "cannot trust the certificate from {}: {}", address, *fault)
        .with_hint("another controller may be listening there, or this machine's clock is wrong");
  }
  throw Error(ErrorKind::disconnected, "cannot reach the controller at {}: {}", address,
              outcome.error().message());
}

}  // namespace

Listening listen_websocket(const std::string& address, const Identity& identity) {
  auto listener = std::make_unique<WebSocketListener>(address, identity);
  std::string bound = listener->address();
  return {std::move(listener), std::move(bound)};
}

Dialer websocket_dialer(const std::string& address, const std::string& ca_certificate) {
  parse_socket_address(address);  // A malformed one is refused now, and not retried.
  return std::bind_front(dial_websocket, address, context_trusting(ca_certificate));
}

}  // namespace drover::api
