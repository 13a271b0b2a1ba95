#include "api/client.hpp"
#include "api/dispatcher.hpp"
#include "api/server.hpp"
#include "api/watcher_table.hpp"
#include "support/expect.hpp"
#include "support/virtual_clock.hpp"

namespace drover::api {
namespace {

/// Two queues of messages, which either end can close.
struct Line {
  std::array<std::deque<std::string>, 2> to_end;
  bool closed = false;
  async::Signal changed;

  void close() {
    closed = true;
    changed.notify();
  }
};

class LineEnd final : public Channel {
 public:
  LineEnd(Line& line, int end) : line_(line), end_(end) {}
  ~LineEnd() override { line_.close(); }

  Task<void> handshake() override { co_return; }

  Task<std::string> receive(std::size_t most_bytes) override {
    std::deque<std::string>& inbox = line_.to_end.at(end_);
    while (inbox.empty() && !line_.closed) co_await line_.changed.wait();
    if (line_.closed || inbox.front().size() > most_bytes) {
      throw Error(ErrorKind::disconnected, "the line is down");
    }
    std::string message = std::move(inbox.front());
    inbox.pop_front();
    co_return message;
  }

  Task<void> send(std::string message) override {
    line_.to_end.at(1 - end_).push_back(std::move(message));
    line_.changed.notify();
    co_return;
  }

 private:
  Line& line_;
  int end_;
};

/// Its event is how often it rang since the last one.
struct Bell final : Source {
  bool has_event() const override { return rings > 0; }
  Json take_json() override { return std::exchange(rings, 0); }
  void acknowledge() override { ++acknowledgements; }

  int rings = 1;
  int acknowledgements = 0;
};

struct Visit {
  WatcherTable watchers;
  bool logged_in = false;
};

constexpr wire::Method<std::string, Nothing> greet{"Test", "Greet"};
constexpr wire::Method<int, int> halve{"Test", "Halve"};
constexpr wire::Method<Nothing, wire::WatchEvent> watch_bell{"Test", "Watch"};

class Calls : public testing::Test {
 protected:
  Calls() {
    const auto anyone = [](const Visit&) { return true; };
    const auto known = [](const Visit& visit) { return visit.logged_in; };
    const auto any_item = [](const Visit&, const auto&) { return true; };
    const auto positive = [](const Visit&, int number) { return number > 0; };
    methods.add(greet, anyone, any_item,
                [](Visit& visit, const std::string&) { visit.logged_in = true; });
    methods.add(halve, known, positive, [this](Visit&, int number) {
      handled.push_back(number);
      if (number % 2 != 0) throw Error(ErrorKind::invalid, "odd").with_hint("add one");
      return number / 2;
    });
    methods.add(watch_bell, known, any_item, [this](Visit& visit, Nothing) {
      const auto made = std::make_shared<Bell>();
      bell = made;
      return visit.watchers.add(made);
    });
    methods.add(wire::next, known, any_item,
                [](Visit& visit, wire::Next next) { return visit.watchers.next(std::move(next)); });
    methods.add(wire::stop, known, any_item,
                [](Visit& visit, const auto& ids) { visit.watchers.stop(ids.at(0)); });
  }

  Task<void> serve_on(Line& served) {
    LineEnd channel(served, 1);
    Visit visit{WatcherTable(clock)};
    const Service service{[&] { return visit.logged_in; },
                          [&](wire::Request call) { return methods.answer(visit, call); }};
    const Error ending = co_await test::error_of(serve(channel, service));
    EXPECT_EQ(ending.kind(), ErrorKind::disconnected);
  }

  void converse(const std::function<Task<void>()>& body) {
    worker.spawn(serve_on(line));
    worker.spawn(serve_on(other_line));
    clock.run(loop, worker.run(client.run(other.run(body()))));
  }

  Task<std::uint64_t> log_in_and_watch() {
    co_await client.call(greet, "");
    const wire::WatchEvent first = co_await client.call(watch_bell, {});
    EXPECT_EQ(first.event, 1);
    co_return first.watcher;
  }

  auto next_of(std::uint64_t id) { return client.call(wire::next, {.watchers = {id}}); }

  /// Acts once every call made so far is answered or waiting.
  void later(std::function<void()> action) {
    worker.spawn(async::task_of([this, action]() -> Task<void> {
      co_await clock.sleep(1s);
      action();
    }));
  }

  template <typename T>
  static Task<void> expect_error(ErrorKind kind, Task<T> call) {
    const Error error = co_await test::error_of(std::move(call));
    EXPECT_EQ(error.kind(), kind) << error.message();
  }

