#include "api/websocket.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "api/tcp.hpp"
#include "async/clock.hpp"
#include "async/loop.hpp"
#include "base/files.hpp"
#include "support/expect.hpp"

namespace drover::api {
namespace {

class WebSocket : public testing::Test {
 protected:
  static constexpr std::size_t plenty = 64 * 1024 * 1024;

  Task<void> accept_one() {
    server = co_await listening.listener->accept();
    co_await server->handshake();
  }

  Task<void> dial(std::string ca_certificate) {
    client = co_await websocket_dialer(listening.address, ca_certificate)();
  }

  void run_both(Task<void> first, Task<void> second) {
    std::vector<Task<void>> tasks;
    tasks.push_back(std::move(first));
    tasks.push_back(std::move(second));
    loop.run(async::run_all(std::move(tasks)));
  }

  void connect() { run_both(accept_one(), dial(authority.certificate)); }

  std::string carry(Channel& from, Channel& to, std::string message) {
    std::string received;
    const auto receive = [&]() -> Task<void> { received = co_await to.receive(plenty); };
    run_both(from.send(std::move(message)), receive());
    return received;
  }

  /// Cancels a task that can never end by itself.
  template <typename T>
  void cancel_midway(Task<T> task) {
    EXPECT_FALSE(loop.run(async::within(clock, 50ms, std::move(task))));
  }

  template <typename T>
  ErrorKind failure_of(Task<T> task) {
    return loop.run(test::error_of(std::move(task))).kind();
  }

  /// How dialling fails while the server tries to accept.
  ErrorKind refusal_trusting(const std::string& ca_certificate) {
    const auto serve = [&]() -> Task<void> {
      co_await async::attempt(accept_one());
      co_await async::forever();
    };
    return failure_of(async::race(serve(), dial(ca_certificate)));
  }

