#pragma once

#include <functional>

#include "base/files.hpp"
#include "store/sql.hpp"
#include "store/store.hpp"

namespace drover::store {

/// The layout of the file and of the records in it.
constexpr int format_version = 1;

/// The store's semantics in SQL. Every call blocks.
class Tables {
 public:
  /// Opens the file as `open_sqlite` describes.
  static std::unique_ptr<Tables> in_file(const fs::path& file);
  static std::unique_ptr<Tables> in_memory();

  explicit Tables(const std::string& name) : sql_(name) {}

  /// Makes all that `work` did durable with one sync, or undoes it and throws. The calls below
  /// belong inside it.
  void atomically(const std::function<void()>& work);

  Revision revision();
  std::optional<Entry> get(const std::string& key);
  Listing list(const std::string& prefix, Detail detail);
  std::optional<Revision> commit(const Transaction& transaction);

  /// What is there now, which may be nothing.
  Feed changes(const std::string& prefix, Revision after);

 private:
  bool is_blank();
  void create();
  void check_format(const fs::path& file);

  Revision revision_of(const std::string& key);
  void apply(const Write& write, Revision revision);
  void compact();

  sql::Connection sql_;
};

}  // namespace drover::store
