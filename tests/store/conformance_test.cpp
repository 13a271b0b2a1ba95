// What every store must do, run against each.

#include <rapidcheck.h>

#include <map>

#include "async/loop.hpp"
#include "async/worker.hpp"
#include "store/limits.hpp"
#include "store/opening.hpp"
#include "store/sqlite_store.hpp"
#include "support/etcd_cluster.hpp"
#include "support/expect.hpp"

namespace drover::store {
namespace {

using Lines = std::vector<std::string>;

std::string line_of(const Entry& entry) {
  return fmt::format("{}={}@{}", entry.key, entry.value, entry.revision);
}

std::string line_of(const Change& change) {
  return fmt::format("{}={}@{}", change.write.key, change.write.value.value_or("(deleted)"),
                     change.revision);
}

template <typename Items>
Lines lines_of(const Items& items) {
  Lines lines;
  for (const auto& item : items) lines.push_back(line_of(item));
  return lines;
}

class AnyStore : public testing::TestWithParam<std::string> {
 protected:
  void start_afresh() {
    const std::string name = std::to_string(++stores);
    if (GetParam() == "memory") {
      store = open_in_memory();
    } else {
      store =
          loop.run(open_store(etcd ? etcd->location(name) : Location{.url = folder.path() / name}));
    }
  }
  void SetUp() override {
    if (GetParam() == "etcd") etcd.emplace();
    start_afresh();
  }

  std::optional<Revision> commit(Transaction transaction) {
    return loop.run(store->commit(std::move(transaction)));
  }
  Revision write(std::vector<Write> writes) {
    return commit({.writes = std::move(writes)}).value();
  }
  Listing list(const std::string& prefix, Detail detail = Detail::with_values) {
    return loop.run(store->list(prefix, detail));
  }
  Feed changes(const std::string& prefix, Revision after) {
    return loop.run(store->changes(prefix, after));
  }
  ErrorKind refusal_of(const Transaction& transaction) {
    return test::error_of([&] { commit(transaction); }).kind();
  }

  /// Writes more than the history keeps.
  Task<void> flood(std::string key) {
    const std::string chunk(1024 * 1024, 'x');
    for (std::int64_t bytes = 0; bytes <= history_bytes; bytes += std::ssize(chunk)) {
      co_await store->commit({.writes = {{key, chunk}}});
    }
  }

