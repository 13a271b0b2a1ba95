#pragma once

#include <functional>
#include <list>
#include <vector>

namespace drover {

/// Items with equal keys keep their order. Clang 19 warns inside libstdc++ 12's `stable_sort`.
template <typename Item, typename Key>
void sort_stably(std::vector<Item>& items, Key key) {
  std::list<Item> sorted(std::move_iterator(items.begin()), std::move_iterator(items.end()));
  sorted.sort([&](const Item& left, const Item& right) {
    return std::invoke(key, left) < std::invoke(key, right);
  });
  items.assign(std::move_iterator(sorted.begin()), std::move_iterator(sorted.end()));
}

}  // namespace drover
