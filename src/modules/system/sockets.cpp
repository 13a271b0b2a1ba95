#include "modules/system/sockets.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

/// An IPv6 address, or an IPv4 one mapped into that form.
using WideAddress = std::array<std::uint32_t, 4>;

WideAddress widen_address(const std::string& text) {
  WideAddress address{};
  inet_pton(AF_INET6, (text.find(':') == text.npos ? "::ffff:" + text : text).c_str(), &address);
  return address;
}

/// As /proc/net/tcp has it: words in hex, in this machine's byte order, then a colon and the port.
std::pair<WideAddress, int> read_socket_end(const std::string& text) {
  constexpr std::size_t digits = 8;
  const std::size_t colon = text.find(':');
  WideAddress address = widen_address("0.0.0.0");
  const std::size_t words = colon / digits;
  for (std::size_t word = 0; word < words; ++word) {
    address.at(address.size() - words + word) =
        std::stoul(text.substr(word * digits, digits), nullptr, 16);
  }
  return {address, std::stoi(text.substr(colon + 1), nullptr, 16)};
}

bool await_socket(const Descriptor& socket, short events, Deadline deadline) {
  pollfd watched{socket.get(), events, 0};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds_until(deadline))) > 0;
}

template <typename Address>
Descriptor connect_socket(int family, const Address& address, Deadline deadline) {
  Descriptor stream(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!stream) return {};
  if (connect(stream.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno != EINPROGRESS) {
    return {};
  }
  int error = ETIMEDOUT;
  socklen_t size = sizeof error;
  if (await_socket(stream, POLLOUT, deadline)) {
    getsockopt(stream.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  errno = error;
  return error == 0 ? std::move(stream) : Descriptor();
}

}  // namespace

Descriptor connect_to_port(const std::string& address, int port, Deadline deadline) {
  sockaddr_in narrow{.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, address.c_str(), &narrow.sin_addr) == 1) {
    return connect_socket(AF_INET, narrow, deadline);
  }
  sockaddr_in6 wide{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  if (inet_pton(AF_INET6, address.c_str(), &wide.sin6_addr) != 1) return {};
  return connect_socket(AF_INET6, wide, deadline);
}

bool receive_more(const Descriptor& socket, std::string& text, Deadline deadline) {
  if (!await_socket(socket, POLLIN, deadline)) return false;
  std::array<char, 4096> buffer{};
  const ssize_t count = recv(socket.get(), buffer.data(), buffer.size(), 0);
  if (count > 0) text.append(buffer.data(), count);
  return count > 0 && milliseconds_until(deadline) > 0;
}

std::vector<std::string> tcp_state_names() {
  return {"ESTABLISHED", "SYN_SENT",   "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT",
          "CLOSE",       "CLOSE_WAIT", "LAST_ACK", "LISTEN",    "CLOSING"};
}

bool has_connections(const std::vector<std::string>& addresses, int port,
                     const std::vector<std::string>& states,
                     const std::vector<std::string>& excluded) {
  const std::vector<std::string> names = tcp_state_names();
  const auto is_among = [](const WideAddress& address, const std::vector<std::string>& texts) {
    return std::ranges::find(texts, address, widen_address) != texts.end();
  };
  const bool takes_any =
      is_among(widen_address("0.0.0.0"), addresses) || is_among(WideAddress{}, addresses);
  const std::string table = read_if_possible("/proc/net/tcp") + read_if_possible("/proc/net/tcp6");
  return std::ranges::any_of(bare_lines(table), [&](const std::string& line) {
    const std::vector<std::string> fields = words_of(line);
    if (fields.size() < 4 || !fields[0].ends_with(':')) return false;
    const auto [own_address, own_port] = read_socket_end(fields[1]);
    const std::size_t state = std::stoul(fields[3], nullptr, 16) - 1;
    return own_port == port && (takes_any || is_among(own_address, addresses)) &&
           state < names.size() && std::ranges::count(states, names[state]) > 0 &&
           !is_among(read_socket_end(fields[2]).first, excluded);
  });
}

}  // namespace drover::modules
