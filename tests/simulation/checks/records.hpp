#pragma once

#include "model/layout.hpp"
#include "simulation/world/world.hpp"

namespace drover::simulation {

/// The model as the store has it. The checks go by this, and not by what the controller says.
class Records {
 public:
  explicit Records(const MemoryStore& store) : store_(store) {}

  /// Of all the model's keys.
  std::string prefix() const {
    const store::Entry* entry = store_.entry_at(std::string(model::catalogue_prefix) + model_name);
    return model::prefix_of(entry == nullptr ? "" : entry->value);
  }

  template <typename Record>
  std::optional<Record> find(const std::string& key) const {
    const store::Entry* entry = store_.entry_at(prefix() + Record::table + "/" + key);
    return entry == nullptr ? std::nullopt : std::optional(decode<Record>(entry->value));
  }

  template <typename Record>
  std::vector<Record> all() const {
    std::vector<Record> records;
    for (const store::Entry& entry : store_.entries_under(prefix() + Record::table + "/")) {
      records.push_back(decode<Record>(entry.value));
    }
    return records;
  }

 private:
  const MemoryStore& store_;
};

}  // namespace drover::simulation
