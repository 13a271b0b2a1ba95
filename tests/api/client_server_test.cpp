#include <numeric>

#include "api/client.hpp"
#include "api/dispatcher.hpp"
#include "api/line.hpp"
#include "api/server.hpp"
#include "api/watcher_table.hpp"
#include "support/expect.hpp"
#include "support/virtual_clock.hpp"

namespace drover::api {
namespace {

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

/// Gives that many bytes. For none, it never answers.
constexpr wire::Method<std::size_t, std::string> fill{"Test", "Fill"};
constexpr wire::Method<Json, Nothing> linger{"Test", "Linger"};

constexpr std::size_t megabyte = 1024 * 1024;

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
    methods.add(fill, known, any_item, [](Visit&, std::size_t size) -> Task<std::string> {
      if (size == 0) co_await async::forever();
      co_return std::string(size, 'x');
    });
    methods.add(linger, known, any_item, [](Visit&, const Json&) { return async::forever(); });
    methods.add(wire::login, anyone, any_item,
                [](Visit&, const wire::Login&) -> wire::Welcome { throw permission_denied(); });
    methods.add(wire::next, known, any_item,
                [](Visit& visit, wire::Next next) { return visit.watchers.next(std::move(next)); });
    methods.add(wire::stop, known, any_item,
                [](Visit& visit, const auto& ids) { visit.watchers.stop(ids.at(0)); });
  }