  async::Loop loop;
  async::SystemClock clock;
  Identity authority = make_authority();
  Listening listening = listen_websocket("127.0.0.1:0", make_controller_identity(authority));
  std::unique_ptr<Channel> server;
  std::unique_ptr<Channel> client;
};

TEST_F(WebSocket, CarriesWholeMessagesBothWays) {
  connect();
  for (const std::size_t size : {0, 1, 2047, 2048, 2049, 70'000, 5'000'000}) {
    std::string message;
    while (message.size() < size) message += std::to_string(message.size());
    message.resize(size);
    EXPECT_TRUE(carry(*client, *server, message) == message) << size;
    EXPECT_TRUE(carry(*server, *client, message) == message) << size;
  }
}

TEST_F(WebSocket, SendsWhileAnotherTaskReceives) {
  connect();
  const auto listen = [&]() -> Task<void> { EXPECT_EQ(co_await client->receive(plenty), "héllo"); };
  const auto ask_and_echo = [&]() -> Task<void> {
    co_await client->send("héllo");
    co_await server->send(co_await server->receive(plenty));
  };
  run_both(listen(), ask_and_echo());
}

TEST_F(WebSocket, DeliversWhatWasSentBeforeItClosed) {
  connect();
  loop.run(server->send("last words"));
  server.reset();
  EXPECT_EQ(loop.run(client->receive(plenty)), "last words");
  EXPECT_EQ(failure_of(client->receive(plenty)), ErrorKind::disconnected);
}

TEST_F(WebSocket, PassesOverAMessageOverTheLimit) {
  connect();
  loop.run(client->send(std::string(5000, 'x')));
  loop.run(client->send(std::string(5001, 'x')));
  EXPECT_THAT(loop.run(server->receive(5000)), testing::SizeIs(5000));
  EXPECT_EQ(failure_of(server->receive(5000)), ErrorKind::limit);

  const auto send_much = [&]() -> Task<void> {
    co_await client->send(std::string(5'000'000, 'x'));
    EXPECT_EQ(co_await client->receive(plenty), "too much");
    co_await client->send("less");
  };
  const auto refuse_it = [&]() -> Task<void> {
    EXPECT_EQ((co_await test::error_of(server->receive(5000))).kind(), ErrorKind::limit);
    co_await server->send("too much");
    EXPECT_EQ(co_await server->receive(5000), "less");
  };
  run_both(send_much(), refuse_it());
}

TEST_F(WebSocket, RefusesAnotherAuthoritysController) {
  EXPECT_EQ(refusal_trusting(make_authority().certificate), ErrorKind::denied);
  connect();
  EXPECT_EQ(carry(*client, *server, "still listening"), "still listening");
}

TEST_F(WebSocket, RefusesATrustedCertificateForAnotherName) {
  listening = listen_websocket("127.0.0.1:0", authority);
  EXPECT_EQ(refusal_trusting(authority.certificate), ErrorKind::denied);
}

/// The controller's clock, which stands at some distance from the client's real one.
struct ShiftedClock final : async::Clock {
  Duration elapsed() const override { return 0ms; }
  Timestamp now() const override { return system_time() + shift.count(); }
  Task<void> sleep(Duration /*duration*/) override { return async::forever(); }

  Duration shift{0};
};

TEST_F(WebSocket, RenewsItsCertificateWhileItListensUnderAnAuthorityOfAnyAge) {
  ShiftedClock controllers_clock;
  controllers_clock.shift = -std::chrono::years(40);
  authority = make_authority(controllers_clock.now());
  listening = listen_websocket("127.0.0.1:0", renewing_identity(authority, controllers_clock));
  EXPECT_EQ(refusal_trusting(authority.certificate), ErrorKind::denied);

  controllers_clock.shift = -std::chrono::days(364);
  connect();
  const std::unique_ptr<Channel> earlier_client = std::move(client);
  const std::unique_ptr<Channel> earlier_server = std::move(server);

  // A clock that was wrong leaves no certificate of the future behind.
  controllers_clock.shift = std::chrono::days(100);
  EXPECT_EQ(refusal_trusting(authority.certificate), ErrorKind::denied);
  controllers_clock.shift = 0ms;
  connect();
  EXPECT_EQ(carry(*earlier_client, *earlier_server, "still open"), "still open");
}

TEST(Certificates, AreKeptForThirtyDays) {
  ShiftedClock clock;
  const IdentitySource identity = renewing_identity(make_authority(), clock);
  const std::string first = identity().certificate;
  clock.shift = std::chrono::days(29);
  EXPECT_EQ(identity().certificate, first);
  clock.shift = std::chrono::days(31);
  EXPECT_NE(identity().certificate, first);
}

TEST_F(WebSocket, SaysWhereNobodyListens) {
  listening.listener.reset();
  const Error error = loop.run(test::error_of(dial(authority.certificate)));
  EXPECT_EQ(error.kind(), ErrorKind::disconnected);
  EXPECT_THAT(error.message(), testing::HasSubstr(listening.address));
}

TEST_F(WebSocket, GivesUpOnAHandshakeThatTheOtherSideNeverFinishes) {
  const auto expect_no_answer = [](Task<void> opening) -> Task<void> {
    const Error error = co_await test::error_of(std::move(opening));
    EXPECT_EQ(error.kind(), ErrorKind::disconnected);
    EXPECT_THAT(error.message(), testing::HasSubstr("no answer"));
  };
  Tcp::socket silent = make_tcp_socket(Tcp::v4());
  silent.connect(parse_socket_address(listening.address));
  run_both(expect_no_answer(accept_one()), expect_no_answer(dial(authority.certificate)));
}

TEST_F(WebSocket, ListensAgainOnThePortThatItJustUsed) {
  const std::string address = listening.address;
  const auto listen_there = [&] {
    listening = listen_websocket(address, make_controller_identity(authority));
  };
  EXPECT_THAT(test::error_of(listen_there).message(), testing::HasSubstr(address));
  connect();
  server.reset();
  listening.listener.reset();
  listen_there();
  connect();
  EXPECT_EQ(carry(*client, *server, "again"), "again");
}

TEST_F(WebSocket, TakesOnlyNumericAddresses) {
  for (const char* address : {"localhost:80", "127.0.0.1", "127.0.0.1:65536", "127.0.0.1:-1", "",
                              "::1:80", "[127.0.0.1]:80", ":80"}) {
    const Error error = test::error_of([&] { websocket_dialer(address, authority.certificate); });
    EXPECT_EQ(error.kind(), ErrorKind::invalid) << address;
  }
  EXPECT_NO_THROW(websocket_dialer("[::1]:80", authority.certificate));
  EXPECT_EQ(test::error_of([] { websocket_dialer("127.0.0.1:80", "no PEM"); }).kind(),
            ErrorKind::invalid);
}

TEST_F(WebSocket, KeepsItsSocketsFromChildrenAndProbesSilentPeers) {
  connect();
  int sockets = 0;
  for (int fd = STDERR_FILENO + 1; fd < 100; ++fd) {
    int keeps_alive = 0;
    socklen_t size = sizeof keeps_alive;
    if (getsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &keeps_alive, &size) != 0) continue;
    if (keeps_alive == 1 && fcntl(fd, F_GETFD) == FD_CLOEXEC) ++sockets;
  }
  EXPECT_EQ(sockets, 3);
}

TEST_F(WebSocket, EndsWhenAReceiveIsCancelled) {
  connect();
  cancel_midway(client->receive(plenty));
  EXPECT_EQ(failure_of(client->send("too late")), ErrorKind::disconnected);
  client.reset();
  EXPECT_EQ(failure_of(server->receive(plenty)), ErrorKind::disconnected);
}

TEST_F(WebSocket, EndsWhenASendIsCancelled) {
  connect();
  cancel_midway(server->send(std::string(plenty, 'x')));
  server.reset();
  EXPECT_EQ(failure_of(client->receive(plenty)), ErrorKind::disconnected);
}

TEST_F(WebSocket, ListensOnAfterACancelledAcceptOrDial) {
  cancel_midway(listening.listener->accept());
  cancel_midway(dial(authority.certificate));
  EXPECT_EQ(failure_of(accept_one()), ErrorKind::disconnected);
  connect();
  EXPECT_EQ(carry(*client, *server, "hello"), "hello");
}

TEST_F(WebSocket, AcceptsOnceDescriptorsAreFreeAgain) {
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const auto starve_then_accept = [&]() -> Task<void> {
    co_await clock.sleep(10ms);  // The dialler opens its socket first.
    const rlimit none{.rlim_cur = 0, .rlim_max = usual.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    co_await accept_one();
  };
  const auto dial_and_relent = [&]() -> Task<void> {
    async::Worker worker;
    worker.spawn(async::task_of([&]() -> Task<void> {
      co_await clock.sleep(100ms);
      setrlimit(RLIMIT_NOFILE, &usual);
    }));
    co_await worker.run(dial(authority.certificate));
  };
  run_both(dial_and_relent(), starve_then_accept());
  EXPECT_EQ(carry(*client, *server, "hello"), "hello");
}

}  // namespace
}  // namespace drover::api
