#pragma once

#include <unordered_set>

#include "jinja/functions.hpp"

namespace drover::jinja::ansible {

/// Unlike Python's set, it also hashes lists and dicts. It evaluates what it is given.
class ValueSet {
 public:
  ValueSet() = default;
  explicit ValueSet(const List& items) {
    for (const Value& item : items) insert(item);
  }

  /// False if an equal one was there.
  bool insert(const Value& item) { return members_.insert(comparable(item)).second; }
  bool contains(const Value& item) const { return members_.contains(comparable(item)); }

 private:
  struct Hash {
    std::size_t operator()(const Value& value) const { return value.hash(); }
  };

  static Value comparable(const Value& item) {
    Value plain = resolve_fully(item);
    if (!plain.is_object() || is_omit(plain)) return plain;
    return Value::tuple({plain.type_name(), text_of(plain)});  // Equal dates are not one object.
  }

  std::unordered_set<Value, Hash> members_;
};

}  // namespace drover::jinja::ansible