  Task<void> serve_on(Line& served) {
    LineEnd channel(served, 1);
    Visit visit{WatcherTable(clock)};
    const Service service{[&] { return visit.logged_in; },
                          [&](wire::Request call) { return methods.answer(visit, call); },
                          most_bytes};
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

  template <typename T>
  static Task<void> expect_limit(std::string words, Task<T> call) {
    const Error error = co_await test::error_of(std::move(call));
    EXPECT_EQ(error.kind(), ErrorKind::limit);
    EXPECT_THAT(error.message(), testing::HasSubstr(words));
  }

  std::size_t most_bytes = most_bytes_in_flight;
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

TEST_F(Calls, ItemsThatMayOverlapBeginInOrderAndKeepTheirOwnResults) {
  constexpr wire::Method<int, int> enqueue{"Test", "Enqueue"};
  const auto halve_slowly = [this](Visit&, int number) -> Task<int> {
    handled.push_back(number);
    co_await clock.sleep(1s - Duration(number));  // So later ones end first.
    if (number % 2 != 0) throw Error(ErrorKind::invalid, "odd");
    co_return number / 2;
  };
  methods.add(
      enqueue, [](const Visit&) { return true; },
      [](const Visit&, int number) { return number > 0; }, halve_slowly);
  methods.let_items_overlap(enqueue);

  std::vector<int> numbers(250);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<Outcome<int>> results;
  converse([&]() -> Task<void> {
    co_await client.call(greet, "");
    const Duration began = clock.elapsed();
    results = co_await client.call_each(enqueue, numbers);
    EXPECT_THAT(clock.elapsed() - began, testing::AllOf(testing::Gt(2s), testing::Lt(3s)));
  });
  EXPECT_EQ(handled, std::vector(numbers.begin() + 1, numbers.end()));
  ASSERT_EQ(results.size(), numbers.size());
  EXPECT_TRUE(results[0].failed_with(ErrorKind::denied));
  for (const int number : handled) {
    if (number % 2 == 0) {
      EXPECT_EQ(results[number].value(), number / 2);
    } else {
      EXPECT_TRUE(results[number].failed_with(ErrorKind::invalid));
    }
  }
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
    const Error loss = co_await test::error_of(other.call(greet, much));
    EXPECT_THAT(loss.message(), testing::HasSubstr("at most 16384 bytes"));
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

TEST_F(Calls, OneThatIsOnlyToldIsCarriedOutAndNotAnswered) {
  most_bytes = megabyte;
  converse([&]() -> Task<void> {
    co_await client.call(greet, "");
    // A reply would now wait, and hold its bytes.
    line.is_clogged = true;
    later([&] {
      line.is_clogged = false;
      line.changed.notify();
    });
    client.tell(halve, 2);
    client.tell(fill, megabyte * 2 / 3);
    EXPECT_THAT(co_await client.call(fill, megabyte * 2 / 3), testing::SizeIs(megabyte * 2 / 3));
    EXPECT_THAT(handled, testing::ElementsAre(2));
  });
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

Json nested(int depth) {
  return depth == 0 ? Json("[[\"[{\\") : Json(JsonArray(1, nested(depth - 1)));
}

TEST(Requests, AreWeighedByTheirBytesAndValues) {
  const auto refusal = [](const std::string& json) {
    return test::error_of([&] { weigh_request(json); }).message();
  };
  EXPECT_NO_THROW(parse_json(dump_json(nested(deepest_nesting))));
  EXPECT_NO_THROW(weigh_request(dump_json(nested(deepest_nesting))));
  EXPECT_THAT(refusal(dump_json(nested(deepest_nesting + 1))), testing::HasSubstr("64 deep"));
  EXPECT_THAT(refusal(R"("\\")" + std::string(most_values + 1, ',')),
              testing::HasSubstr("1000000 values"));
  EXPECT_THAT(refusal(std::string(wire::largest_message + 1, ' ')), testing::HasSubstr("bytes"));
  EXPECT_GT(weigh_request("[0,0,0]"), 3 * sizeof(Json));
  EXPECT_EQ(weigh_request(R"("\",,,")"), 7);
}

TEST_F(Calls, ARequestPastALimitIsRefusedAndTheConnectionGoesOn) {
  converse([&]() -> Task<void> {
    co_await client.call(greet, "");
    co_await expect_limit("64 deep", client.call(linger, nested(deepest_nesting)));
    co_await expect_limit("50000 items", client.call_each(halve, std::vector(most_items + 1, 2)));
    EXPECT_THAT(handled, testing::IsEmpty());
    co_await expect_limit("a reply may have", client.call(fill, wire::largest_message));
    EXPECT_EQ(co_await client.call(halve, 2), 1);

    // One who does not check first is told by the controller.
    client.tell(linger, nested(deepest_nesting));
    const Error loss = co_await test::error_of(client.until_lost());
    EXPECT_THAT(loss.message(), testing::HasSubstr("64 deep"));
  });
}

TEST_F(Calls, InFlightAreCounted) {
  converse([&]() -> Task<void> {
    co_await client.call(greet, "");
    for (std::size_t call = 1; call < most_calls_in_flight; ++call) client.tell(linger, {});
    co_await client.call(halve, 2);
    co_await clock.sleep(1s);
    client.tell(linger, {});
    co_await expect_limit("10000 calls", client.call(halve, 2));
  });
}

TEST_F(Calls, InFlightAndUnreadRepliesShareALimitOfBytes) {
  most_bytes = megabyte;
  converse([&]() -> Task<void> {
    const std::string third(megabyte / 3, 'x');
    co_await client.call(greet, "");
    for (int call = 0; call < 4; ++call) co_await client.call(greet, third);
    client.tell(linger, Json(third));
    client.tell(linger, Json(third));
    co_await expect_limit("at most 1 MB", client.call(greet, third));

    line.is_clogged = true;
    later([&] {
      line.is_clogged = false;
      line.changed.notify();
    });
    worker.spawn(async::task_of([&]() -> Task<void> { co_await client.call(fill, megabyte / 4); }));
    co_await clock.sleep(1ms);
    co_await expect_limit("unread replies", client.call(fill, megabyte / 4));
    EXPECT_THAT(co_await client.call(fill, megabyte / 4), testing::SizeIs(megabyte / 4));
  });
}

TEST_F(Calls, ThatGatherTooMuchLeaveTheirFurtherItemsUndone) {
  converse([&]() -> Task<void> {
    constexpr std::size_t half = most_bytes_gathered / 2;
    const auto items_done = [&](Client& caller, std::vector<std::size_t> sizes) -> Task<long> {
      const auto results = co_await caller.call_each(fill, std::move(sizes));
      co_return std::ranges::count_if(results, &Outcome<std::string>::ok);
    };
    co_await client.call(greet, "");
    co_await other.call(greet, "");
    EXPECT_EQ(co_await items_done(client, {half, half, 1, 1}), 2);
    EXPECT_EQ(co_await items_done(client, {1, 1}), 2);

    // These wait for ever at their last item, and hold what they have.
    for (const std::size_t size : {half, half - 100}) {
      worker.spawn(async::task_of([this, size]() -> Task<void> {
        co_await async::attempt(client.call_each(fill, {size, 0}));
      }));
    }
    co_await clock.sleep(1s);
    EXPECT_EQ(co_await items_done(client, {100, 1}), 1);
    EXPECT_EQ(co_await items_done(other, {100, 1}), 2);
  });
}

TEST_F(Calls, FailedLoginsEndTheConnection) {
  converse([&]() -> Task<void> {
    for (std::size_t tried = 0; tried < most_failed_logins; ++tried) {
      co_await expect_error(ErrorKind::denied, client.call(wire::login, {}));
    }
    co_await expect_limit("10 logins", client.call(wire::login, {}));
    co_await expect_error(ErrorKind::disconnected, client.call(greet, ""));
    co_await expect_limit("10 logins", other.call_each(wire::login, std::vector<wire::Login>(11)));
  });
}

TEST_F(Calls, WatchersAreCountedInAllAndByWhatTheyWatch) {
  WatcherTable table(clock);
  const auto source = std::make_shared<Bell>();
  const auto refusal = [&](const std::string& watched) {
    return test::error_of([&] { table.add(source, watched); }).message();
  };
  for (std::size_t count = 0; count < most_watchers_alike; ++count) table.add(source, "a");
  EXPECT_THAT(refusal("a"), testing::HasSubstr("8 watchers of the same thing"));
  table.stop(1);
  table.add(source, "a");
  for (std::size_t count = most_watchers_alike; count < most_watchers; ++count) {
    table.add(source, std::to_string(count));
  }
  EXPECT_THAT(refusal("b"), testing::HasSubstr("100000 watchers"));
}

}  // namespace
}  // namespace drover::api
