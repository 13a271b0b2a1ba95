#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/python_random.hpp"
#include "jinja/ansible/tables.hpp"
#include "jinja/python/large_integer.hpp"

namespace drover::jinja::ansible {

namespace {

bool has_items(const Value& value) {
  return value.is_list() || value.is_string() || is_mapping(value);
}

/// Python's `randrange`. It counts without a sign, so that no width overflows.
std::int64_t draw_from_range(PythonRandom& random, std::int64_t start, std::int64_t end,
                             std::int64_t step) {
  if (step > 0 ? start >= end : start <= end) {
    throw Error(ErrorKind::invalid, "empty range for random: from {} to {}", start, end);
  }
  const auto first = static_cast<std::uint64_t>(start);
  const auto stride = static_cast<std::uint64_t>(step);
  const std::uint64_t width = static_cast<std::uint64_t>(end) - first;
  const std::uint64_t count = (step > 0 ? (width - 1) / stride : (-width - 1) / -stride) + 1;
  return static_cast<std::int64_t>(first + (stride * random.below(count)));
}

Value random_filter(const Call& call) {
  const auto [end, start, step, seed] =
      call.bind({"end", {"start", nullptr}, {"step", nullptr}, {"seed", nullptr}});
  PythonRandom random(seed);
  if (end.is_int()) {
    return draw_from_range(random, truth_of(start) ? start.as_int() : 0, end.as_int(),
                           truth_of(step) ? step.as_int() : 1);
  }
  if (python::is_large_integer(end)) {
    if (truth_of(start) || truth_of(step)) {
      throw Error(ErrorKind::limit, "random takes no start or step with an end beyond 64 bits");
    }
    return python::draw_large_integer(end, [&](int count) { return random.bits(count); });
  }
  if (!has_items(end)) {
    throw Error(ErrorKind::invalid, "random can only be used on sequences and integers");
  }
  if (truth_of(start) || truth_of(step)) {
    throw Error(ErrorKind::invalid, "start and step can only be used with integer values");
  }
  const List items = items_of(end);
  if (items.empty()) throw Error(ErrorKind::invalid, "Cannot choose from an empty sequence");
  return items[random.below(items.size())];
}

Value shuffle_filter(const Call& call) {
  const auto [input, seed] = call.bind({"mylist", {"seed", nullptr}});
  if (!has_items(input)) return input;
  PythonRandom random(truth_of(seed) ? seed : Value());
  List items = items_of(input);
  for (std::size_t left = items.size(); left > 1; --left) {
    std::swap(items[left - 1], items[random.below(left)]);
  }
  return items;
}

}  // namespace

Functions random_filters() {
  return {{"random", {random_filter, Sees::lazily}}, {"shuffle", {shuffle_filter, Sees::lazily}}};
}

}  // namespace drover::jinja::ansible
