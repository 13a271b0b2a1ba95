#include "jinja/python/methods.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/operators.hpp"

namespace drover::jinja::python {

namespace {

List::iterator find_equal(List& items, const Value& wanted, std::ptrdiff_t start = 0) {
  const auto found = std::find_if(items.begin() + start, items.end(),
                                  [&](const Value& item) { return equal(item, wanted); });
  if (found == items.end()) throw Error(ErrorKind::invalid, "the value is not in the list");
  return found;
}

/// Counted from the end if it is negative, and at most the size.
std::ptrdiff_t position_within(const List& items, const Value& index) {
  const std::int64_t position = whole_number(index);
  return std::clamp<std::int64_t>(position < 0 ? position + std::ssize(items) : position, 0,
                                  std::ssize(items));
}

List::iterator existing_position(List& items, const Value& index) {
  const std::int64_t position = whole_number(index);
  if (position < -std::ssize(items) || position >= std::ssize(items)) {
    throw Error(ErrorKind::invalid, "list index out of range");
  }
  return items.begin() + position_within(items, index);
}

Value list_index(const Call& call) {
  const auto [self, wanted, start] = call.bind({"self", "value", {"start", 0}});
  List& items = self.as_list();
  return find_equal(items, wanted, position_within(items, start)) - items.begin();
}

Value list_count(const Call& call) {
  const auto [self, wanted] = call.bind({"self", "value"});
  return std::ranges::count_if(self.as_list(),
                               [&](const Value& item) { return equal(item, wanted); });
}

Value list_append(const Call& call) {
  const auto [self, item] = call.bind({"self", "object"});
  check_list_size(static_cast<double>(self.as_list().size() + 1));
  self.as_list().push_back(item);
  return {};
}

Value list_extend(const Call& call) {
  const auto [self, iterable] = call.bind({"self", "iterable"});
  const List more = items_of(iterable);
  check_list_size(static_cast<double>(self.as_list().size() + more.size()));
  self.as_list().insert(self.as_list().end(), more.begin(), more.end());
  return {};
}

Value list_insert(const Call& call) {
  const auto [self, index, item] = call.bind({"self", "index", "object"});
  check_list_size(static_cast<double>(self.as_list().size() + 1));
  self.as_list().insert(self.as_list().begin() + position_within(self.as_list(), index), item);
  return {};
}

Value list_remove(const Call& call) {
  const auto [self, item] = call.bind({"self", "value"});
  self.as_list().erase(find_equal(self.as_list(), item));
  return {};
}

Value list_pop(const Call& call) {
  const auto [self, index] = call.bind({"self", {"index", -1}});
  const auto position = existing_position(self.as_list(), index);
  Value item = *position;
  self.as_list().erase(position);
  return item;
}

Value list_set(const Call& call) {
  const auto [self, index, item] = call.bind({"self", "index", "value"});
  *existing_position(self.as_list(), index) = item;
  return {};
}

Value list_reverse(const Call& call) {
  std::ranges::reverse(call.bind({"self"})[0].as_list());
  return {};
}

Value list_sort(const Call& call) {
  const auto [self, is_reversed] = call.bind({"self", {"reverse", false}});
  std::vector<std::pair<Value, Value>> keyed;
  for (const Value& item : self.as_list()) keyed.emplace_back(item, item);
  self.as_list() = sorted_by_key(keyed, truth_of(is_reversed));
  return {};
}

Value container_copy(const Call& call) {
  const auto [self] = call.bind({"self"});
  return private_copy(self);  // Python's is shallow, but Ansible's is not.
}

Value container_clear(const Call& call) {
  const auto [self] = call.bind({"self"});
  if (self.is_list()) {
    self.as_list().clear();
  } else {
    self.as_dict() = {};
  }
  return {};
}

Value dict_keys(const Call& call) {
  return items_of(call.bind({"self"})[0]);
}

Value dict_values(const Call& call) {
  List values;
  for (const auto& [key, item] : entries_of(call.bind({"self"})[0])) values.push_back(item);
  return values;
}

Value dict_items(const Call& call) {
  List pairs;
  for (const auto& [key, item] : entries_of(call.bind({"self"})[0])) {
    pairs.push_back(Value::tuple({key, item}));
  }
  return pairs;
}

Value dict_get(const Call& call) {
  const auto [self, key, fallback] = call.bind({"self", "key", {"default", nullptr}});
  return contains(self, key) ? item_of(self, key) : fallback;
}

Value dict_update(const Call& call) {
  if (call.positional.size() > 2) throw Error(ErrorKind::invalid, "update() takes one mapping");
  const Value source = call.positional.size() == 2 ? call.positional[1] : Value();
  call.positional[0].as_dict().update(make_dict(source, call.keywords));
  return {};
}

Value dict_set(const Call& call) {
  const auto [self, key, item] = call.bind({"self", "key", "value"});
  self.as_dict().set(as_key(key), item);
  return {};
}

Value dict_setdefault(const Call& call) {
  const auto [self, key, item] = call.bind({"self", "key", {"default", nullptr}});
  if (!contains(self, key)) self.as_dict().set(as_key(key), item);
  return item_of(self, key);
}

Value dict_pop(const Call& call) {
  const auto [self, key, fallback] = call.bind({"self", "key", {"default", nullptr}});
  if (!contains(self, key)) {
    if (call.positional.size() > 2) return fallback;
    throw Error(ErrorKind::invalid, "pop() found no key {}", repr_of(key));
  }
  Value item = *self.as_dict().find_key(as_key(key));
  self.as_dict().erase(as_key(key));
  return item;
}

Value dict_popitem(const Call& call) {
  const auto [self] = call.bind({"self"});
  if (self.as_dict().empty()) throw Error(ErrorKind::invalid, "popitem(): dictionary is empty");
  const auto [key, item] = *std::prev(self.as_dict().end());
  self.as_dict().erase(key);
  return Value::tuple({key, item});
}

Value dict_fromkeys(const Call& call) {
  const auto [self, keys, item] = call.bind({"self", "iterable", {"value", nullptr}});
  Dict entries;
  for (const Value& key : items_of(keys)) entries.set(as_key(resolve_defined(key)), item);
  return entries;
}

Value number_is_integer(const Call& call) {
  const double number = real_number(call.bind({"self"})[0]);
  return std::isfinite(number) && std::trunc(number) == number;
}

Value number_bit_length(const Call& call) {
  return std::bit_width(
      static_cast<std::uint64_t>(std::abs(whole_number(with_sign(call.bind({"self"})[0], -1)))));
}

const Functions& sequence_readers() {
  static const Functions table{{"count", {list_count, Sees::lazily}},
                               {"index", {list_index, Sees::lazily}},
                               {"copy", {container_copy, Sees::lazily}}};
  return table;
}

const Functions& list_changers() {
  static const Functions table{
      {"append", {list_append, Sees::anything}},  {"clear", {container_clear, Sees::lazily}},
      {"extend", {list_extend, Sees::lazily}},    {"insert", {list_insert, Sees::anything}},
      {"pop", {list_pop, Sees::lazily}},          {"remove", {list_remove, Sees::lazily}},
      {"reverse", {list_reverse, Sees::lazily}},  {"sort", {list_sort, Sees::lazily}},
      {"__setitem__", {list_set, Sees::anything}}};
  return table;
}

const Functions& mapping_readers() {
  static const Functions table{
      {"copy", {container_copy, Sees::lazily}}, {"fromkeys", {dict_fromkeys, Sees::lazily}},
      {"get", {dict_get, Sees::anything}},      {"items", {dict_items, Sees::lazily}},
      {"keys", {dict_keys, Sees::lazily}},      {"values", {dict_values, Sees::lazily}}};
  return table;
}

const Functions& dict_changers() {
  static const Functions table{
      {"clear", {container_clear, Sees::lazily}}, {"pop", {dict_pop, Sees::anything}},
      {"popitem", {dict_popitem, Sees::lazily}},  {"setdefault", {dict_setdefault, Sees::anything}},
      {"update", {dict_update, Sees::lazily}},    {"__setitem__", {dict_set, Sees::anything}}};
  return table;
}

const Functions& number_readers() {
  static const Functions table{{"bit_length", {number_bit_length}},
                               {"is_integer", {number_is_integer}}};
  return table;
}

}  // namespace

const Function* find_method(const Value& receiver, std::string_view name) {
  const auto in = [&](const Functions& table) {
    const auto found = table.find(name);
    return found == table.end() ? nullptr : &found->second;
  };
  if (receiver.is_string()) return in(string_methods());
  if (is_number(receiver)) return in(number_readers());
  if (receiver.is_list()) {
    const Function* reader = in(sequence_readers());
    return reader || receiver.is_tuple() ? reader : in(list_changers());
  }
  if (!is_mapping(receiver)) return nullptr;
  const Function* reader = in(mapping_readers());
  return reader || !receiver.is_dict() ? reader : in(dict_changers());
}

bool changes_in_place(std::string_view name) {
  return list_changers().contains(name) || dict_changers().contains(name);
}

Dict make_dict(const Value& source, const Dict& keywords) {
  Dict entries;
  if (is_mapping(source)) {
    entries = entries_of(source);
  } else if (!source.is_none()) {
    for (const Value& item : items_of(source)) {
      const List pair = items_of(item);
      if (pair.size() != 2) {
        throw Error(ErrorKind::invalid, "a dictionary is made of pairs, but an item has length {}",
                    pair.size());
      }
      entries.set(as_key(resolve_defined(pair[0])), pair[1]);
    }
  }
  entries.update(keywords);
  return entries;
}

}  // namespace drover::jinja::python
