#include <algorithm>

#include "base/text.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/catalog.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::builtins {

namespace {

/// Reads an `attribute` argument, such as "address.ports.0", from each item.
class Getter {
 public:
  explicit Getter(const Value& attribute, Value fallback = {}) : fallback_(std::move(fallback)) {
    if (!attribute.is_string()) {
      if (!attribute.is_none()) steps_.push_back(attribute);
      return;
    }
    for (const std::string& step : split(attribute.as_string(), '.')) {
      const bool is_index = std::ranges::all_of(step, python::is_digit);
      const std::optional<long long> index = is_index ? parse_integer(step) : std::nullopt;
      steps_.push_back(index ? Value(*index) : Value(step));
    }
  }

  Value operator()(const Value& item) const {
    Value found = resolve(item);
    for (const Value& step : steps_) found = item_of(found, step);
    return is_undefined(found) && !fallback_.is_none() ? fallback_ : found;
  }

 private:
  List steps_;
  Value fallback_;
};

Value comparable(const Value& value, const Value& minds_case) {
  const Value key = resolve_defined(value);
  return key.is_string() && !truth_of(minds_case) ? python::lower(key.as_string()) : key;
}

const Value& subject_of(const Call& call) {
  if (call.positional.empty()) throw Error(ErrorKind::invalid, "{}() needs a list", call.name);
  return call.positional.front();
}

/// Jinja's `map` and `select` take none, or anything else that is false, for an empty list.
List items_or_nothing(const Value& value) {
  return truth_of(value) ? items_of(value) : List();
}

/// Calls the filter or test that the call names at `position`, with the arguments after it.
class Delegate {
 public:
  Delegate(const Call& call, std::size_t position, PluginKind kind)
      : call_(call),
        name_(text_of(call.positional[position])),
        function_(function_named(call.templar.engine(), kind, name_)),
        arguments_(call.positional.begin() + static_cast<std::ptrdiff_t>(position),
                   call.positional.end()) {}

  Value operator()(const Value& item) const {
    List arguments = arguments_;
    arguments.front() = item;
    return invoke(function_, {call_.templar, name_, std::move(arguments), call_.keywords});
  }

