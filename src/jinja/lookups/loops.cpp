// Lookups that only rearrange their terms: the `with_` loops.

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "jinja/limits.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja::lookup {
namespace {

void append_flattened(List& flat, const Value& term) {
  if (!term.is_list()) return flat.push_back(term);
  flat.insert(flat.end(), term.as_list().begin(), term.as_list().end());
}

List flattened(const List& terms) {
  List flat;
  for (const Value& term : terms) append_flattened(flat, term);
  return flat;
}

std::vector<List> columns_of(const List& terms) {
  std::vector<List> columns;
  for (const Value& term : terms) {
    const bool has_items = term.is_list() || term.is_dict() || term.is_string();
    columns.push_back(has_items ? items_of(term) : List{term});
  }
  return columns;
}

/// "[START-]END[/STRIDE][:FORMAT]"
bool take_short_sequence(const std::string& term, Options& options) {
  const data::Regex form(R"((?:(0?x?[0-9a-f]+)-)?(0?x?[0-9a-f]+)(?:/(0?x?[0-9a-f]+))?(?::(.+))?)",
                         {.ignore_case = true});
  const auto found = form.full_match(term);
  if (!found) return false;
  std::size_t group = 0;
  for (const char* name : {"start", "end", "stride", "format"}) {
    if (const auto given = found->groups[++group]) options.set(name, *given);
  }
  return true;
}

void take_sequence_term(const Value& term, Options& options) {
  if (!term.is_dict() && take_short_sequence(text_of(term), options)) return;
  List unknown;
  for (const auto& [key, value] : term.is_dict() ? term.as_dict() : data::parse_key_values(term)) {
    const std::string name = text_of(key);
    if (options.has(name)) {
      options.set(name, value);
    } else {
      unknown.push_back(name == "_raw_params" ? value : key);
    }
  }
  if (unknown.empty()) return;
  throw Error(ErrorKind::invalid, "unrecognized arguments to with_sequence: {}",
              data::to_repr(unknown))
      .with_hint("it takes start, end, count, stride and format");
}

Value formatted_number(const Call& call, const std::string& format, std::int64_t number) {
  if (format == "%d") return std::to_string(number);
  try {
    if (std::ranges::count(format, '%') == 1) return call.filter("format", {format, number});
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::limit) throw;
  }
  throw Error(ErrorKind::invalid, "bad formatting string: {}", format);
}

void append_sequence(const Call& call, const Options& options, List& numbers) {
  const bool has_count = !options.get("count").is_none();
  if (has_count == !options.get("end").is_none()) {
    throw Error(ErrorKind::invalid, "{} in with_sequence",
                has_count ? "can't specify both count and end" : "must specify count or end");
  }
  // Wide enough that nothing below can overflow.
  const __int128 start = options.integer("start");
  const __int128 stride = options.integer("stride");
  const __int128 given = options.integer(has_count ? "count" : "end");
  if (stride == 0 || (has_count && given == 0)) return;
  const __int128 end = has_count ? start + (given * stride) - 1 : given;
  if (stride > 0 && end < start) {
    throw Error(ErrorKind::invalid, "to count backwards make stride negative");
  }
  if (stride < 0 && end > start) {
    throw Error(ErrorKind::invalid, "to count forward don't make stride negative");
  }
  const __int128 steps = (end - start) / stride;
  check_list_size(static_cast<double>(steps) + static_cast<double>(numbers.size()));
  const std::string format = options.text("format");
  for (__int128 step = 0; step <= steps; ++step) {
    numbers.push_back(
        formatted_number(call, format, static_cast<std::int64_t>(start + (step * stride))));
  }
}

bool was_skipped(const Value& result) {
  const Value* skipped = result.find("skipped");
  return skipped != nullptr && data::is_truthy(*skipped);
}

/// Takes the list at the end of the keys out of `element`. The errors show no values, since the
/// elements are often users with their passwords.
List take_subelements(Dict& element, const std::vector<std::string>& keys, bool skips_missing) {
  Dict* holder = &element;
  for (const std::string& key : keys) {
    const Value* found = holder->find(key);
    const bool is_last = &key == &keys.back();
    if (skips_missing && (found == nullptr || (!is_last && !found->is_dict()))) break;
    if (found == nullptr) {
      throw Error(ErrorKind::invalid, "could not find '{}' key in iterated item", key)
          .with_hint("to pass over such items, add the third term {{skip_missing: true}}");
    }
    if (is_last ? !found->is_list() : !found->is_dict()) {
      throw Error(ErrorKind::invalid, "the key '{}' should point to a {}, not a {}", key,
                  is_last ? "list" : "dictionary", found->type_name());
    }
    if (is_last) {
      List taken = found->as_list();
      holder->erase(key);
      return taken;
    }
    const Value copy = Dict(found->as_dict());
    holder->set(key, copy);
    holder = &copy.as_dict();
  }
  return {};
}

