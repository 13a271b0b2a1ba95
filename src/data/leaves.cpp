#include "data/leaves.hpp"

namespace drover::data {

Value map_leaves(const Value& value, const std::function<Value(const Value&)>& change) {
  if (value.is_list()) {
    List items;
    for (const Value& item : value.as_list()) items.push_back(map_leaves(item, change));
    return items;
  }
  if (value.is_dict()) {
    Dict entries;
    for (const auto& [key, item] : value.as_dict()) entries.set(key, map_leaves(item, change));
    return entries;
  }
  return change(value);
}

}  // namespace drover::data
