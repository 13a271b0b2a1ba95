#include "model/draft.hpp"

#include "model/layout.hpp"

namespace drover::model {

void Draft::write_chunk(const std::string& blob, int index, std::optional<std::string> bytes) {
  chunks_.push_back({chunk_path(blob, index), std::move(bytes)});
}

int Draft::take_number(const std::string& sequence) {
  const int number = state_.next_in(sequence);
  put(Sequence{sequence, number + 1});
  return number;
}

std::vector<store::Write> Draft::writes() const {
  std::vector<store::Write> all = chunks_;
  for (const Change& change : changes_) all.push_back(write_for(change));
  return all;
}

void Draft::undo() {
  for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
    state_.apply(inverse(*change));
  }
}

void Draft::record_change(Change change) {
  state_.apply(change);
  changes_.push_back(std::move(change));
}

}  // namespace drover::model
