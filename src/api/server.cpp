#include "api/server.hpp"

#include "async/semaphore.hpp"
#include "async/worker.hpp"

namespace drover::api {
namespace {

constexpr std::size_t largest_login = 16 * 1024;
constexpr std::size_t most_calls_in_flight = 10'000;

class ServedConnection {
 public:
  ServedConnection(Channel& channel, Service service)
      : channel_(channel), service_(std::move(service)) {}

  Task<void> run() { return calls_.run(take_calls()); }

 private:
  Task<void> take_calls() {
    for (;;) {
      const bool logged_in = service_.is_logged_in();
      Outcome<wire::Request> request =
          read(co_await channel_.receive(logged_in ? wire::largest_message : largest_login));
      if (!request.ok()) {
        co_await refuse(0, request.error());
      } else if (!logged_in) {
        co_await answer(std::move(request.value()));
      } else if (calls_.child_count() > most_calls_in_flight) {
        co_await refuse(request.value().id,
                        Error(ErrorKind::limit, "a connection may have at most {} calls in flight",
                              most_calls_in_flight));
      } else {
        calls_.spawn(answer(std::move(request.value())));
      }
    }
  }

  static Outcome<wire::Request> read(const std::string& message) {
    try {
      return decode<wire::Request>(message);
    } catch (const Error& error) {
      return error;
    }
  }

  Task<void> answer(wire::Request request) {
    co_await send(encode(co_await service_.answer(std::move(request))));
  }

  Task<void> refuse(std::uint64_t id, const Error& error) {
    return send(encode(wire::Reply{.id = id, .error = wire::Fault::of(error)}));
  }

  Task<void> send(std::string message) {
    const async::Semaphore::Permit turn = co_await sending_.acquire();
    co_await channel_.send(std::move(message));
  }

  Channel& channel_;
  Service service_;
  async::Semaphore sending_{1};
  async::Worker calls_;
};

}  // namespace

Task<void> serve(Channel& channel, Service service) {
  ServedConnection connection(channel, std::move(service));
  co_await connection.run();
}

}  // namespace drover::api
