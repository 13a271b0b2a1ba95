#include "api/server.hpp"

#include "api/methods.hpp"
#include "async/semaphore.hpp"
#include "async/worker.hpp"
#include "wire/session_facades.hpp"

namespace drover::api {
namespace {

/// One call's part of the bytes that its connection holds.
class HeldBytes {
 public:
  HeldBytes(std::size_t& total, std::size_t bytes) : total_(total) { set(bytes); }
  HeldBytes(HeldBytes&& other) noexcept
      : total_(other.total_), own_(std::exchange(other.own_, 0)) {}
  ~HeldBytes() { set(0); }

  void set(std::size_t bytes) { total_ = total_ - std::exchange(own_, bytes) + bytes; }

 private:
  std::size_t& total_;
  std::size_t own_ = 0;
};

std::string refusal_text(std::uint64_t id, const Error& error) {
  return encode(wire::Reply::refusal(id, error));
}

class ServedConnection {
 public:
  ServedConnection(Channel& channel, Service service)
      : channel_(channel), service_(std::move(service)) {}

  Task<void> run() { return calls_.run(take_calls()); }

 private:
  struct Call {
    wire::Request request;
    HeldBytes held;
  };

  Task<void> take_calls() {
    for (;;) {
      Outcome<Call> call = co_await async::attempt(receive());
      if (call.failed_with(ErrorKind::disconnected)) throw Error(call.error());
      if (!call.ok()) {
        co_await send(refusal_text(0, call.error()));
      } else if (const std::optional<Error> excess = excess_in(call.value().request)) {
        co_await send(refusal_text(call.value().request.id, *excess));
      } else if (service_.is_logged_in()) {
        calls_.spawn(answer(std::move(call.value())));
      } else {
        co_await answer_stranger(std::move(call.value()));
      }
    }
  }

  Task<Call> receive() {
    const std::string message =
        co_await channel_.receive(service_.is_logged_in() ? wire::largest_message : largest_login);
    const std::size_t weight = weigh_request(message);
    co_return Call{decode<wire::Request>(message), HeldBytes(bytes_held_, weight)};
  }

  std::optional<Error> excess_in(const wire::Request& request) const {
    if (request.items.size() > most_items) {
      return Error(ErrorKind::limit, "a call may have at most {} items", most_items);
    }
    if (calls_.child_count() > most_calls_in_flight) {
      return Error(ErrorKind::limit, "a connection may have at most {} calls in flight",
                   most_calls_in_flight);
    }
    return excess_of_bytes();
  }

  std::optional<Error> excess_of_bytes() const {
    if (bytes_held_ <= service_.most_bytes) return std::nullopt;
    return Error(ErrorKind::limit,
                 "a connection's calls in flight and unread replies may hold at most {} MB",
                 service_.most_bytes >> 20U);
  }

  Task<void> answer_stranger(Call call) {
    const wire::Request& request = call.request;
    if (is_call_of(request, wire::login)) logins_ += request.items.size();
    if (logins_ <= most_failed_logins) co_return co_await answer(std::move(call));

    const Error error(ErrorKind::limit, "a connection may try at most {} logins",
                      most_failed_logins);
    co_await send(refusal_text(request.id, error));
    throw Error(ErrorKind::disconnected, "{}", error.message());
  }

  Task<void> answer(Call call) {
    if (!call.request.wants_reply) {
      co_await service_.answer(std::move(call.request));
      co_return;
    }
    std::string reply =
        text_within_limits(co_await service_.answer(std::move(call.request)), call.held);
    co_await send(std::move(reply));
  }

  std::string text_within_limits(const wire::Reply& reply, HeldBytes& held) const {
    std::string text = encode(reply);
    held.set(text.size());
    std::optional<Error> excess = excess_in_reply(text);
    if (!excess) return text;
    held.set(0);
    return refusal_text(reply.id, std::move(*excess).with_hint("the call itself was carried out"));
  }

  std::optional<Error> excess_in_reply(const std::string& reply) const {
    // What is no larger than a refusal may as well be sent.
    constexpr std::size_t always_sent = 1024;
    if (reply.size() <= always_sent) return std::nullopt;
    if (reply.size() <= wire::largest_message) return excess_of_bytes();
    return Error(ErrorKind::limit, "a reply may have at most {} MB", wire::largest_message >> 20U);
  }

  Task<void> send(std::string message) {
    const async::Semaphore::Permit turn = co_await sending_.acquire();
    co_await channel_.send(std::move(message));
  }

  Channel& channel_;
  Service service_;
  std::size_t bytes_held_ = 0;
  std::size_t logins_ = 0;
  async::Semaphore sending_{1};
  async::Worker calls_;
};

}  // namespace

Task<void> serve(Channel& channel, Service service) {
  ServedConnection connection(channel, std::move(service));
  co_await connection.run();
}

}  // namespace drover::api
