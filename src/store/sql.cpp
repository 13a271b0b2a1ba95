#include "store/sql.hpp"

#include <sqlite3.h>

#include <system_error>

namespace drover::store::sql {

Rows::~Rows() {
  sqlite3_reset(statement_);
}

void Rows::bind(int index, std::int64_t number) {
  connection_.check(sqlite3_bind_int64(statement_, index, number));
}

void Rows::bind(int index, const std::string& bytes) {
  connection_.check(
      sqlite3_bind_blob64(statement_, index, bytes.data(), bytes.size(), SQLITE_STATIC));
}

void Rows::bind(int index, const std::optional<std::string>& bytes) {
  if (bytes) return bind(index, *bytes);
  connection_.check(sqlite3_bind_null(statement_, index));
}

bool Rows::next() {
  const int code = sqlite3_step(statement_);
  connection_.check(code);
  return code == SQLITE_ROW;
}

bool Rows::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Rows::number(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, data + sqlite3_column_bytes(statement_, column)};
}

Connection::Connection(const std::string& file) : file_(file), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(code);

  // Somebody may be taking a backup with SQLite's own shell.
  constexpr int patience_in_milliseconds = 10'000;
  sqlite3_busy_timeout(handle, patience_in_milliseconds);
}

void Connection::execute_script(const std::string& text) {
  check(sqlite3_exec(handle_.get(), text.c_str(), nullptr, nullptr, nullptr));
}

void Connection::roll_back() {
  if (sqlite3_get_autocommit(handle_.get()) == 0) execute("ROLLBACK");
}

void Connection::set_checkpoint_on_close(bool wanted) {
  check(sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wanted ? 0 : 1,
                          static_cast<int*>(nullptr)));
}

void Connection::check(int code) const {
  switch (code) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
      return;
    case SQLITE_FULL:
      throw Error(ErrorKind::failed, "cannot write to the store {}: the disk is full", file_)
          .with_hint("free some space and try again; what was stored before is safe");
    case SQLITE_NOTADB:
      throw Error(ErrorKind::invalid, "{} is not a drover store", file_);
    case SQLITE_CORRUPT:
      throw Error(ErrorKind::failed, "the store {} is damaged", file_)
          .with_hint("restore it from a backup; machines go on running meanwhile");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      if (const int cause = sqlite3_system_errno(handle_.get())) {
        throw Error(ErrorKind::failed, "cannot use the store {}: {}", file_,
                    std::generic_category().message(cause));
      }
      [[fallthrough]];
    default:
      throw Error(ErrorKind::failed, "cannot use the store {}: {}", file_,
                  sqlite3_errmsg(handle_.get()));
  }
}

sqlite3_stmt* Connection::prepared(const std::string& text) {
  if (const auto known = statements_.find(text); known != statements_.end()) {
    return known->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), text.c_str(), -1, &statement, nullptr));
  statements_.try_emplace(text, statement, sqlite3_finalize);
  return statement;
}

}  // namespace drover::store::sql
