#include "store/limits.hpp"

#include <set>
#include <string_view>

namespace drover::store {

void check_limits(const Transaction& transaction) {
  const std::size_t operations = std::max(transaction.conditions.size(), transaction.writes.size());
  if (operations > most_operations) {
    throw Error(ErrorKind::limit, "a transaction has {} operations, and the store takes {}",
                operations, most_operations);
  }

  std::size_t bytes = 0;
  for (const Condition& condition : transaction.conditions) bytes += condition.key.size();
  std::set<std::string_view> written;
  for (const auto& [key, value] : transaction.writes) {
    if (key.empty()) throw Error(ErrorKind::invalid, "a transaction writes an empty key");
    if (!written.insert(key).second) {
      throw Error(ErrorKind::invalid, "a transaction writes '{}' twice", key);
    }
    bytes += key.size() + (value ? value->size() : 0);
  }
  if (bytes > most_bytes) {
    throw Error(ErrorKind::limit, "a transaction has {} bytes, and the store takes {}", bytes,
                most_bytes);
  }
}

std::int64_t size_in_history(const Write& write) {
  constexpr std::size_t overhead = 256;
  const std::size_t value_size = write.value ? write.value->size() : 0;
  return static_cast<std::int64_t>(overhead + write.key.size() + value_size);
}

}  // namespace drover::store
