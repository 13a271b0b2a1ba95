#include <algorithm>
#include <list>

#include "data/python.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/operators.hpp"

namespace drover::jinja::python {

namespace {

std::optional<std::partial_ordering> order_of_instances(const Value& left, const Value& right) {
  if (const auto* instance = left.object_of<Instance>()) return instance->compare(right);
  const auto* instance = right.object_of<Instance>();
  const auto reflected = instance ? instance->compare(left) : std::nullopt;
  return reflected ? std::optional(0 <=> *reflected) : std::nullopt;
}

bool mappings_are_equal(const Dict& left, const Dict& right) {
  return left.size() == right.size() && std::ranges::all_of(left, [&](const Dict::Entry& entry) {
           const Value* other = right.find_key(entry.first);
           return other != nullptr && equal(entry.second, *other);
         });
}

bool resolved_are_equal(const Value& left, const Value& right) {
  if (left.is_list() && right.is_list()) {
    check_stack();
    return left.is_tuple() == right.is_tuple() &&
           std::ranges::equal(left.as_list(), right.as_list(), equal);
  }
  if (is_mapping(left) && is_mapping(right)) {
    check_stack();
    return mappings_are_equal(entries_of(left), entries_of(right));
  }
  if (const auto ordering = order_of_instances(left, right)) return *ordering == 0;
  return left == right;
}

}  // namespace

Value as_key(const Value& value) {
  if ((value.is_list() && !value.is_tuple()) || is_mapping(value)) {
    throw Error(ErrorKind::invalid, "unhashable type: '{}'", value.type_name());
  }
  return resolve_fully(value);
}

bool equal(const Value& left, const Value& right) {
  if (!left.is_object() && !right.is_object()) return resolved_are_equal(left, right);
  return resolved_are_equal(resolve_defined(left), resolve_defined(right));
}

std::partial_ordering order(const Value& left, const Value& right) {
  const Value first = resolve_defined(left);
  const Value second = resolve_defined(right);
  if (first.is_list() && second.is_list()) {
    check_stack();
    const auto [here, there] = std::ranges::mismatch(first.as_list(), second.as_list(), equal);
    if (here != first.as_list().end() && there != second.as_list().end()) {
      return order(*here, *there);
    }
    return first.as_list().size() <=> second.as_list().size();
  }
  if (const auto ordering = order_of_instances(first, second)) return *ordering;
  if ((is_number(first) && is_number(second)) || (first.is_string() && second.is_string())) {
    return data::compare(first, second);
  }
  Error error(ErrorKind::invalid, "'<' not supported between instances of '{}' and '{}'",
              first.type_name(), second.type_name());
  if (!is_number(first) && !is_number(second)) throw std::move(error);
  throw std::move(error).with_hint("make a number of the other with | int, or use 'is version'");
}

bool contains(const Value& container, const Value& item) {
  const Value holder = resolve_defined(container);
  if (holder.is_list()) {
    return std::ranges::any_of(holder.as_list(),
                               [&](const Value& own) { return equal(own, item); });
  }
  const Value wanted = resolve_defined(item);
  if (holder.is_dict()) return holder.as_dict().find_key(as_key(wanted)) != nullptr;
  if (const auto* mapping = holder.object_of<Mapping>()) {
    return wanted.is_string() && mapping->find(wanted.as_string());
  }
  if (!holder.is_string()) {
    throw Error(ErrorKind::invalid, "argument of type '{}' is not iterable", holder.type_name());
  }
  if (!wanted.is_string()) {
    throw Error(ErrorKind::invalid, "'in <string>' requires string as left operand, not {}",
                wanted.type_name());
  }
  return holder.as_string().find(wanted.as_string()) != std::string::npos;
}

bool holds(Comparison comparison, const Value& left, const Value& right) {
  switch (comparison) {
    case Comparison::equal:
      return equal(left, right);
    case Comparison::unequal:
      return !equal(left, right);
    case Comparison::less:
      return order(left, right) < 0;
    case Comparison::at_most:
      return order(left, right) <= 0;
    case Comparison::greater:
      return order(left, right) > 0;
    case Comparison::at_least:
      return order(left, right) >= 0;
    case Comparison::in:
      return contains(right, left);
    case Comparison::not_in:
      break;
  }
  return !contains(right, left);
}

List sorted_by_key(const std::vector<std::pair<Value, Value>>& keys_and_items, bool is_reversed) {
  // A list's sort is stable, and stays in bounds when a NaN leaves the keys without an order.
  std::list<std::pair<Value, Value>> sorted(keys_and_items.begin(), keys_and_items.end());
  sorted.sort([&](const auto& left, const auto& right) {
    const std::partial_ordering ordering = order(left.first, right.first);
    return is_reversed ? ordering > 0 : ordering < 0;
  });
  List items;
  items.reserve(keys_and_items.size());
  for (auto& [key, item] : sorted) items.push_back(std::move(item));
  return items;
}

}  // namespace drover::jinja::python
