// Lists as sets, and the pairings of Python's itertools. Sets keep the order in which items came.

#include <algorithm>

#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"
#include "jinja/ansible/value_set.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/limits.hpp"

namespace drover::jinja::ansible {

namespace {

/// Jinja's, which folds case. As in Ansible, it minds case once an item is a list or a dict.
Value unique_filter(const Call& call) {
  static const Function jinjas = builtins::sequence_filters().at("unique");
  const auto [input, minds_case, attribute] =
      call.bind({"a", {"case_sensitive", nullptr}, {"attribute", nullptr}});
  const bool has_collections =
      attribute.is_none() && std::ranges::any_of(items_of(input), [](const Value& stored) {
        const Value item = resolve(stored);
        return is_mapping(item) || (item.is_list() && !item.is_tuple());
      });
  if (has_collections && minds_case == Value(false)) {
    throw Error(ErrorKind::invalid,
                "unique cannot fall back to comparing lists and dicts with case_sensitive=False")
        .with_hint("leave that option out, or name an attribute to compare");
  }
  return jinjas.run(
      {call.templar, call.name, {input, has_collections || truth_of(minds_case), attribute}, {}});
}

/// Keeps each item of either list once, if `keeps` says so from the lists that have it.
Function set_operation(bool (*keeps)(bool in_first, bool in_second)) {
  return {[=](const Call& call) {
    const auto [first, second] = call.bind({"a", "b"});
    List items = items_of(first);
    const List others = items_of(second);
    const ValueSet in_first(items);
    const ValueSet in_second(others);
    items.insert(items.end(), others.begin(), others.end());

    ValueSet seen;
    List kept;
    for (const Value& item : items) {
      if (keeps(in_first.contains(item), in_second.contains(item)) && seen.insert(item)) {
        kept.push_back(item);
      }
    }
    return kept;
  }};
}

bool has_all(const Value& whole, const Value& part) {
  const ValueSet members(items_of(whole));
  return std::ranges::all_of(items_of(part),
                             [&](const Value& item) { return members.contains(item); });
}

Value subset_test(const Call& call) {
  const auto [part, whole] = call.bind({"a", "b"});
  return has_all(whole, part);
}

Value superset_test(const Call& call) {
  const auto [whole, part] = call.bind({"a", "b"});
  return has_all(whole, part);
}

Value contains_test(const Call& call) {
  const auto [container, item] = call.bind({"seq", "value"});
  return call.test("in", {item, container});
}

std::vector<List> positional_lists(const Call& call) {
  std::vector<List> lists;
  lists.reserve(call.positional.size());
  for (const Value& argument : call.positional) lists.push_back(items_of(argument));
  return lists;
}

List zip_rows(const std::vector<List>& columns, std::size_t count, const Value& filler) {
  List rows;
  for (std::size_t index = 0; index < count; ++index) {
    List row;
    for (const List& column : columns)
      row.push_back(index < column.size() ? column[index] : filler);
    rows.push_back(Value::tuple(std::move(row)));
  }
  return rows;
}

/// The least and the greatest.
std::pair<std::size_t, std::size_t> extreme_sizes(const std::vector<List>& lists) {
  if (lists.empty()) return {};
  const auto [least, greatest] = std::ranges::minmax_element(
      lists, [](const List& one, const List& other) { return one.size() < other.size(); });
  return {least->size(), greatest->size()};
}

Value zip_filter(const Call& call) {
  const auto [is_strict] = leading_arguments(call, 0).bind({{"strict", false}});
  const std::vector<List> columns = positional_lists(call);
  const auto [shortest, longest] = extreme_sizes(columns);
  if (truth_of(is_strict) && shortest != longest) {
    throw Error(ErrorKind::invalid, "zip() got lists of {} and of {} items", shortest, longest);
  }
  return zip_rows(columns, shortest, nullptr);
}

Value zip_longest_filter(const Call& call) {
  const auto [filler] = leading_arguments(call, 0).bind({{"fillvalue", nullptr}});
  const std::vector<List> columns = positional_lists(call);
  return zip_rows(columns, extreme_sizes(columns).second, filler);
}

std::size_t checked_count(const Value& count) {
  if (count.as_int() < 0) throw Error(ErrorKind::invalid, "a count cannot be negative");
  check_list_size(static_cast<double>(count.as_int()));
  return static_cast<std::size_t>(count.as_int());
}

Value product_filter(const Call& call) {
  const auto [repeat] = leading_arguments(call, 0).bind({{"repeat", 1}});
  const std::vector<List> factors = positional_lists(call);
  const std::size_t width = factors.size() * checked_count(repeat);
  if (width > 0 && extreme_sizes(factors).first == 0) return List();
  std::size_t count = 1;
  for (std::size_t column = 0; column < width; ++column) {
    count *= factors[column % factors.size()].size();
    check_list_size(static_cast<double>(count) * static_cast<double>(width));
  }

  // A row's number, written with a digit for each factor, says which items it has.
  List rows;
  for (std::size_t number = 0; number < count; ++number) {
    List row(width);
    std::size_t digits = number;
    for (std::size_t column = width; column-- > 0;) {
      const List& factor = factors[column % factors.size()];
      row[column] = factor[digits % factor.size()];
      digits /= factor.size();
    }
    rows.push_back(Value::tuple(std::move(row)));
  }
  return rows;
}

Value permutations_filter(const Call& call) {
  const auto [input, length] = call.bind({"iterable", {"r", nullptr}});
  const List items = items_of(input);
  const std::size_t width = length.is_none() ? items.size() : checked_count(length);
  if (width > items.size()) return List();
  auto cells = static_cast<double>(width);
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index < width) cells *= static_cast<double>(items.size() - index);
    order.push_back(index);
  }
  check_list_size(cells);

