#pragma once

#include <functional>

#include "simulation/world/stage.hpp"
#include "store/store.hpp"

namespace drover::simulation {

/// Every error that a stand-in makes on purpose has this in its message.
constexpr const char* injected = "injected fault";

/// A store in memory whose calls take time and may fail. The checks read it without either.
class MemoryStore final : public store::Store {
 public:
  explicit MemoryStore(Stage& stage) : stage_(stage) {}

  Task<std::optional<store::Entry>> get(std::string key) override;
  Task<store::Listing> list(std::string prefix, store::Detail detail) override;
  Task<std::optional<store::Revision>> commit(store::Transaction transaction) override;
  Task<store::Feed> changes(std::string prefix, store::Revision after) override;

  const store::Entry* entry_at(const std::string& key) const;
  std::vector<store::Entry> entries_under(const std::string& prefix) const;

  /// Whether a caller has yet to hear how a commit or a read went.
  bool is_busy() const { return calls_under_way_ > 0; }

  /// Sees each transaction just after it is applied.
  std::function<void(const std::vector<store::Write>&)> on_commit;

 private:
  std::shared_ptr<void> count_as_under_way();
  Task<void> await_read();
  std::optional<store::Revision> apply(const store::Transaction& transaction);

  Stage& stage_;
  std::map<std::string, store::Entry> entries_;
  store::Revision revision_ = 0;
  int calls_under_way_ = 0;
  std::vector<store::Change> history_;
  std::map<std::string, async::Signal> changed_under_;
};

}  // namespace drover::simulation
