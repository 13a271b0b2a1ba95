#pragma once

// Just enough of a wrapper around SQLite: ownership, bound parameters, and failures as `Error`.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace drover::store::sql {

class Connection;

/// One run of a statement. Strings are bound as blobs, and must outlive it.
class Rows {
 public:
  Rows(Connection& connection, sqlite3_stmt* statement)
      : connection_(connection), statement_(statement) {}
  Rows(Rows&& other) noexcept
      : connection_(other.connection_), statement_(std::exchange(other.statement_, nullptr)) {}
  ~Rows();

  void bind(int index, std::int64_t number);
  void bind(int index, const std::string& bytes);
  void bind(int index, const std::optional<std::string>& bytes);

  /// Moves to the next row, if there is one.
  bool next();

  bool is_null(int column) const;
  std::int64_t number(int column) const;
  std::string bytes(int column) const;

 private:
  Connection& connection_;
  sqlite3_stmt* statement_;
};

/// For one thread at a time. Each statement is prepared once.
class Connection {
 public:
  explicit Connection(const std::string& file);

  template <typename... Parameters>
  Rows query(const std::string& text, const Parameters&... parameters) {
    Rows rows(*this, prepared(text));
    [[maybe_unused]] int index = 0;
    (rows.bind(++index, parameters), ...);
    return rows;
  }

  /// The first column of the first row, or 0 if that is missing or null.
  template <typename... Parameters>
  std::int64_t number(const std::string& text, const Parameters&... parameters) {
    Rows rows = query(text, parameters...);
    return rows.next() ? rows.number(0) : 0;
  }

  template <typename... Parameters>
  void execute(const std::string& text, const Parameters&... parameters) {
    query(text, parameters...).next();
  }

  /// Several statements, separated by semicolons.
  void execute_script(const std::string& text);

  /// Does nothing if SQLite has rolled back already, as it does after some failures.
  void roll_back();

  /// Whether closing folds the write-ahead log into the file, as it does unless told otherwise.
  void set_checkpoint_on_close(bool wanted);

  /// Throws for a result code that is a failure.
  void check(int code) const;

 private:
  sqlite3_stmt* prepared(const std::string& text);

  std::string file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace drover::store::sql