  async::Loop loop;
  TemporaryFolder folder;
  std::optional<test::EtcdCluster> etcd;
  int stores = 0;
  std::unique_ptr<Store> store;
};

/// For what `open_sqlite` promises besides.
class OrderlyStore : public AnyStore {};

INSTANTIATE_TEST_SUITE_P(Each, AnyStore, testing::Values("memory", "file", "etcd"),
                         [](const auto& kind) { return kind.param; });
INSTANTIATE_TEST_SUITE_P(Sqlite, OrderlyStore, testing::Values("memory", "file"),
                         [](const auto& kind) { return kind.param; });

TEST_P(AnyStore, StartsEmptyAtRevisionZero) {
  EXPECT_EQ(list("").revision, 0);
  EXPECT_THAT(list("").entries, testing::IsEmpty());
  EXPECT_FALSE(loop.run(store->get("a")));
}

TEST_P(AnyStore, GivesATransactionOneRevision) {
  EXPECT_EQ(write({{"a", "1"}, {"b", "2"}}), 1);
  EXPECT_EQ(write({{"a", "3"}}), 2);
  EXPECT_EQ(lines_of(list("").entries), (Lines{"a=3@2", "b=2@1"}));
}

TEST_P(AnyStore, KeepsAnyBytes) {
  const std::string odd("\xff\0'", 3);
  write({{odd, odd}, {"empty", ""}});
  EXPECT_EQ(loop.run(store->get(odd)).value().value, odd);
  EXPECT_EQ(lines_of(changes("e", 0).changes), Lines{"empty=@1"});
}

TEST_P(AnyStore, ListsOnlyThePrefixInOrder) {
  write({{"b/2", "x"}, {"b/10", "y"}, {"b0", "z"}, {"a", "z"}, {"b%", "z"}});
  EXPECT_EQ(lines_of(list("b/").entries), (Lines{"b/10=y@1", "b/2=x@1"}));
  EXPECT_EQ(lines_of(list("b%", Detail::keys_only).entries), Lines{"b%=@1"});
}

TEST_P(AnyStore, WritesNothingUnlessEveryConditionHolds) {
  write({{"a", "1"}});
  EXPECT_FALSE(commit({.conditions = {{"a", 1}, {"b", 1}}, .writes = {{"c", "1"}}}));
  EXPECT_FALSE(commit({.conditions = {{"a", 0}}, .writes = {{"c", "1"}}}));
  EXPECT_EQ(lines_of(list("").entries), Lines{"a=1@1"});
  EXPECT_EQ(commit({.conditions = {{"a", 1}, {"b", 0}}, .writes = {{"c", "1"}}}), 2);
}

TEST_P(AnyStore, CountsNoRevisionWhenNothingChanges) {
  write({{"a", "1"}});
  EXPECT_EQ(commit({.conditions = {{"a", 1}}}), 1);
  EXPECT_FALSE(commit({.conditions = {{"a", 2}}}));
  EXPECT_EQ(write({{"absent", std::nullopt}}), 1);
}

TEST_P(AnyStore, HoldsToEtcdsLimits) {
  Transaction full;
  for (std::size_t i = 0; i < most_operations; ++i) {
    full.conditions.push_back({std::to_string(i), 0});
    full.writes.push_back({std::to_string(i), ""});
  }
  Transaction one_write_more = full;
  one_write_more.writes.push_back({"more", ""});
  Transaction one_condition_more = full;
  one_condition_more.conditions.push_back({"more", 0});

  EXPECT_EQ(refusal_of(one_write_more), ErrorKind::limit);
  EXPECT_EQ(refusal_of(one_condition_more), ErrorKind::limit);
  EXPECT_EQ(refusal_of({.writes = {{"k", std::string(most_bytes, 'x')}}}), ErrorKind::limit);
  EXPECT_EQ(refusal_of({.writes = {{"k", "1"}, {"k", std::nullopt}}}), ErrorKind::invalid);
  EXPECT_EQ(refusal_of({.writes = {{"", "1"}}}), ErrorKind::invalid);
  EXPECT_EQ(commit(full), 1);
  EXPECT_EQ(write({{"k", std::string(most_bytes - 1, 'x')}}), 2);
}

TEST_P(AnyStore, FeedsChangesFromAnyRevision) {
  write({{"m/b", "1"}, {"m/a", "2"}, {"other", "3"}});
  write({{"m/b", std::nullopt}});
  EXPECT_EQ(lines_of(changes("m/", 0).changes), (Lines{"m/b=1@1", "m/a=2@1", "m/b=(deleted)@2"}));
  EXPECT_EQ(lines_of(changes("", 1).changes), Lines{"m/b=(deleted)@2"});
}

TEST_P(AnyStore, SaysWhenHistoryIsCompacted) {
  write({{"early", "1"}});
  loop.run(flood("chunk"));
  const Revision before_last = write({{"late", "1"}}) - 1;

  EXPECT_TRUE(changes("", 0).compacted);
  EXPECT_THAT(changes("", before_last).changes, testing::SizeIs(1));
  EXPECT_EQ(lines_of(list("early").entries), Lines{"early=1@1"});
  for (Revision after = 0; after < before_last; ++after) {
    const Feed feed = changes("", after);
    EXPECT_EQ(std::ssize(feed.changes), feed.compacted ? 0 : before_last + 1 - after);
  }
}

TEST_P(AnyStore, KeepsAWaitingReaderAheadOfCompaction) {
  const auto write_late = [&]() -> Task<void> {
    co_await flood("busy");
    co_await store->commit({.writes = {{"quiet", "at last"}}});
    co_await async::forever();
  };
  Feed feed;
  const auto follow = [&]() -> Task<void> { feed = co_await store->changes("quiet", 0); };
  loop.run(async::race(follow(), write_late()));
  ASSERT_THAT(feed.changes, testing::SizeIs(1));
  EXPECT_EQ(feed.changes[0].write.value, "at last");
}

TEST_P(AnyStore, LetsOneOfSeveralRivalsWin) {
  int winners = 0;
  const auto compete = [&]() -> Task<void> {
    if (co_await store->commit({.conditions = {{"k", 0}}, .writes = {{"k", "v"}}})) ++winners;
  };
  std::vector<Task<void>> rivals(10);
  std::ranges::generate(rivals, std::ref(compete));
  loop.run(async::run_all(std::move(rivals)));
  EXPECT_EQ(winners, 1);
}

TEST_P(AnyStore, ListsManyKeysAsTheyWereAtOneRevision) {
  for (int batch = 0; batch < 12; ++batch) {
    std::vector<Write> writes(100);
    for (int i = 0; i < 100; ++i) writes[i] = {fmt::format("m{}.{}", batch, i), "v"};
    write(writes);
  }
  write({{"a", "first"}, {"z", "last"}});
  const auto rewrite_both_ends = [&]() -> Task<void> {
    for (;;) co_await store->commit({.writes = {{"a", "first"}, {"z", "last"}}});
  };
  Listing listing;
  const auto read = [&]() -> Task<void> {
    listing = co_await store->list("", Detail::with_values);
  };
  loop.run(async::race(rewrite_both_ends(), read()));

  ASSERT_THAT(listing.entries, testing::SizeIs(1202));
  EXPECT_EQ(listing.entries.front().revision, listing.revision);
  EXPECT_EQ(listing.entries.back().revision, listing.revision);
  EXPECT_THAT(list("", Detail::keys_only).entries, testing::SizeIs(1202));
}

TEST_P(OrderlyStore, AppliesCommitsMadeTogetherInOrder) {
  std::vector<std::optional<Revision>> results(100);
  const auto try_to_follow = [&](std::size_t index) -> Task<void> {
    // They come in pairs that expect the same revision, so every second one loses.
    const auto expected = static_cast<Revision>(index / 2);
    results[index] =
        co_await store->commit({.conditions = {{"k", expected}}, .writes = {{"k", "v"}}});
  };
  std::vector<Task<void>> tasks;
  tasks.reserve(results.size());
  for (std::size_t index = 0; index < results.size(); ++index)
    tasks.push_back(try_to_follow(index));
  loop.run(async::run_all(std::move(tasks)));

  for (std::size_t index = 0; index < results.size(); index += 2) {
    EXPECT_EQ(results[index], static_cast<Revision>(index / 2) + 1);
    EXPECT_EQ(results[index + 1], std::nullopt);
  }
}

TEST_P(OrderlyStore, FinishesTheCommitOfACancelledCaller) {
  const auto commit_one = [&]() -> Task<void> { co_await store->commit({.writes = {{"a", "1"}}}); };
  const auto at_once = []() -> Task<void> { co_return; };
  loop.run(async::race(commit_one(), at_once()));
  EXPECT_EQ(lines_of(changes("", 0).changes), Lines{"a=1@1"});
}

/// The same semantics on a map.
struct ReferenceStore {
  std::optional<Revision> commit(const Transaction& transaction) {
    for (const auto& [key, expected] : transaction.conditions) {
      if ((entries.contains(key) ? entries.at(key).revision : 0) != expected) return std::nullopt;
    }
    const Revision next = revision + 1;
    for (const Write& write : transaction.writes) {
      const bool existed = entries.erase(write.key) > 0;
      if (write.value) entries[write.key] = {write.key, *write.value, next};
      if (!existed && !write.value) continue;
      history.push_back({next, write});
      revision = next;
    }
    return revision;
  }

