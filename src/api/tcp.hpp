#pragma once

// Asio's sockets take long to compile, so only the files that speak over them include this.

#include <boost/asio/ip/tcp.hpp>

#include "async/task.hpp"
#include "base/files.hpp"

namespace drover::api {

using Tcp = boost::asio::ip::tcp;

/// "IP:port", with an IPv6 address in brackets.
Tcp::endpoint parse_socket_address(const std::string& address);

/// Not yet connected.
Tcp::socket make_tcp_socket(const Tcp& protocol);

class TcpListener {
 public:
  explicit TcpListener(const std::string& address);

  /// With the port that was chosen, if 0 was asked for.
  std::string address() const;
  int port() const { return endpoint_.port(); }

  Task<Tcp::socket> accept();

 private:
  Tcp::endpoint endpoint_;
  Descriptor socket_;
};

}  // namespace drover::api