  async::Loop loop;
  test::VirtualClock clock;
  Dispatcher<Visit> methods;
  std::vector<int> handled;
  std::weak_ptr<Bell> bell;
  Line line;
  Line other_line;
  Client client{std::make_unique<LineEnd>(line, 0)};
  Client other{std::make_unique<LineEnd>(other_line, 0)};
  async::Worker worker;
};

TEST_F(Calls, EachItemHasItsOwnResultAndItsOwnGrant) {
  std::vector<Outcome<int>> results;
  converse([&]() -> Task<void> {
    co_await client.call(greet, "");
    results = co_await client.call_each(halve, {4, 3, -2, 8});
  });
  ASSERT_EQ(results.size(), 4);
  EXPECT_EQ(results[0].value(), 2);
  EXPECT_EQ(results[1].error().hint(), "add one");
  EXPECT_TRUE(results[2].failed_with(ErrorKind::denied));
  EXPECT_EQ(results[3].value(), 4);
  EXPECT_THAT(handled, testing::ElementsAre(4, 3, 8));
}

TEST_F(Calls, WhatIsNotGrantedOrNotThereIsRefused) {
  converse([&]() -> Task<void> {
    using Numeric = wire::Method<int, int>;
    co_await expect_error(ErrorKind::denied, client.call(halve, 2));
    co_await client.call(greet, "");
    co_await expect_error(ErrorKind::denied, other.call(halve, 2));
    co_await expect_error(ErrorKind::not_supported, client.call(Numeric{"Test", "Double"}, 2));
    co_await expect_error(ErrorKind::not_supported, client.call(Numeric{"Test", "Halve", 2}, 2));
    co_await expect_error(ErrorKind::invalid, client.call(Numeric{"Test", "Greet"}, 2));
  });
  EXPECT_THAT(handled, testing::IsEmpty());
}

TEST_F(Calls, OnlyACallerWhoLoggedInMaySendMuch) {
  converse([&]() -> Task<void> {
    const std::string much(100'000, 'x');
    co_await client.call(greet, "");
    co_await client.call(greet, much);
    co_await expect_error(ErrorKind::disconnected, other.call(greet, much));
  });
}

TEST_F(Calls, AnUnreadableRequestIsAnswered) {
  line.to_end[1].emplace_back(R"({"id": "one"})");
  const auto body = [&]() -> Task<void> {
    const Error loss = co_await test::error_of(client.until_lost());
    EXPECT_THAT(loss.message(), testing::HasSubstr("id: "));
  };
  converse(body);
}

TEST_F(Calls, NextAcknowledgesAndWaitsWithoutHoldingUpOtherCalls) {
  converse([&]() -> Task<void> {
    const std::uint64_t id = co_await log_in_and_watch();
    later([&] { client.tell(halve, 2); });
    later([&] {
      bell.lock()->rings = 2;
      EXPECT_THAT(handled, testing::ElementsAre(2));
      bell.lock()->wake();
    });
    const auto events = co_await next_of(id);
    EXPECT_EQ(events.at(0).event, 2);

    const auto none = co_await client.call(wire::next, {{id}, false, 500});
    EXPECT_TRUE(none.empty());
    EXPECT_EQ(bell.lock()->acknowledgements, 1);
  });
}

TEST_F(Calls, AWatchersIdIsPrivateToItsConnection) {
  converse([&]() -> Task<void> {
    const std::uint64_t id = co_await log_in_and_watch();
    co_await other.call(greet, "");
    co_await expect_error(ErrorKind::not_found, other.call(wire::next, {.watchers = {id}}));
    co_await other.call(wire::stop, {id});
    EXPECT_FALSE(bell.expired());
  });
}

TEST_F(Calls, StopEndsAWaitingNextAndIsRepeatable) {
  converse([&]() -> Task<void> {
    const std::uint64_t id = co_await log_in_and_watch();
    later([&] { worker.spawn(expect_error(ErrorKind::refused, next_of(id))); });
    later([&] { client.tell(wire::stop, {id}); });
    const auto events = co_await next_of(id);
    EXPECT_EQ(events.at(0).ended.value().kind, ErrorKind::interrupted);
    EXPECT_TRUE(bell.expired());
    co_await client.call(wire::stop, {id});
    co_await expect_error(ErrorKind::not_found, next_of(id));
  });
}

TEST_F(Calls, ALostConnectionFailsEveryCallAndEndsItsWatchers) {
  converse([&]() -> Task<void> {
    const std::uint64_t id = co_await log_in_and_watch();
    later([&] { line.close(); });
    co_await expect_error(ErrorKind::disconnected, next_of(id));
    co_await expect_error(ErrorKind::disconnected, client.call(halve, 2));
    co_await clock.sleep(1s);
    EXPECT_TRUE(bell.expired());
    co_await other.call(greet, "");
  });
}

}  // namespace
}  // namespace drover::api
