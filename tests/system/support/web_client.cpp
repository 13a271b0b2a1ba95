#include "system/support/web_client.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "system/support/program.hpp"

namespace drover::system {
namespace {

// A frame's second byte: its length, or one of these and then its length.
constexpr std::size_t length_in_two_bytes = 126;
constexpr std::size_t length_in_eight_bytes = 127;

std::string to_big_endian(std::size_t number, int bytes) {
  std::string text;
  while (--bytes >= 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

std::size_t from_big_endian(const std::string& bytes) {
  std::size_t number = 0;
  for (const char byte : bytes) number = (number << 8) | static_cast<unsigned char>(byte);
  return number;
}

}  // namespace

WebClient::WebClient(int port)
    : port_(port), socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = usual_patience / 1s};
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
      connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw errno_error("connect to the web server");
  }
}

std::string WebClient::ask(const std::string& method_and_path, const std::string& headers) {
  const std::string host = headers.find("Host:") == std::string::npos
                               ? fmt::format("Host: 127.0.0.1:{}\r\n", port_)
                               : "";
  write_all(socket_.get(), fmt::format("{} HTTP/1.1\r\n{}{}\r\n", method_and_path, host, headers));
  std::string head;
  while (!head.ends_with("\r\n\r\n")) head += take(1);
  return head;
}

std::string WebClient::upgrade(const std::string& headers) {
  return ask("GET /api",
             headers +
                 "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                 "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n");
}

std::string WebClient::rest() {
  return std::exchange(unread_, "") + read_to_end(socket_.get());
}

wire::Reply WebClient::reply_to(const wire::Request& request) {
  send_message(encode(request));
  return decode<wire::Reply>(receive_message());
}

Json WebClient::call(const std::string& facade, const std::string& method,
                     std::vector<Json> items) {
  const wire::Reply reply =
      reply_to({.facade = facade, .version = 1, .method = method, .items = std::move(items)});
  if (reply.error) throw reply.error->error();
  if (reply.results.at(0).error) throw reply.results[0].error->error();
  return reply.results[0].result;
}

std::string WebClient::take(std::size_t count) {
  while (unread_.size() < count) {
    const std::string more = read_some(socket_.get());
    if (more.empty()) throw Error(ErrorKind::disconnected, "the web server closed the connection");
    unread_ += more;
  }
  std::string taken = unread_.substr(0, count);
  unread_.erase(0, count);
  return taken;
}

/// As one frame of text, under a mask of zeros. A length must take its shortest form.
void WebClient::send_message(const std::string& message) {
  constexpr std::size_t masked = 0x80;
  const std::size_t size = message.size();
  std::string length = to_big_endian(masked | size, 1);
  if (size > 0xffff) {
    length = to_big_endian(masked | length_in_eight_bytes, 1) + to_big_endian(size, 8);
  } else if (size >= length_in_two_bytes) {
    length = to_big_endian(masked | length_in_two_bytes, 1) + to_big_endian(size, 2);
  }
  write_all(socket_.get(), "\x81" + length + std::string(4, '\0') + message);
}

std::string WebClient::receive_message() {
  EXPECT_EQ(take(1), "\x81");
  std::size_t size = from_big_endian(take(1));
  if (size >= length_in_two_bytes)
    size = from_big_endian(take(size == length_in_two_bytes ? 2 : 8));
  largest_reply = std::max(largest_reply, size);
  return take(size);
}

}  // namespace drover::system
