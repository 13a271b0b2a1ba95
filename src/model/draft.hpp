#pragma once

#include <vector>

#include "base/random.hpp"
#include "model/state.hpp"
#include "store/store.hpp"

namespace drover::model {

/// One request on its way to being a transaction. A rule reads and writes through it, and sees
/// its own writes. Whatever it has read stays valid for as long as the draft does.
class Draft {
 public:
  Draft(State& state, Timestamp now, Random& random) : state_(state), now_(now), random_(random) {}

  const State& state() const { return state_; }
  const State* operator->() const { return &state_; }
  Timestamp now() const { return now_; }
  Random& random() { return random_; }

  /// Writing a record as it already is changes nothing, and so wakes nobody.
  template <typename Record>
  void put(Record record) {
    const Ref<Record> before = state_.find<Record>(record.key());
    if (before && *before == record) return;
    record_change(Delta<Record>{before, std::make_shared<const Record>(std::move(record))});
  }

  template <typename Record, typename Edit>
  void edit(const std::string& key, Edit change) {
    Record record = state_.get<Record>(key);
    change(record);
    put(std::move(record));
  }

  template <typename Record>
  void erase(const std::string& key) {
    if (const auto before = state_.find<Record>(key)) record_change(Delta<Record>{before, nullptr});
  }

  /// For charm chunks, which are stored and not kept in memory. None deletes the chunk.
  void write_chunk(const std::string& blob, int index, std::optional<std::string> bytes);

  int take_number(const std::string& sequence);

  /// Whether a rule that walks many records should take one more. This leaves enough of the
  /// transaction for whatever a single record brings with it.
  bool has_room() const;

  const std::vector<Change>& changes() const { return changes_; }

  /// What the store must write, with keys relative to the model's own prefix.
  const std::vector<store::Write>& writes() const { return writes_; }

  /// Puts the state back as the draft found it.
  void undo();

 private:
  void record_change(Change change);
  void record_write(store::Write write);

  State& state_;
  Timestamp now_;
  Random& random_;
  std::vector<Change> changes_;
  std::vector<store::Write> writes_;
  std::size_t bytes_ = 0;
};

}  // namespace drover::model
