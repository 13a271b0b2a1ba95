#include "controller/workers/workers.hpp"
#include "model/workbench.hpp"
#include "store/sqlite_store.hpp"
#include "support/virtual_clock.hpp"

namespace drover::controller {
namespace {

class LogBooks : public testing::Test {
 protected:
  static wire::LogRecord line(std::string message, std::string entity = "web/0",
                              wire::LogLevel level = wire::LogLevel::info) {
    return {.entity = std::move(entity), .level = level, .message = std::move(message)};
  }

  std::string read(const wire::client::ReadLog& request = {}) const {
    std::string messages;
    for (const wire::LogRecord& record : LogBook(path).read(request)) messages += record.message;
    return messages;
  }

  TemporaryFolder folder;
  fs::path path = folder.path() / "model.log";
};

TEST_F(LogBooks, KeepTheNewestTwoFiles) {
  LogBook book(path, 2 * encode(line("a")).size());
  for (const char* message : {"a", "b", "c", "d", "e"}) book.append({line(message)});
  EXPECT_EQ(read(), "cde");
  EXPECT_EQ(read({.last = 2}), "de");
  book.erase();
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(LogBooks, KeepTheirSizeUnderOneLargeBatch) {
  constexpr std::size_t bytes_a_file = 100'000;
  LogBook(path, bytes_a_file).append(std::vector(1000, line(std::string(1000, 'x'))));
  EXPECT_THAT(read().size(), testing::AllOf(testing::Gt(bytes_a_file), testing::Lt(400'000)));
}

TEST_F(LogBooks, ATornLineCostsNoOther) {
  LogBook(path).append({line("a"), line("b")});
  fs::resize_file(path, fs::file_size(path) - 5);
  LogBook(path).append({line("c\nd")});
  EXPECT_EQ(read(), "ac\nd");
}

TEST_F(LogBooks, FilterByUnitApplicationAndLevel) {
  LogBook(path).append({line("a"), line("b", "web/1", wire::LogLevel::error), line("c", "0")});
  EXPECT_EQ(read({.include = {"web"}}), "ab");
  EXPECT_EQ(read({.include = {"web", "0"}, .exclude = {"web/0"}}), "bc");
  EXPECT_EQ(read({.last = 1, .level = wire::LogLevel::warning}), "b");
}

TEST_F(LogBooks, FollowersAreServedEvenWhenNothingCanBeWritten) {
  LogBook book(folder.path() / "missing" / "model.log");
  const auto follower = book.follow({.include = {"web"}});
  book.append({line("a"), line("b", "db/0")});
  const auto batch = from_json<wire::client::Batch<wire::LogRecord>>(follower->take_json());
  ASSERT_EQ(batch.items.size(), 1);
  EXPECT_EQ(batch.items[0].message, "a");
}

class CommandsInFlight : public testing::Test {
 protected:
  /// Runs a command on web/0. `agent` acts once it is waiting; it is given up a second later.
  std::optional<Outcome<wire::ExecResult>> run_while(const std::function<void()>& agent) {
    std::optional<Outcome<wire::ExecResult>> outcome;
    const auto ask = [&]() -> Task<void> {
      outcome = co_await async::attempt(commands.run("web/0", {.id = "one", .command = "true"}));
    };
    const auto act = [&]() -> Task<void> {
      co_await clock.sleep(1s);
      agent();
      co_await clock.sleep(1s);
    };
    clock.run(loop, async::race(ask(), act()));
    return outcome;
  }

  async::Loop loop;
  test::VirtualClock clock;
  Commands commands;
  std::shared_ptr<api::Source> inbox = commands.open_inbox("web/0");
};

TEST_F(CommandsInFlight, AreHandedOverOnceAndMatchedWithTheirResult) {
  auto outcome = run_while([&] {
    EXPECT_EQ(inbox->take_json().at(0).at("command"), "true");
    EXPECT_FALSE(inbox->has_event());
    commands.finish({"web/0", {.id = "one", .code = 3}});
    commands.finish({"web/0", {.id = "other", .code = 4}});
    commands.finish({"web/1", {.id = "one", .code = 5}});
  });
  EXPECT_EQ(outcome.value().value().code, 3);
}

TEST_F(CommandsInFlight, FailOnAResultThatCannotBeRead) {
  const auto outcome = run_while([&] { commands.finish({"web/0", {.id = "one", .error = "?"}}); });
  EXPECT_THAT(outcome.value().error().message(), testing::HasSubstr("malformed base64"));
}

TEST_F(CommandsInFlight, AreNeverRunAgainByAnAgentThatReconnects) {
  const auto untaken = run_while([&] { inbox = commands.open_inbox("web/0"); });
  EXPECT_THAT(untaken.value().error().message(), testing::EndsWith("did not run"));
  const auto taken = run_while([&] {
    inbox->take_json();
    inbox = commands.open_inbox("web/0");
  });
  EXPECT_THAT(taken.value().error().message(), testing::EndsWith("may or may not have run"));
  EXPECT_FALSE(inbox->has_event());
}

TEST_F(CommandsInFlight, NeverRunOnceGivenUpAndNeedAnAgent) {
  EXPECT_FALSE(run_while([&] { EXPECT_TRUE(inbox->has_event()); }));
  EXPECT_FALSE(inbox->has_event());
  inbox = nullptr;
  EXPECT_TRUE(run_while([] {}).value().failed_with(ErrorKind::refused));
}

TEST(Cleaner, FinishesWorkOfManyStepsWithNothingElseToWakeIt) {
  model::Workbench bench;
  bench.deploy("web", 200);
  bench.deploy("db", 0);
  bench.run(model::add_relation, "web", "db");
  bench.bring_up();
  bench.run(model::destroy_relation, "web", "db", true);

  async::Loop loop;
  test::VirtualClock clock;
  const auto store = store::open_in_memory();
  const Surroundings world{.clock = clock,
                           .random = bench.random,
                           .store = *store,
                           .open_provider = [](const std::string&) { return nullptr; }};
  Host host(world, std::make_unique<model::Model>(*store, clock, bench.random, bench.state, 0));
  clock.run(loop, host.run(async::race(run_cleaner(host), clock.sleep(1s))));

  EXPECT_EQ(host.state().keys(model::group::all<model::Cleanup>()), model::Keys{});
  EXPECT_EQ(host.state().keys(model::group::relations_of("db")), model::Keys{});
}

}  // namespace
}  // namespace drover::controller