 private:
  const Call& call_;
  std::string name_;
  const Function& function_;
  List arguments_;
};

Value map_filter(const Call& call) {
  List items = items_or_nothing(subject_of(call));
  if (items.empty()) return items;
  if (call.positional.size() > 1) {
    std::ranges::transform(items, items.begin(), Delegate(call, 1, PluginKind::filter));
  } else {
    const auto [all, attribute, fallback] = call.bind({"value", "attribute", {"default", nullptr}});
    std::ranges::transform(items, items.begin(), Getter(defined(attribute), fallback));
  }
  return items;
}

Function selecting(bool wanted, bool by_attribute) {
  const auto run = [wanted, by_attribute](const Call& call) {
    List items = items_or_nothing(subject_of(call));
    if (items.empty()) return items;
    if (by_attribute && call.positional.size() < 2) {
      throw Error(ErrorKind::invalid, "{}() needs an attribute's name", call.name);
    }
    const Getter get(by_attribute ? call.positional[1] : Value());
    const std::size_t position = by_attribute ? 2 : 1;
    std::optional<Delegate> test;
    if (call.positional.size() > position) test.emplace(call, position, PluginKind::test);
    std::erase_if(items, [&](const Value& item) {
      return truth_of(test ? (*test)(get(item)) : get(item)) != wanted;
    });
    return items;
  };
  return {run, Sees::lazily};
}

Value sort_filter(const Call& call) {
  const auto [value, is_reversed, minds_case, attribute] =
      call.bind({"value", {"reverse", false}, {"case_sensitive", false}, {"attribute", nullptr}});
  std::vector<Getter> getters;
  if (attribute.is_string()) {
    for (const std::string& one : split(attribute.as_string(), ',')) getters.emplace_back(one);
  } else {
    getters.emplace_back(attribute);
  }
  std::vector<std::pair<Value, Value>> keyed;
  for (const Value& item : items_of(value)) {
    List key;
    for (const Getter& get : getters) key.push_back(comparable(get(item), minds_case));
    keyed.emplace_back(std::move(key), item);
  }
  return python::sorted_by_key(keyed, truth_of(is_reversed));
}

Value dictsort_filter(const Call& call) {
  const auto [value, minds_case, by, is_reversed] =
      call.bind({"value", {"case_sensitive", false}, {"by", "key"}, {"reverse", false}});
  if (by != Value("key") && by != Value("value")) {
    throw Error(ErrorKind::invalid, "dictsort() sorts by 'key' or by 'value'");
  }
  std::vector<std::pair<Value, Value>> keyed;
  for (const auto& [key, item] : entries_of(value)) {
    keyed.emplace_back(comparable(by == Value("key") ? key : item, minds_case),
                       Value::tuple({key, item}));
  }
  return python::sorted_by_key(keyed, truth_of(is_reversed));
}

Value groupby_filter(const Call& call) {
  const auto [value, attribute, fallback, minds_case] =
      call.bind({"value", "attribute", {"default", nullptr}, {"case_sensitive", false}});
  const Getter get(attribute, fallback);
  std::vector<std::pair<Value, Value>> keyed;
  for (const Value& item : items_of(value))
    keyed.emplace_back(comparable(get(item), minds_case), item);
  List groups;
  for (const Value& item : python::sorted_by_key(keyed, false)) {
    if (groups.empty() || !python::equal(comparable(groups.back().as_list()[0], minds_case),
                                         comparable(get(item), minds_case))) {
      groups.push_back(Value::tuple({get(item), List()}));
    }
    groups.back().as_list()[1].as_list().push_back(item);
  }
  return groups;
}

Value unique_filter(const Call& call) {
  const auto [value, minds_case, attribute] =
      call.bind({"value", {"case_sensitive", false}, {"attribute", nullptr}});
  const Getter get(attribute);
  Dict first_with_key;
  List items;
  for (const Value& item : items_of(value)) {
    const Value key = resolve_fully(comparable(get(item), minds_case));
    if (first_with_key.find_key(key)) continue;
    first_with_key.set(key, {});
    items.push_back(item);
  }
  return items;
}

Function extreme(Comparison beats) {
  const auto run = [beats](const Call& call) {
    const auto [value, minds_case, attribute] =
        call.bind({"value", {"case_sensitive", false}, {"attribute", nullptr}});
    const List items = items_of(value);
    if (items.empty()) return undefined("No aggregated item, sequence was empty.");
    const Getter get(attribute);
    return std::ranges::min(items, [&](const Value& left, const Value& right) {
      return python::holds(beats, comparable(get(left), minds_case),
                           comparable(get(right), minds_case));
    });
  };
  return {run, Sees::lazily};
}

Value sum_filter(const Call& call) {
  const auto [value, attribute, start] =
      call.bind({"iterable", {"attribute", nullptr}, {"start", 0}});
  const Getter get(attribute);
  Value total = start;
  for (const Value& item : items_of(value)) {
    total = python::operate(Operator::add, total, resolve_defined(get(item)));
  }
  return total;
}

Value join_filter(const Call& call) {
  const auto [value, separator, attribute] =
      call.bind({"value", {"d", ""}, {"attribute", nullptr}});
  const Getter get(attribute);
  const std::string between = text_of(separator);
  std::vector<std::string> texts;
  std::size_t size = 0;
  for (const Value& item : items_of(value)) {
    size += texts.emplace_back(text_of(get(item))).size() + between.size();
    check_text_size(static_cast<double>(size));
  }
  return join(texts, between);
}

Value first_filter(const Call& call) {
  const List items = items_of(call.bind({"seq"})[0]);
  return items.empty() ? undefined("No first item, sequence was empty.") : items.front();
}

Value last_filter(const Call& call) {
  const List items = items_of(call.bind({"seq"})[0]);
  return items.empty() ? undefined("No last item, sequence was empty.") : items.back();
}

Value length_filter(const Call& call) {
  return length_of(call.bind({"obj"})[0]);
}

Value list_filter(const Call& call) {
  return items_of(call.bind({"value"})[0]);
}

Value items_filter(const Call& call) {
  List pairs;
  for (const auto& [key, item] : entries_of(call.bind({"value"})[0])) {
    pairs.push_back(Value::tuple({key, item}));
  }
  return pairs;
}

Value reverse_filter(const Call& call) {
  const auto [value] = call.bind({"value"});
  return python::slice(value.is_string() ? value : items_of(value), {.step = -1});
}

std::size_t positive_count(const Value& count) {
  if (python::whole_number(count) <= 0) throw Error(ErrorKind::invalid, "the count must be over 0");
  check_list_size(python::real_number(count));
  return static_cast<std::size_t>(python::whole_number(count));
}

Value batch_filter(const Call& call) {
  const auto [value, count, filling] = call.bind({"value", "linecount", {"fill_with", nullptr}});
  const std::size_t size = positive_count(count);
  List rows;
  for (const Value& item : items_of(value)) {
    if (rows.empty() || rows.back().as_list().size() == size) rows.emplace_back(List());
    rows.back().as_list().push_back(item);
  }
  if (!rows.empty() && !filling.is_none()) rows.back().as_list().resize(size, filling);
  return rows;
}

Value slice_filter(const Call& call) {
  const auto [value, given, filling] = call.bind({"value", "slices", {"fill_with", nullptr}});
  const std::size_t count = positive_count(given);
  const List items = items_of(value);
  List columns;
  auto next = items.begin();
  for (std::size_t index = 0; index < count; ++index) {
    const bool is_longer = index < items.size() % count;
    const auto start = next;
    std::advance(next, (items.size() / count) + (is_longer ? 1 : 0));
    columns.emplace_back(List(start, next));
    if (!is_longer && !filling.is_none()) columns.back().as_list().push_back(filling);
  }
  return columns;
}

}  // namespace

Functions sequence_filters() {
  return {{"batch", {batch_filter, Sees::lazily}},
          {"count", {length_filter, Sees::lazily}},
          {"dictsort", {dictsort_filter, Sees::lazily}},
          {"first", {first_filter, Sees::lazily}},
          {"groupby", {groupby_filter, Sees::lazily}},
          {"items", {items_filter, Sees::lazily}},
          {"join", {join_filter, Sees::lazily}},
          {"last", {last_filter, Sees::lazily}},
          {"length", {length_filter, Sees::lazily}},
          {"list", {list_filter, Sees::lazily}},
          {"map", {map_filter, Sees::anything}},
          {"max", extreme(Comparison::greater)},
          {"min", extreme(Comparison::less)},
          {"reject", selecting(false, false)},
          {"rejectattr", selecting(false, true)},
          {"reverse", {reverse_filter, Sees::lazily}},
          {"select", selecting(true, false)},
          {"selectattr", selecting(true, true)},
          {"slice", {slice_filter, Sees::lazily}},
          {"sort", {sort_filter, Sees::lazily}},
          {"sum", {sum_filter, Sees::lazily}},
          {"unique", {unique_filter, Sees::lazily}}};
}

}  // namespace drover::jinja::builtins
