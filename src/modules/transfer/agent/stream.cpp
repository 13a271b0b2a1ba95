#include "modules/transfer/agent/stream.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <fcntl.h>

#include <cstring>

#include "modules/system/host_names.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/sockets.hpp"

namespace drover::modules {
namespace {

using TlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

std::string last_tls_reason() {
  const unsigned long code = ERR_peek_error();
  if (ERR_SYSTEM_ERROR(code)) return std::strerror(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "the connection was closed";
}

void require_tls_setting(int outcome, std::string_view option, const std::string& value) {
  if (outcome == 1) return;
  throw Error(ErrorKind::invalid, "cannot use {} as {}: {}", value, option, last_tls_reason());
}

/// OpenSSL is linked in, and knows only the places of the system where it was built.
void trust_own_certificates(SSL_CTX* context) {
  const char* file = std::getenv("SSL_CERT_FILE");
  const char* folder = std::getenv("SSL_CERT_DIR");
  if (file != nullptr) SSL_CTX_load_verify_file(context, file);
  SSL_CTX_load_verify_dir(context, folder != nullptr ? folder : "/etc/ssl/certs");
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt",                 // Debian, Alpine
                             "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // RHEL
                             "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem",  // SUSE
                             "/etc/ssl/cert.pem"}) {
    if (SSL_CTX_load_verify_file(context, bundle) == 1) break;
  }
  ERR_clear_error();
}

TlsContext make_tls_context(const TlsOptions& options) {
  ERR_clear_error();
  TlsContext owner(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX* context = owner.get();
  if (context == nullptr) throw Error(ErrorKind::failed, "cannot use TLS: {}", last_tls_reason());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // Many servers just hang up. HTTP's own lengths show whether something is missing.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_post_handshake_auth(context, 1);
  // A key with a passphrase is to fail, not to ask for it.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });

  if (options.validate_certs) {
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    if (const std::string& path = options.ca_path; path.empty()) {
      trust_own_certificates(context);
    } else {
      const auto load = is_folder(path) ? SSL_CTX_load_verify_dir : SSL_CTX_load_verify_file;
      require_tls_setting(load(context, path.c_str()), "ca_path", path);
    }
  }
  if (const std::string& chain = options.client_cert; !chain.empty()) {
    const std::string& key = options.client_key.empty() ? chain : options.client_key;
    require_tls_setting(SSL_CTX_use_certificate_chain_file(context, chain.c_str()), "client_cert",
                        chain);
    require_tls_setting(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM),
                        "client_key", key);
  }
  if (const std::string& ciphers = options.ciphers; !ciphers.empty()) {
    require_tls_setting(SSL_CTX_set_cipher_list(context, ciphers.c_str()), "ciphers", ciphers);
  }
  return owner;
}

void limit_waits(const Descriptor& socket, int seconds) {
  const timeval limit{.tv_sec = seconds};
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket.get(), SOL_SOCKET, direction, &limit, sizeof limit);
  }
}

}  // namespace

void HttpStream::FreeTls::operator()(ssl_st* tls) const {
  SSL_free(tls);
}

HttpStream::HttpStream(Descriptor socket, std::string peer, int timeout_seconds)
    : socket_(std::move(socket)), peer_(std::move(peer)) {
  fcntl(socket_.get(), F_SETFL, 0);
  limit_waits(socket_, timeout_seconds);
}

HttpStream HttpStream::to_host(const std::string& host, int port, int timeout_seconds) {
  const std::vector<std::string> addresses = addresses_of(host, timeout_seconds);
  if (addresses.empty()) {
    throw Error(ErrorKind::disconnected, "cannot find {}: Name or service not known", host);
  }
  const std::string peer = fmt::format("{} port {}", host, port);
  int reason = 0;
  for (const std::string& address : addresses) {
    Descriptor socket = connect_to_port(address, port, deadline_in(timeout_seconds));
    reason = errno;
    if (!socket) continue;
    const int yes = 1;
    setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    return {std::move(socket), peer, timeout_seconds};
  }
  throw Error(ErrorKind::disconnected, "cannot connect to {}: {}", peer, std::strerror(reason));
}

HttpStream HttpStream::to_socket_file(const std::string& path, int timeout_seconds) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    throw Error(ErrorKind::invalid, "{} is too long for the path of a socket", path);
  }
  path.copy(address.sun_path, path.size());
  HttpStream stream(Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)), path,
                    timeout_seconds);
  if (connect(stream.socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw Error(ErrorKind::disconnected, "cannot connect to {}: {}", path, std::strerror(errno));
  }
  return stream;
}

void HttpStream::start_tls(const std::string& host, const TlsOptions& options) {
  tls_.reset(SSL_new(make_tls_context(options).get()));
  if (!tls_) throw Error(ErrorKind::failed, "cannot use TLS: {}", last_tls_reason());
  SSL* tls = tls_.get();
  SSL_set_fd(tls, socket_.get());
  X509_VERIFY_PARAM* expected = SSL_get0_param(tls);
  if (X509_VERIFY_PARAM_set1_ip_asc(expected, host.c_str()) != 1) {
    std::string name = host.ends_with('.') ? host.substr(0, host.size() - 1) : host;
    // To OpenSSL, no name at all means any, and a leading dot any under that domain.
    if (name.empty() || name.starts_with('.') ||
        X509_VERIFY_PARAM_set1_host(expected, name.c_str(), name.size()) != 1) {
      throw Error(ErrorKind::invalid, "'{}' is not the name of a host", host);
    }
    SSL_ctrl(tls, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
  }

  ERR_clear_error();
  const int outcome = SSL_connect(tls);
  if (outcome == 1) return;
  const long verdict = SSL_get_verify_result(tls);
  if (!options.validate_certs || verdict == X509_V_OK) throw failure(outcome);
  throw Error(ErrorKind::disconnected,
              "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed for {}: {}", host,
              X509_verify_cert_error_string(verdict))
      .with_hint("the host must trust its issuer; validate_certs: false takes any certificate");
}

void HttpStream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min<std::size_t>(bytes.size(), INT_MAX);
    const long count =
        tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(size))
             : TEMP_FAILURE_RETRY(send(socket_.get(), bytes.data(), size, MSG_NOSIGNAL));
    if (count <= 0) throw failure(count);
    bytes.remove_prefix(count);
  }
}

std::string HttpStream::read() {
  constexpr int most = 64 * 1024;
  std::string bytes(most, '\0');
  const long count = tls_ ? SSL_read(tls_.get(), bytes.data(), most)
                          : TEMP_FAILURE_RETRY(recv(socket_.get(), bytes.data(), most, 0));
  if (count < 0) throw failure(count);
  bytes.resize(count);
  return bytes;
}

Error HttpStream::failure(long returned) const {
  const int reason = errno;
  const int kind = tls_ ? SSL_get_error(tls_.get(), static_cast<int>(returned)) : SSL_ERROR_SYSCALL;
  if (kind == SSL_ERROR_SSL || kind == SSL_ERROR_ZERO_RETURN) {
    return {ErrorKind::disconnected, "TLS with {} failed: {}", peer_, last_tls_reason()};
  }
  if (reason == EAGAIN) {
    return Error(ErrorKind::disconnected, "timed out, waiting for {}", peer_)
        .with_hint("the option timeout allows more");
  }
  return {ErrorKind::disconnected, "lost the connection to {}: {}", peer_, std::strerror(reason)};
}

}  // namespace drover::modules
