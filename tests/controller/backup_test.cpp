#include <fcntl.h>

#include "async/loop.hpp"
#include "controller/backup/restoring.hpp"
#include "controller/backup/store_copy.hpp"
#include "controller/backup/taking.hpp"
#include "model/format.hpp"
#include "store/limits.hpp"
#include "store/sqlite_store.hpp"
#include "support/expect.hpp"
#include "support/seeded_random.hpp"

namespace drover::controller::backup {
namespace {

using testing::HasSubstr;
using Values = std::map<std::string, std::string>;

class Backups : public testing::Test {
 protected:
  Backups() {
    home.initialise({.provider = "pool"});
    home.secrets_key();
  }

  Values values_in(store::Store& some) {
    Values values;
    for (const store::Entry& entry : loop.run(some.list("", store::Detail::with_values)).entries) {
      values[entry.key] = entry.value;
    }
    return values;
  }

  void put(const std::string& key, const std::string& value) {
    loop.run(store->commit({.writes = {{key, value}}}));
  }

  /// Copies the store, and runs `meanwhile` after each write of the copy.
  Values copy_beside(const std::function<Task<void>()>& meanwhile) {
    Values copy;
    loop.run(copy_store(*store, [&](store::Write write) {
      copy.erase(write.key);
      if (write.value) copy[write.key] = *write.value;
      return meanwhile();
    }));
    return copy;
  }

  /// Returns the size of the largest piece.
  std::size_t back_up() {
    const Descriptor output = open_file(file, O_WRONLY | O_CREAT | O_TRUNC);
    std::size_t largest = 0;
    const auto keep = [&](std::string piece) -> Task<void> {
      largest = std::max(largest, piece.size());
      co_return write_all(output.get(), piece);
    };
    loop.run(take(*store, home, 0, keep));
    return largest;
  }

  std::string flaw_of(const std::string& bytes) {
    write_file(file, bytes);
    return test::error_of([&] { examine(file); }).message();
  }

