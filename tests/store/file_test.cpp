#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <csignal>

#include "async/loop.hpp"
#include "async/worker.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "store/limits.hpp"
#include "store/sql.hpp"
#include "store/sqlite_store.hpp"
#include "store/tables.hpp"
#include "support/expect.hpp"

namespace drover::store {
namespace {

class StoreFile : public testing::Test {
 protected:
  /// Every file in the folder, with its content.
  std::map<fs::path, std::string> snapshot() const {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      files[entry.path()] = read_file(entry.path());
    }
    return files;
  }

  Error refusal_untouched() const {
    const auto before = snapshot();
    Error error = test::error_of([&] { open_sqlite(file); });
    EXPECT_TRUE(snapshot() == before);
    EXPECT_THAT(error.message(), testing::HasSubstr(file.string()));
    return error;
  }

  TemporaryFolder folder;
  fs::path file = folder.path() / "store.db";
};

TEST_F(StoreFile, KeepsEntriesAndHistoryWhenReopened) {
  async::Loop loop;
  loop.run(open_sqlite(file)->commit({.writes = {{"a", "1"}, {"b", "2"}}}));
  loop.run(open_sqlite(file)->commit({.writes = {{"b", std::nullopt}}}));

  const auto store = open_sqlite(file);
  EXPECT_EQ(loop.run(store->get("a")).value().value, "1");
  EXPECT_THAT(loop.run(store->changes("", 0)).changes, testing::SizeIs(3));
  EXPECT_EQ(loop.run(store->commit({.writes = {{"c", "3"}}})), 3);
}

TEST_F(StoreFile, IsPrivateWithItsLog) {
  async::Loop loop;
  const auto store = open_sqlite(file);
  loop.run(store->commit({.writes = {{"secret", "1"}}}));
  EXPECT_TRUE(fs::exists(file.string() + "-wal"));
  for (const auto& entry : fs::directory_iterator(folder.path())) {
    EXPECT_EQ(entry.status().permissions(), fs::perms(0600)) << entry.path();
  }
}

TEST_F(StoreFile, RefusesANewerFormat) {
  open_sqlite(file);
  sql::Connection(file).execute(fmt::format("PRAGMA user_version = {}", format_version + 1));
  EXPECT_EQ(refusal_untouched().kind(), ErrorKind::not_supported);
}

TEST_F(StoreFile, RefusesAnotherProgramsDatabase) {
  write_file(file, "");
  sql::Connection(file).execute("CREATE TABLE recipes (name)");
  EXPECT_EQ(refusal_untouched().kind(), ErrorKind::invalid);
}

TEST_F(StoreFile, RefusesWhatIsNoDatabase) {
  write_file(file, "my notes\n");
  EXPECT_EQ(refusal_untouched().kind(), ErrorKind::invalid);
}

TEST_F(StoreFile, DoesNotGrowWithWhatPassedThrough) {
  async::Loop loop;
  const auto store = open_sqlite(file);
  const std::string chunk(1024 * 1024, 'x');
  for (int number = 0; number < 64; ++number) {
    loop.run(store->commit(
        {.writes = {{std::to_string(number), chunk}, {std::to_string(number - 1), std::nullopt}}}));
  }
  EXPECT_LT(fs::file_size(file), history_bytes * 3 / 2);
}

/// Commits pairs for ever, and tells `report` of each one that was answered.
void write_until_killed(const fs::path& file, int report) noexcept {
  async::Loop loop;
  const auto store = open_sqlite(file);
  for (;;) {
    const std::string next =
        std::to_string(loop.run(store->list("", Detail::keys_only)).revision + 1);
    loop.run(store->commit({.writes = {{"left", next}, {"right", next}}}));
    write_all(report, next + "\n");
  }
}

TEST_F(StoreFile, KeepsEveryAnsweredCommitWholeAcrossSigkill) {
  for (int round = 1; round <= 5; ++round) {
    Pipe report = make_pipe();
    const pid_t writer = fork();
    if (writer == 0) write_until_killed(file, report.write.get());
    report.write = {};
    std::string answered;
    for (int reads = 0; reads < round * 7; ++reads) answered += read_some(report.read.get());
    kill(writer, SIGKILL);
    ASSERT_EQ(reap_process(writer), 128 + SIGKILL);
    answered += read_to_end(report.read.get());

    async::Loop loop;
    const Listing found = loop.run(open_sqlite(file)->list("", Detail::with_values));
    EXPECT_GE(found.revision, parse_integer(split(trim(answered), '\n').back()).value());
    ASSERT_THAT(found.entries, testing::SizeIs(2));
    for (const Entry& entry : found.entries) EXPECT_EQ(entry.value, std::to_string(found.revision));
  }
}

/// Covers the folder with a tiny disk that only this process sees.
bool mount_small_disk(const fs::path& folder) {
  const std::string user = fmt::format("0 {} 1", geteuid());
  const std::string group = fmt::format("0 {} 1", getegid());
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
  write_file("/proc/self/setgroups", "deny");
  write_file("/proc/self/uid_map", user);
  write_file("/proc/self/gid_map", group);
  return mount("tmpfs", folder.c_str(), "tmpfs", 0, "size=512k") == 0;
}

void check_full_disk(const fs::path& file) {
  async::Loop loop;
  const auto store = open_sqlite(file);
  const auto small = [&](std::string key) -> Task<void> {
    EXPECT_TRUE(co_await store->commit({.writes = {{key, "1"}}}));
  };
  const auto too_large = [&]() -> Task<void> {
    const Transaction large{.writes = {{"large", std::string(1024 * 1024, 'x')}}};
    const Error error = co_await test::error_of(store->commit(large));
    EXPECT_THAT(error.message(), testing::HasSubstr("the disk is full"));
  };
  std::vector<Task<void>> together;
  together.push_back(small("a"));
  together.push_back(too_large());
  together.push_back(small("b"));
  loop.run(async::run_all(std::move(together)));
  EXPECT_THAT(loop.run(store->list("", Detail::keys_only)).entries, testing::SizeIs(2));
}

TEST_F(StoreFile, SaysThatTheDiskIsFullAndFailsNoOtherCall) {
  constexpr int cannot_mount = 77;
  const pid_t child = fork();
  if (child == 0) {
    try {
      if (!mount_small_disk(folder.path())) _exit(cannot_mount);
    } catch (const Error&) {
      _exit(cannot_mount);
    }
    EXPECT_NO_THROW(check_full_disk(file));
    _exit(HasFailure() ? 1 : 0);
  }
  const int status = reap_process(child);
  if (status == cannot_mount) GTEST_SKIP() << "this host refuses user namespaces";
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace drover::store
