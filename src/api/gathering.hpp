#pragma once

#include <map>

#include "wire/envelope.hpp"

namespace drover::api {

/// The results of a call that has further items. A small call can ask for any amount, and many can
/// wait at their last item, so all of a connection's count together.
class Gathering {
 public:
  using Totals = std::map<const void*, std::size_t>;

  Gathering(Totals& totals, const void* connection) : totals_(totals), connection_(connection) {}
  Gathering(const Gathering&) = delete;
  Gathering& operator=(const Gathering&) = delete;
  ~Gathering();

  void count(const wire::ItemResult& result);

  /// If no more items are to be taken, fills the results up with the reason. A call's first always
  /// is.
  bool refuses_rest(std::vector<wire::ItemResult>& results, std::size_t items) const;

 private:
  Totals& totals_;
  const void* connection_;
  std::size_t bytes_ = 0;
};

}  // namespace drover::api
