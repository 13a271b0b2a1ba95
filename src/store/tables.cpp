#include "store/tables.hpp"

#include <fcntl.h>

#include "store/limits.hpp"

namespace drover::store {
namespace {

constexpr std::int64_t application_id = 0x64727672;  // "drvr"

// Values come last, so that reading the other columns never walks through a large one.
//
// A change's `reach` is the size of all history up to and including it, so that how much is kept
// is one subtraction. The newest transaction is never compacted, and tells the store's revision.
constexpr const char* schema = R"(
  CREATE TABLE entries (key BLOB PRIMARY KEY, revision INTEGER NOT NULL, value BLOB NOT NULL);
  CREATE TABLE history (
    reach INTEGER PRIMARY KEY, revision INTEGER NOT NULL, key BLOB NOT NULL, value BLOB);
  CREATE INDEX history_by_revision ON history (revision);
)";

}  // namespace

std::unique_ptr<Tables> Tables::in_file(const fs::path& file) {
  // SQLite would make it readable by all. Its log and index take their mode from this file.
  if (!fs::exists(file)) open_file(file, O_WRONLY | O_CREAT, 0600);
  const bool has_log = fs::exists(file.string() + "-wal");

  auto tables = std::make_unique<Tables>(fs::absolute(file));
  tables->sql_.set_checkpoint_on_close(!has_log);  // A file that is refused stays as it was.
  const bool blank = tables->is_blank();
  if (!blank) tables->check_format(file);
  tables->sql_.set_checkpoint_on_close(true);

  tables->sql_.execute_script(R"(
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA journal_size_limit = 8388608;
  )");
  if (blank) tables->create();
  return tables;
}

std::unique_ptr<Tables> Tables::in_memory() {
  auto tables = std::make_unique<Tables>(":memory:");
  tables->create();
  return tables;
}

bool Tables::is_blank() {
  return sql_.number("PRAGMA application_id") == 0 && sql_.number("PRAGMA user_version") == 0 &&
         sql_.number("SELECT count(*) FROM sqlite_schema") == 0;
}

void Tables::create() {
  atomically([this] {
    sql_.execute_script(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {};",
                                    schema, application_id, format_version));
  });
}

void Tables::check_format(const fs::path& file) {
  if (sql_.number("PRAGMA application_id") != application_id) {
    throw Error(ErrorKind::invalid, "{} is not a drover store", file.string());
  }
  const std::int64_t format = sql_.number("PRAGMA user_version");
  if (format > format_version) {
    throw Error(ErrorKind::not_supported, "the store {} has format {}, and this drover reads {}",
                file.string(), format, format_version)
        .with_hint("use the newer drover that wrote it");
  }
}

void Tables::atomically(const std::function<void()>& work) {
  sql_.execute("BEGIN IMMEDIATE");
  try {
    work();
    sql_.execute("COMMIT");
  } catch (const std::exception&) {
    sql_.roll_back();
    throw;
  }
}

Revision Tables::revision() {
  return sql_.number("SELECT max(revision) FROM history");
}

Revision Tables::revision_of(const std::string& key) {
  return sql_.number("SELECT revision FROM entries WHERE key = ?", key);
}

std::optional<Entry> Tables::get(const std::string& key) {
  sql::Rows rows = sql_.query("SELECT revision, value FROM entries WHERE key = ?", key);
  if (!rows.next()) return std::nullopt;
  return Entry{.key = key, .value = rows.bytes(1), .revision = rows.number(0)};
}

Listing Tables::list(const std::string& prefix, Detail detail) {
  Listing listing{.revision = revision()};
  sql::Rows rows =
      sql_.query(fmt::format("SELECT key, revision, {} FROM entries WHERE key >= ? ORDER BY key",
                             detail == Detail::with_values ? "value" : "x''"),
                 prefix);
  while (rows.next()) {
    std::string key = rows.bytes(0);
    if (!key.starts_with(prefix)) break;
    listing.entries.push_back(
        {.key = std::move(key), .value = rows.bytes(2), .revision = rows.number(1)});
  }
  return listing;
}

std::optional<Revision> Tables::commit(const Transaction& transaction) {
  for (const Condition& condition : transaction.conditions) {
    if (revision_of(condition.key) != condition.revision) return std::nullopt;
  }
  const Revision next = revision() + 1;
  for (const Write& write : transaction.writes) {
    // As in etcd, deleting a key that is not there is no change.
    if (write.value || revision_of(write.key) != 0) apply(write, next);
  }
  compact();
  return revision();
}

void Tables::apply(const Write& write, Revision revision) {
  if (write.value) {
    sql_.execute("REPLACE INTO entries VALUES (?, ?, ?)", write.key, revision, write.value);
  } else {
    sql_.execute("DELETE FROM entries WHERE key = ?", write.key);
  }
  const std::int64_t reach = sql_.number("SELECT max(reach) FROM history") + size_in_history(write);
  sql_.execute("INSERT INTO history VALUES (?, ?, ?, ?)", reach, revision, write.key, write.value);
}

/// Drops the older half of a history that has grown too long, in whole transactions.
void Tables::compact() {
  static_assert(history_bytes / 2 > 2 * most_bytes, "the newest transaction must stay");
  const std::int64_t newest = sql_.number("SELECT max(reach) FROM history");
  if (newest - sql_.number("SELECT min(reach) FROM history") <= history_bytes) return;
  const Revision first_kept = sql_.number(
      "SELECT revision FROM history WHERE reach > ? ORDER BY reach", newest - history_bytes / 2);
  sql_.execute("DELETE FROM history WHERE revision < ?", first_kept);
}

Feed Tables::changes(const std::string& prefix, Revision after) {
  if (after < sql_.number("SELECT min(revision) FROM history") - 1) return {.compacted = true};
  Feed feed;
  sql::Rows rows = sql_.query(R"(
    SELECT revision, key, value FROM history
    WHERE revision > ?1 AND substr(key, 1, length(?2)) = ?2
    ORDER BY revision, reach)",
                              after, prefix);
  while (rows.next()) {
    Change change{.revision = rows.number(0), .write = {.key = rows.bytes(1)}};
    if (!rows.is_null(2)) change.write.value = rows.bytes(2);
    feed.changes.push_back(std::move(change));
  }
  return feed;
}

}  // namespace drover::store