  List rows;
  for (bool has_more = true; has_more; has_more = std::ranges::next_permutation(order).found) {
    List row;
    for (std::size_t column = 0; column < width; ++column) row.push_back(items[order[column]]);
    rows.push_back(Value::tuple(std::move(row)));
    // This skips the orders that differ only in the unused tail.
    std::reverse(order.begin() + static_cast<std::ptrdiff_t>(width), order.end());
  }
  return rows;
}

Value combinations_filter(const Call& call) {
  const auto [input, length] = call.bind({"iterable", "r"});
  const List items = items_of(input);
  const std::size_t width = checked_count(length);
  if (width > items.size()) return List();
  auto cells = static_cast<double>(width);
  for (std::size_t taken = 0; taken < std::min(width, items.size() - width); ++taken) {
    cells *= static_cast<double>(items.size() - taken) / static_cast<double>(taken + 1);
  }
  check_list_size(cells);

  std::vector<char> chosen(width, 1);
  chosen.resize(items.size());
  List rows;
  for (bool has_more = true; has_more; has_more = std::ranges::prev_permutation(chosen).found) {
    List row;
    for (std::size_t index = 0; index < items.size(); ++index) {
      if (chosen[index]) row.push_back(items[index]);
    }
    rows.push_back(Value::tuple(std::move(row)));
  }
  return rows;
}

}  // namespace

Functions sequence_filters() {
  return {
      {"combinations", {combinations_filter, Sees::lazily}},
      {"difference", set_operation([](bool first, bool second) { return first && !second; })},
      {"intersect", set_operation([](bool first, bool second) { return first && second; })},
      {"permutations", {permutations_filter, Sees::lazily}},
      {"product", {product_filter, Sees::lazily}},
      {"symmetric_difference",
       set_operation([](bool first, bool second) { return first != second; })},
      {"union", set_operation([](bool first, bool second) { return first || second; })},
      {"unique", {unique_filter, Sees::lazily}},
      {"zip", {zip_filter, Sees::lazily}},
      {"zip_longest", {zip_longest_filter, Sees::lazily}},
  };
}

Functions sequence_tests() {
  return {
      {"contains", {contains_test, Sees::lazily}},   {"issubset", {subset_test, Sees::lazily}},
      {"issuperset", {superset_test, Sees::lazily}}, {"subset", {subset_test, Sees::lazily}},
      {"superset", {superset_test, Sees::lazily}},
  };
}

}  // namespace drover::jinja::ansible
