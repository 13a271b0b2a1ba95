#include "play/bridge/channel.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "async/descriptors.hpp"
#include "data/formats.hpp"
#include "jinja/functions.hpp"
#include "play/bridge/encoding.hpp"

namespace drover::play::bridge {

using data::Dict;
using data::Value;

namespace {

constexpr std::size_t length_size = sizeof(std::uint32_t);

Error python_has_ended() {
  return Error(ErrorKind::failed, "the Python process for Ansible's plugins has ended")
      .with_hint("what it printed last is above; a plugin may have crashed it");
}

Dict answer_for(const Error& error, bool is_undefined) {
  const char* kind = is_undefined ? "undefined" : "failed";
  if (error.kind() == ErrorKind::disconnected) kind = "disconnected";
  if (error.kind() == ErrorKind::denied) kind = "denied";
  const std::string hint = error.hint().empty() ? "" : " (" + error.hint() + ")";
  return {{"error", error.message() + hint}, {"kind", kind}};
}

Dict answer_by(const Channel::Serve& serve, const Dict& request) {
  try {
    return {{"value", encode(serve(request))}};
  } catch (const jinja::UndefinedError& error) {
    return answer_for(error, true);
  } catch (const std::exception&) {
    return answer_for(to_error(std::current_exception()), false);
  }
}

Value value_in_answer(const Dict& answer) {
  const Value* error = answer.find("error");
  if (error == nullptr) return answer.get("value");
  const Value kind = answer.get("kind");
  if (kind == "undefined")
    throw jinja::UndefinedError({ErrorKind::not_found, "{}", error->as_string()});
  if (kind == "disconnected") throw Error(ErrorKind::disconnected, "{}", error->as_string());
  throw Error(kind == "denied" ? ErrorKind::denied : ErrorKind::failed, "{}", error->as_string());
}

}  // namespace

void Channel::send(const Dict& message) {
  const std::string body = data::write_json(message);
  const std::uint32_t length = htonl(static_cast<std::uint32_t>(body.size()));
  const std::string bytes = std::string(reinterpret_cast<const char*>(&length), length_size) + body;
  // Python reads all that it is sent before it does anything else, so this hardly waits.
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw python_has_ended();
    if (count > 0) rest.remove_prefix(count);
    pollfd room{.fd = socket_.get(), .events = POLLOUT};
    if (!rest.empty()) poll(&room, 1, -1);
  }
}

void Channel::pass_socket(int socket) {
  char carrier = 0;
  iovec data{.iov_base = &carrier, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &socket, sizeof(int));
  if (sendmsg(socket_.get(), &message, MSG_NOSIGNAL) < 0) throw python_has_ended();
}

void Channel::receive_some() {
  std::array<char, std::size_t{64} * 1024> buffer{};
  const ssize_t count = recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) throw python_has_ended();
  if (count > 0) received_.append(buffer.data(), count);
}

std::optional<Dict> Channel::take_message() {
  if (received_.size() < length_size) return std::nullopt;
  std::uint32_t length = 0;
  std::memcpy(&length, received_.data(), length_size);
  const std::size_t size = ntohl(length);
  if (received_.size() < length_size + size) return std::nullopt;
  const Value message = data::read_json(std::string_view(received_).substr(length_size, size));
  received_.erase(0, length_size + size);
  return decode(message, vault_).as_dict();
}

Dict Channel::wait_for_message() {
  const auto start = std::chrono::steady_clock::now();
  std::optional<Dict> message;
  while (!(message = take_message())) receive_some();
  if (waited_) waited_(std::chrono::steady_clock::now() - start);
  return std::move(*message);
}

Value Channel::ask(const Dict& request, const Serve& serve, int socket) {
  Dict message;
  try {
    send(request);
    if (socket >= 0) pass_socket(socket);
    while ((message = wait_for_message()).contains("op")) send(answer_by(serve, message));
  } catch (...) {
    socket_ = {};
    throw;
  }
  return value_in_answer(message);
}

Task<Value> Channel::ask_later(Dict request, ServeLater serve) {
  send(request);
  for (;;) {
    std::optional<Dict> message;
    while (!(message = take_message())) {
      co_await async::readable(socket_.get());
      receive_some();
    }
    if (!message->contains("op")) co_return value_in_answer(*message);
    Outcome<Value> served = co_await async::attempt(serve(std::move(*message)));
    if (served.failed_with(ErrorKind::interrupted)) throw Error(served.error());
    send(served.ok() ? Dict{{"value", encode(served.value())}} : answer_for(served.error(), false));
  }
}

}  // namespace drover::play::bridge
