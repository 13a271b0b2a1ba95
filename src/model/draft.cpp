#include "model/draft.hpp"

#include <ranges>

#include "model/layout.hpp"

namespace drover::model {

void Draft::write_chunk(const std::string& blob, int index, std::optional<std::string> bytes) {
  record_write({chunk_path(blob, index), std::move(bytes)});
}

int Draft::take_number(const std::string& sequence) {
  const int number = state_.next_in(sequence);
  put(Sequence{sequence, number + 1});
  return number;
}

bool Draft::has_room() const {
  // One member's settings may take most of a transaction.
  return writes_.size() < store::most_operations / 2 && bytes_ < store::most_bytes / 8;
}

void Draft::undo() {
  for (const Change& change : std::views::reverse(changes_)) state_.apply(inverse(change));
}

void Draft::record_change(Change change) {
  record_write(write_for(change));
  state_.apply(change);
  changes_.push_back(std::move(change));
}

void Draft::record_write(store::Write write) {
  bytes_ += write.value ? write.value->size() : 0;
  writes_.push_back(std::move(write));
}

}  // namespace drover::model
