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

  /// Why the next item is not to be taken, if it is not. A call's first always is.
  std::optional<wire::Fault> refusal() const;

 private:
  Totals& totals_;
  const void* connection_;
  std::size_t bytes_ = 0;
};

}  // namespace drover::api
