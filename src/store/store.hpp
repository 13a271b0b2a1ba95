#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "async/task.hpp"

namespace drover::store {

/// Counts the transactions that wrote something. An empty store is at 0.
using Revision = std::int64_t;

// etcd's limits. Every store holds to them, so a model that works on one works on all.
constexpr std::size_t most_operations = 128;     ///< Conditions, and likewise writes.
constexpr std::size_t most_bytes = 1400 * 1024;  ///< Keys and values of one transaction.

struct Entry {
  std::string key;
  std::string value;
  Revision revision = 0;  ///< Of its last write.
};

/// Entries in the order of their keys, all as they were at `revision`.
struct Listing {
  std::vector<Entry> entries;
  Revision revision = 0;
};

/// Holds when the key was last written at `revision`; 0 means that it does not exist.
struct Condition {
  std::string key;
  Revision revision = 0;
};

struct Write {
  std::string key;
  std::optional<std::string> value;  ///< None deletes the key.
};

/// No key may be written twice.
struct Transaction {
  std::vector<Condition> conditions;
  std::vector<Write> writes;
};

struct Change {
  Revision revision = 0;
  Write write;
};

struct Feed {
  /// In order, and never part of a transaction.
  std::vector<Change> changes;

  /// The changes asked for are no longer kept: list again, and follow from there.
  bool compacted = false;
};

enum class Detail { keys_only, with_values };

/// Keys with values and revisions, as etcd has them. Nothing above knows which store it is.
class Store {
 public:
  virtual ~Store() = default;

  virtual Task<std::optional<Entry>> get(std::string key) = 0;
  virtual Task<Listing> list(std::string prefix, Detail detail) = 0;

  /// Writes all or nothing. Returns the store's revision once the writes are durable, or nothing
  /// if a condition did not hold. Throws `limit` for a transaction that is too large.
  virtual Task<std::optional<Revision>> commit(Transaction transaction) = 0;

  /// Waits until there is a change under `prefix` that is later than `after`.
  virtual Task<Feed> changes(std::string prefix, Revision after) = 0;
};

}  // namespace drover::store
