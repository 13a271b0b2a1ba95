#include "api/websocket.hpp"

#include <boost/asio/ssl/context.hpp>

#include "api/tls_stream.hpp"
#include "api/websocket_channel.hpp"
#include "async/clock.hpp"

namespace drover::api {
namespace {

namespace asio = boost::asio;
using TlsContext = asio::ssl::context;
using TlsLink = WebSocketLink<TlsStream>;

/// For connecting and for the handshakes. An open connection has no timer.
constexpr Duration time_to_open = 10s;

// The host's openssl.cnf may name modules, which a static program cannot load. The first use of
// OpenSSL decides whether it is read, so this comes before `main`.
[[maybe_unused]] const int openssl_config_skipped =
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);

class TlsChannel final : public WebSocketChannel<TlsLink> {
 public:
  TlsChannel(TlsContext& context, Tcp::socket socket)
      : WebSocketChannel(std::make_shared<TlsLink>(std::move(socket), context.native_handle())) {
    link().stream.write_buffer_bytes(SSL3_RT_MAX_PLAIN_LENGTH);
  }

  Task<void> dial(Tcp::endpoint controller) { return in_time(open_as_client(controller)); }

  Task<void> handshake() override {
    if (!link().stream.is_open()) co_await in_time(open_as_server());
  }

  /// Why the controller's certificate was refused, if it was.
  std::optional<std::string> certificate_fault() const {
    const long verdict = SSL_get_verify_result(tls().session());
    if (verdict == X509_V_OK) return std::nullopt;
    return X509_verify_cert_error_string(verdict);
  }

 private:
  TlsStream& tls() const { return link().stream.next_layer(); }

  static Task<void> in_time(Task<void> opening) {
    async::SystemClock clock;
    if (co_await async::within(clock, time_to_open, std::move(opening))) co_return;
    throw Error(ErrorKind::disconnected, "no answer within {}", format_duration(time_to_open));
  }

  Task<std::size_t> secure(TlsStream::Side side) {
    return perform(
        [this, side](LinkHandler done) { tls().async_handshake(side, std::move(done)); });
  }

  Task<void> open_as_client(Tcp::endpoint controller) {
    co_await perform(
        [&](LinkHandler done) { link().socket().async_connect(controller, std::move(done)); });
    co_await secure(TlsStream::Side::client);
    co_await perform([&](LinkHandler done) {
      link().stream.async_handshake(controller_host_name, "/api", std::move(done));
    });
  }

  Task<void> open_as_server() {
    co_await secure(TlsStream::Side::server);
    co_await perform([&](LinkHandler done) { link().stream.async_accept(std::move(done)); });
  }
};

class WebSocketListener final : public Listener {
 public:
  WebSocketListener(const std::string& address, IdentitySource identity)
      : tcp_(address), identity_(std::move(identity)) {
    take_up_identity();
    SSL_CTX_set_num_tickets(context_.native_handle(), 0);  // No client resumes a session.
  }

  std::string address() const { return tcp_.address(); }

  Task<std::unique_ptr<Channel>> accept() override {
    Tcp::socket socket = co_await tcp_.accept();
    take_up_identity();
    co_return std::make_unique<TlsChannel>(context_, std::move(socket));
  }

 private:
  /// Connections that are open keep the one that they began with.
  void take_up_identity() {
    const Identity identity = identity_();
    if (identity.certificate == certificate_in_use_) return;
    context_.use_certificate(asio::buffer(identity.certificate), TlsContext::pem);
    context_.use_private_key(asio::buffer(identity.private_key), TlsContext::pem);
    certificate_in_use_ = identity.certificate;
  }

  TcpListener tcp_;
  IdentitySource identity_;
  std::string certificate_in_use_;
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
  auto channel = std::make_unique<TlsChannel>(*context, make_tcp_socket(controller.protocol()));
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
  return listen_websocket(address, [identity] { return identity; });
}

Listening listen_websocket(const std::string& address, IdentitySource identity) {
  auto listener = std::make_unique<WebSocketListener>(address, std::move(identity));
  std::string bound = listener->address();
  return {std::move(listener), std::move(bound)};
}

Dialer websocket_dialer(const std::string& address, const std::string& ca_certificate) {
  parse_socket_address(address);  // A malformed one is refused now, and not retried.
  return std::bind_front(dial_websocket, address, context_trusting(ca_certificate));
}

}  // namespace drover::api
