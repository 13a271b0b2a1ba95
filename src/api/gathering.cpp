#include "api/gathering.hpp"

#include "api/limits.hpp"

namespace drover::api {

Gathering::~Gathering() {
  if (bytes_ == 0) return;
  totals_[connection_] -= bytes_;
  if (totals_[connection_] == 0) totals_.erase(connection_);
}

void Gathering::count(const wire::ItemResult& result) {
  const std::size_t bytes = encode(result).size();
  bytes_ += bytes;
  totals_[connection_] += bytes;
}

bool Gathering::refuses_rest(std::vector<wire::ItemResult>& results, std::size_t items) const {
  if (bytes_ == 0 || totals_.at(connection_) <= most_bytes_gathered) return false;
  const Error excess(ErrorKind::limit,
                     "not done, since earlier items' results may have at most {} MB",
                     most_bytes_gathered >> 20U);
  results.resize(items, {.error = wire::Fault::of(excess)});
  return true;
}

}  // namespace drover::api