  async::Loop loop;
  std::unique_ptr<store::Store> store = store::open_in_memory();
  TemporaryFolder scratch;
  Home home{scratch.path() / "home"};
  Home fresh{scratch.path() / "fresh"};
  fs::path file = scratch.path() / "backup";
};

TEST_F(Backups, CopyAStateThatTheStoreReallyHadWhileItIsWrittenTo) {
  test::SeededRandom random(1);
  Values present;
  std::vector<Values> states;
  const auto write_some = [&]() -> Task<void> {
    std::map<std::string, bool> is_kept;
    for (int count = 0; count < 3; ++count)
      is_kept[std::to_string(random.below(30))] = !random.one_in(4);
    store::Transaction transaction;
    for (const auto& [key, stays] : is_kept) {
      present.erase(key);
      if (stays) present[key] = random.token();
      transaction.writes.push_back({key, stays ? std::optional(present[key]) : std::nullopt});
    }
    states.push_back(present);
    co_await store->commit(std::move(transaction));
  };
  loop.run(write_some());
  for (int round = 0; round < 20; ++round) {
    states = {present};
    const Values copy = copy_beside(write_some);
    ASSERT_GT(std::ranges::count(states, copy), 0) << "round " << round;
  }
}

TEST_F(Backups, CopyAgainWhatChangedIfTheFeedNoLongerReachesBack) {
  for (const char* key : {"a", "b", "c"}) put(key, "old");
  bool has_flooded = false;
  const auto flood = [&]() -> Task<void> {
    if (std::exchange(has_flooded, true)) co_return;
    co_await store->commit({.writes = {{"a", std::nullopt}, {"b", "new"}}});
    for (std::int64_t bytes = 0; bytes < 2 * store::history_bytes; bytes += 1'000'000) {
      co_await store->commit({.writes = {{"large", std::string(1'000'000, 'x')}}});
    }
    co_await store->commit({.writes = {{"large", std::nullopt}}});
  };
  EXPECT_EQ(copy_beside(flood), (Values{{"b", "new"}, {"c", "old"}}));
}

TEST_F(Backups, ComeInBoundedPiecesAndRestoreEveryKeyAndFile) {
  test::SeededRandom random(1);
  for (int key = 0; key < 300; ++key) put(fmt::format("small/{}", key), key % 2 == 0 ? "" : "x");
  for (int key = 0; key < 5; ++key) put(fmt::format("large/{}", key), random.bytes(1'000'000));
  const Values wanted = values_in(*store);
  put("owners/some-model", "a lease");
  const fs::path model_folder = "machines/" + random.uuid();
  fs::create_directories(home.root() / model_folder / "empty");
  const std::string key = random.bytes(1'200'000);
  write_file(home.root() / model_folder / "key", key);
  EXPECT_LT(back_up(), 2'000'000);

  loop.run(restore(fresh, file, {.provider = "pool"}));
  EXPECT_TRUE(values_in(*store::open_sqlite(fresh.store_file())) == wanted);
  EXPECT_TRUE(read_file(fresh.root() / model_folder / "key") == key);
  EXPECT_EQ(fs::status(fresh.root() / model_folder / "key").permissions(), fs::perms(0600));
  EXPECT_TRUE(fs::is_directory(fresh.root() / model_folder / "empty"));
  EXPECT_EQ(fresh.secrets_key(), home.secrets_key());
  EXPECT_EQ(fresh.authority().private_key, home.authority().private_key);
  EXPECT_THAT(fresh.access().value().address, testing::Not(testing::EndsWith(":0")));
}

TEST_F(Backups, AreRefusedIfAByteIsWrongOrMissing) {
  put("models/shop", "1234");
  back_up();
  EXPECT_THAT(keys_of(examine(file).models), testing::ElementsAre("shop"));
  const std::string whole = read_file(file);
  for (std::size_t place = 0; place < whole.size(); place += 11) {
    std::string changed = whole;
    changed[place] ^= 1;
    EXPECT_THAT(flaw_of(changed), HasSubstr(file.string())) << place;
    EXPECT_THAT(flaw_of(whole.substr(0, place)),
                testing::AnyOf(HasSubstr("cut short"), HasSubstr("not a drover backup")));
  }
  EXPECT_THAT(flaw_of(whole + "\n"), HasSubstr("damaged"));
}

TEST_F(Backups, AreRefusedIfTheyAreNewerOrReachOutOfTheHome) {
  const auto archive_with = [](int store_format, const std::string& path) {
    ArchiveWriter archive;
    archive.add({.kind = PartKind::about, .content = encode(About{.store_format = store_format})});
    archive.add({.kind = PartKind::file, .name = path});
    archive.finish();
    return archive.take_bytes();
  };
  EXPECT_THAT(flaw_of("drover backup 2\n"), HasSubstr("has format 2"));
  EXPECT_THAT(flaw_of(archive_with(99, "pool/hosts.json")), HasSubstr("has format 99"));
  for (const char* path : {"/pool", "pool/../../x", "controller/store.db", ""}) {
    EXPECT_THAT(flaw_of(archive_with(1, path)), HasSubstr("no part of a home")) << path;
  }
}

TEST_F(Backups, CutShortLeaveNothingThatRunsAndCanBeRestoredAgain) {
  put("earlier", "1");
  back_up();
  const auto target = store::open_in_memory();
  const auto fail = [] { throw Error(ErrorKind::failed, "cut short"); };
  loop.run(test::error_of(load_store(*target, file, fail)));
  EXPECT_THAT(loop.run(test::error_of(model::migrate(*target))).message(),
              HasSubstr("part of a backup"));

  fresh.begin_restore();
  write_file(fresh.store_file(), "half");
  EXPECT_THAT(test::error_of([&] { fresh.initialise({.provider = "pool"}); }).message(),
              HasSubstr("has not finished"));

  loop.run(store->commit({.writes = {{"earlier", std::nullopt}, {"later", "2"}}}));
  back_up();
  loop.run(load_store(*target, file, [] {}));
  EXPECT_EQ(values_in(*target), values_in(*store));
  EXPECT_THAT(loop.run(test::error_of(load_store(*target, file, [] {}))).message(),
              HasSubstr("not empty"));
  loop.run(restore(fresh, file, {.provider = "pool"}));
  EXPECT_EQ(values_in(*store::open_sqlite(fresh.store_file())), values_in(*store));
}

using Formats = Backups;

TEST_F(Formats, AreReachedStepByStepWhereverACrashFalls) {
  int writes_until_crash = 0;
  const auto rename = [&](std::string from, std::string to, store::Store& some) -> Task<void> {
    const store::Listing listing = co_await some.list(from, store::Detail::with_values);
    for (const store::Entry& entry : listing.entries) {
      co_await some.commit({.writes = {{entry.key, std::nullopt},
                                       {to + entry.key.substr(from.size()), entry.value}}});
      if (--writes_until_crash == 0) throw Error(ErrorKind::failed, "crash");
    }
  };
  const model::Migrations steps{std::bind_front(rename, "a/", "b/"),
                                std::bind_front(rename, "b/", "c/")};
  for (int crash = 1; crash <= 4; ++crash) {
    store = store::open_in_memory();
    put("a/1", "x");
    put("a/2", "y");
    writes_until_crash = crash;
    loop.run(test::error_of(model::migrate(*store, steps)));
    EXPECT_EQ(loop.run(model::usable_format(*store, steps)), crash <= 2 ? 1 : 2);
    loop.run(model::migrate(*store, steps));
    EXPECT_EQ(values_in(*store), (Values{{"c/1", "x"}, {"c/2", "y"}, {"format", "3"}}));
  }

  put("a/3", "z");
  const Values migrated = values_in(*store);
  loop.run(model::migrate(*store, steps));
  EXPECT_THAT(loop.run(test::error_of(model::migrate(*store, {steps[0]}))).message(),
              HasSubstr("has format 3, and this drover reads 2"));
  EXPECT_EQ(values_in(*store), migrated);
}

}  // namespace
}  // namespace drover::controller::backup
