// Leases and ownership, among several controllers on virtual time.

#include "controller/ownership/tenure.hpp"
#include "store/sqlite_store.hpp"
#include "support/expect.hpp"
#include "support/seeded_random.hpp"
#include "support/virtual_clock.hpp"

namespace drover::controller {
namespace {

/// One controller's own, which may stand still as it does on a suspended host.
class StoppableClock final : public async::Clock {
 public:
  explicit StoppableClock(async::Clock& shared) : shared_(shared) {}

  Duration elapsed() const override { return stopped_at_.value_or(shared_.elapsed()); }
  Timestamp now() const override { return shared_.now(); }
  Task<void> sleep(Duration duration) override { return shared_.sleep(duration); }
  void stop() { stopped_at_ = shared_.elapsed(); }

 private:
  async::Clock& shared_;
  std::optional<Duration> stopped_at_;
};

class Ownership : public testing::Test {
 protected:
  struct Rival {
    Rival(Ownership& test, std::string address)
        : clock(test.clock),
          world{.clock = clock,
                .random = test.random,
                .store = *test.store,
                .address = std::move(address),
                .shares_store = true} {
      owners.set_models(test.models);
    }

    Tenure tenure() const { return {world, owners, "u", owners.fence_of("u").value()}; }

    StoppableClock clock;
    Surroundings world;
    async::Signal changed;
    Owners owners{world, changed};
  };

  void SetUp() override {
    loop.run(store->commit({.writes = {{"models/m", "u"}}}));
    models = loop.run(store->list("models/", store::Detail::with_values));
  }

  /// Only these run meanwhile.
  void let_run(Duration duration, const std::vector<Rival*>& rivals) {
    async::Worker worker;
    for (Rival* rival : rivals) worker.spawn(rival->owners.run());
    clock.run(loop, worker.run(clock.sleep(duration)));
  }

  async::Loop loop;
  test::VirtualClock clock;
  test::SeededRandom random{1};
  std::unique_ptr<store::Store> store = store::open_in_memory();
  store::Listing models;
};

TEST_F(Ownership, OfFreeModelsGoesToThoseWithFewest) {
  using Shares = std::map<std::string, std::string>;
  EXPECT_EQ(share_out({{"1", "a"}, {"2", "gone"}, {"3", ""}, {"4", ""}}, {"c", "b", "a"}),
            (Shares{{"2", "b"}, {"3", "c"}, {"4", "a"}}));
  EXPECT_EQ(share_out({{"1", "a"}, {"2", "a"}}, {"a", "b"}), Shares{});
}

TEST_F(Ownership, OfANewModelGoesToAControllerThatJoinedBetweenTwoRenewals) {
  Rival first(*this, "first");
  Rival second(*this, "second");
  async::Worker worker;
  const auto join_and_add_a_model = [&]() -> Task<void> {
    co_await clock.sleep(1100ms);
    worker.spawn(second.owners.run());
    co_await clock.sleep(100ms);
    co_await store->commit({.writes = {{"models/n", "v"}}});
    models = co_await store->list("models/", store::Detail::with_values);
    for (Rival* rival : {&first, &second}) {
      rival->owners.set_models(models);
      rival->changed.notify();
      co_await clock.sleep(50ms);
    }
  };
  worker.spawn(first.owners.run());
  clock.run(loop, worker.run(join_and_add_a_model()));
  EXPECT_EQ(first.owners.address_of_owner("u"), "first");
  EXPECT_EQ(second.owners.address_of_owner("v"), "second");
}

TEST_F(Ownership, StaysWhileTheLeaseIsRenewedAndEndsBeforeItMoves) {
  Rival first(*this, "first");
  Rival second(*this, "second");
  let_run(1s, {&first});
  Tenure tenure = first.tenure();
  let_run(1min, {&first, &second});
  tenure.check();
  EXPECT_EQ(second.owners.address_of_owner("u"), "first");

  let_run(Lease::lease_time, {&second});
  EXPECT_EQ(test::error_of([&] { tenure.check(); }).kind(), ErrorKind::disconnected);
  EXPECT_FALSE(second.owners.fence_of("u"));
  let_run(2s, {&second});
  EXPECT_TRUE(second.owners.fence_of("u"));

  let_run(1min, {&first, &second});
  EXPECT_EQ(first.owners.address_of_owner("u"), "second");
  EXPECT_THAT(second.owners.lease().peers(), testing::ElementsAre("first"));
}

TEST_F(Ownership, StaysThroughAnOutageThatSilencesAll) {
  Rival first(*this, "first");
  Rival second(*this, "second");
  let_run(1s, {&first});
  let_run(1s, {&first, &second});
  let_run(1min, {});
  let_run(2s, {&second});
  let_run(2s, {&first, &second});
  EXPECT_TRUE(first.owners.fence_of("u"));
}

TEST_F(Ownership, IsFencedInTheStoreAgainstAnOwnerThatHasNotNoticed) {
  Rival first(*this, "first");
  Rival second(*this, "second");
  let_run(1s, {&first});
  Tenure tenure = first.tenure();
  EXPECT_TRUE(loop.run(tenure.commit({.writes = {{"k", "in time"}}})));

  first.clock.stop();
  let_run(10s, {&second});
  tenure.check();
  const Error refusal = loop.run(test::error_of(tenure.commit({.writes = {{"k", "too late"}}})));
  EXPECT_THAT(refusal.message(), testing::HasSubstr("another owner"));
  EXPECT_EQ(loop.run(store->get("k")).value().value, "in time");
}

}  // namespace
}  // namespace drover::controller
