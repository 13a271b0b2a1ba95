#pragma once

#include <algorithm>
#include <cmath>

#include "data/python.hpp"

namespace drover::data {

/// A dict's entries as a writer takes them. Keys that have no order between them stay as they are.
inline std::vector<const Dict::Entry*> entries_in_order(const Dict& dict, bool sorted) {
  std::vector<const Dict::Entry*> entries;
  std::size_t strings = 0;
  std::size_t numbers = 0;
  for (const Dict::Entry& entry : dict) {
    entries.push_back(&entry);
    const Value& key = entry.first;
    if (key.is_string()) ++strings;
    if (key.is_int() || key.is_bool() || (key.is_real() && !std::isnan(key.as_real()))) ++numbers;
  }
  if (sorted && std::max(strings, numbers) == entries.size()) {
    std::ranges::sort(entries, [](const Dict::Entry* left, const Dict::Entry* right) {
      return std::is_lt(compare(left->first, right->first));
    });
  }
  return entries;
}

}  // namespace drover::data
