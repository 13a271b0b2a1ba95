#pragma once

#include <memory>

#include "base/files.hpp"
#include "modules/transfer/http.hpp"

struct ssl_st;

namespace drover::modules {

/// A connection that blocks, for at most the timeout at a time. Its failures are `disconnected`.
class HttpStream {
 public:
  static HttpStream to_host(const std::string& host, int port, int timeout_seconds);
  static HttpStream to_socket_file(const std::string& path, int timeout_seconds);

  /// From here on all is encrypted, and the other side has shown that it is `host`.
  void start_tls(const std::string& host, const TlsOptions& options);

  void write(std::string_view bytes);

  /// Empty at the end.
  std::string read();

 private:
  struct FreeTls {
    void operator()(ssl_st* tls) const;
  };

  HttpStream(Descriptor socket, std::string peer, int timeout_seconds);

  /// Why the call that gave this has failed.
  Error failure(long returned) const;

  Descriptor socket_;
  std::string peer_;
  std::unique_ptr<ssl_st, FreeTls> tls_;
};

}  // namespace drover::modules