  Lines list(const std::string& prefix) const {
    Lines lines;
    for (const auto& [key, entry] : entries) {
      if (key.starts_with(prefix)) lines.push_back(line_of(entry));
    }
    return lines;
  }

  Lines changes(const std::string& prefix, Revision after) const {
    Lines lines;
    for (const Change& change : history) {
      if (change.revision > after && change.write.key.starts_with(prefix)) {
        lines.push_back(line_of(change));
      }
    }
    return lines;
  }

  std::map<std::string, Entry> entries;
  std::vector<Change> history;
  Revision revision = 0;
};

int any_below(std::int64_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(end)));
}

std::string any_key() {
  static const Lines keys{"a", "a/1", "a/2", "a\xff", "a\xff\xff", "b", std::string("a\0b", 3)};
  return keys.at(any_below(std::ssize(keys)));
}

Transaction any_transaction(const ReferenceStore& reference) {
  Transaction transaction;
  if (any_below(2) == 0) {
    const std::string key = any_key();
    const Revision present =
        reference.entries.contains(key) ? reference.entries.at(key).revision : 0;
    transaction.conditions.push_back({key, present + any_below(2)});
  }
  for (const std::string& key : std::set{any_key(), any_key(), any_key()}) {
    Write write{.key = key};
    if (any_below(3) > 0) write.value = std::string(any_below(3), 'v');
    transaction.writes.push_back(write);
  }
  return transaction;
}

TEST_P(AnyStore, BehavesLikeAMapWithAHistory) {
  EXPECT_TRUE(rc::check([&] {
    if (etcd && any_below(5) > 0) return;  // Each case costs it a tenth of a second.
    start_afresh();
    ReferenceStore reference;
    for (int steps = any_below(12); steps > 0; --steps) {
      const Transaction transaction = any_transaction(reference);
      RC_ASSERT(commit(transaction).value_or(-1) == reference.commit(transaction).value_or(-1));

      const std::string prefix = any_key().substr(0, any_below(4));
      const Listing listing = list(prefix);
      RC_ASSERT(listing.revision == reference.revision);
      RC_ASSERT(lines_of(listing.entries) == reference.list(prefix));

      const Revision after = any_below(reference.revision + 1);
      const Lines expected = reference.changes(prefix, after);
      // etcd takes a tenth of a second to look into its past.
      if (expected.empty() || (etcd && any_below(20) > 0)) continue;
      RC_ASSERT(lines_of(changes(prefix, after).changes) == expected);
    }
  }));
}

}  // namespace
}  // namespace drover::store
