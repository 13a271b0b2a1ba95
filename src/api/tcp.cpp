#include "api/tcp.hpp"

#include <netinet/tcp.h>

#include <boost/asio/io_context.hpp>

#include "async/clock.hpp"
#include "async/descriptors.hpp"
#include "async/loop.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace drover::api {
namespace {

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

Tcp::socket hand_to_asio(const Tcp& protocol, Descriptor descriptor) {
  Tcp::socket socket(async::Loop::current().context(), protocol, descriptor.get());
  descriptor.release();
  return socket;
}

}  // namespace

Tcp::endpoint parse_socket_address(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  boost::system::error_code malformed;
  const boost::asio::ip::address ip = boost::asio::ip::make_address(host, malformed);
  const long long port = parse_integer(address.substr(colon + 1)).value_or(-1);
  if (malformed || ip.is_v6() != bracketed || !std::in_range<std::uint16_t>(port)) {
    throw Error(ErrorKind::invalid, "'{}' is not an IP address with a port", address)
        .with_hint("write it like 127.0.0.1:17070 or [::1]:17070; names are not looked up");
  }
  return {ip, static_cast<std::uint16_t>(port)};
}

Tcp::socket make_tcp_socket(const Tcp& protocol) {
  return hand_to_asio(protocol, open_tcp_socket(protocol));
}

TcpListener::TcpListener(const std::string& address)
    : endpoint_(parse_socket_address(address)), socket_(open_tcp_socket(endpoint_.protocol())) {
  auto size = static_cast<socklen_t>(endpoint_.size());
  if (bind(socket_.get(), endpoint_.data(), size) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
      getsockname(socket_.get(), endpoint_.data(), &size) != 0) {
    throw errno_error("listen on " + address);
  }
}

std::string TcpListener::address() const {
  const std::string ip = endpoint_.address().to_string();
  return fmt::format("{}:{}", endpoint_.address().is_v6() ? "[" + ip + "]" : ip, endpoint_.port());
}

Task<Tcp::socket> TcpListener::accept() {
  for (;;) {
    co_await async::readable(socket_.get());
    Descriptor peer(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (peer) co_return hand_to_asio(endpoint_.protocol(), std::move(peer));
    if (errno == EAGAIN || errno == ECONNABORTED) continue;
    // Out of descriptors, most likely. The peer waits in the backlog until some are closed.
    log_warning("{}", errno_error("accept a connection").message());
    co_await async::SystemClock().sleep(1s);
  }
}

}  // namespace drover::api