/// Returns the flag `skip_missing`.
bool check_subelements_terms(const Call& call) {
  const List& terms = call.positional;
  const auto misuse = [](const char* detail) {
    return Error(ErrorKind::invalid, "subelements lookup expects a list of two or three items{}",
                 detail);
  };
  if (terms.size() < 2 || terms.size() > 3) throw misuse("");
  if (!terms[1].is_string()) {
    throw misuse(": first a dict or a list, second a string that names the subkey");
  }
  if (terms.size() == 3 && !terms[2].is_dict()) {
    throw misuse(": the optional third item must be a dict with the flag skip_missing");
  }
  const Dict flags = terms.size() == 3 ? terms[2].as_dict() : call.keywords;
  return Options({call.templar, call.name, {}, flags}, {{"skip_missing", false}})
      .flag("skip_missing");
}

}  // namespace

Value list(const Call& call) {
  return call.positional;
}

Value items(const Call& call) {
  return flattened(call.positional);
}

Value indexed_items(const Call& call) {
  List pairs;
  for (const Value& item : flattened(call.positional)) {
    pairs.emplace_back(List{pairs.size(), item});
  }
  return pairs;
}

Value dict(const Call& call) {
  List entries;
  for (const Value& term : call.positional) {
    if (!term.is_dict()) {
      throw Error(ErrorKind::invalid, "with_dict expects a dict, not a {}", term.type_name());
    }
    for (const auto& [key, value] : term.as_dict()) {
      entries.emplace_back(Dict{{"key", key}, {"value", value}});
    }
  }
  return entries;
}

Value random_choice(const Call& call) {
  if (call.positional.empty()) return List();
  std::random_device source;
  std::uniform_int_distribution<std::size_t> index(0, call.positional.size() - 1);
  return List{call.positional[index(source)]};
}

Value nested(const Call& call) {
  if (call.positional.empty()) {
    throw Error(ErrorKind::invalid, "with_nested requires at least one element in the nested list");
  }
  List rows(1, Value(List()));
  double cells = 0;
  for (const List& column : columns_of(call.positional)) {
    List longer;
    for (const Value& row : rows) {
      for (const Value& item : column) {
        longer.emplace_back(List(row.as_list()));
        append_flattened(longer.back().as_list(), item);
        cells += static_cast<double>(std::max<std::size_t>(longer.back().as_list().size(), 1));
        check_list_size(cells);
      }
    }
    rows = std::move(longer);
  }
  return rows;
}

Value together(const Call& call) {
  if (call.positional.empty()) {
    throw Error(ErrorKind::invalid, "with_together requires at least one element in each list");
  }
  const std::vector<List> columns = columns_of(call.positional);
  std::size_t longest = 0;
  for (const List& column : columns) longest = std::max(longest, column.size());
  check_list_size(static_cast<double>(longest) * static_cast<double>(columns.size()));
  List rows;
  for (std::size_t index = 0; index < longest; ++index) {
    List row;
    for (const List& column : columns) {
      append_flattened(row, index < column.size() ? column[index] : Value());
    }
    rows.emplace_back(std::move(row));
  }
  return rows;
}

Value sequence(const Call& call) {
  const Options given(call,
                      {{"start", 1}, {"end", {}}, {"count", {}}, {"stride", 1}, {"format", "%d"}});
  List numbers;
  if (call.positional.empty() && !call.keywords.empty()) append_sequence(call, given, numbers);
  for (const Value& term : call.positional) {
    Options options = given;
    take_sequence_term(term, options);
    append_sequence(call, options, numbers);
  }
  return numbers;
}

Value subelements(const Call& call) {
  const bool skips_missing = check_subelements_terms(call);
  const Value& given = call.positional[0];
  if (was_skipped(given)) return List();
  List elements;
  if (given.is_dict()) {
    for (const auto& entry : given.as_dict()) elements.push_back(entry.second);
  } else {
    append_flattened(elements, given);
  }

  const std::vector<std::string> keys = split(call.positional[1].as_string(), '.');
  List pairs;
  for (const Value& element : elements) {
    if (!element.is_dict()) {
      throw Error(ErrorKind::invalid, "subelements lookup expects a dictionary, not a {}",
                  element.type_name());
    }
    if (was_skipped(element)) continue;
    const Value rest = Dict(element.as_dict());
    for (const Value& item : take_subelements(rest.as_dict(), keys, skips_missing)) {
      pairs.emplace_back(List{rest, item});
    }
  }
  return pairs;
}

}  // namespace drover::jinja::lookup
