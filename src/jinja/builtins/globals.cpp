#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/catalog.hpp"
#include "jinja/evaluation/cache.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/python/operators.hpp"

namespace drover::jinja::builtins {

namespace {

Value make_range(const Call& call) {
  const auto [first, second, given_step] = call.bind({"start", {"stop", nullptr}, {"step", 1}});
  const std::int64_t start = second.is_none() ? 0 : python::whole_number(first);
  const std::int64_t stop = python::whole_number(second.is_none() ? first : second);
  const std::int64_t step = python::whole_number(given_step);
  if (step == 0) throw Error(ErrorKind::invalid, "the step of a range cannot be zero");
  check_list_size((static_cast<double>(stop) - static_cast<double>(start)) /
                  static_cast<double>(step));
  List numbers;
  for (std::int64_t number = start; step > 0 ? number < stop : number > stop;) {
    numbers.emplace_back(number);
    if (__builtin_add_overflow(number, step, &number)) break;
  }
  return numbers;
}

Dict entries_given_to(const Call& call) {
  if (call.positional.size() > 1)
    throw Error(ErrorKind::invalid, "{}() takes one mapping", call.name);
  return python::make_dict(call.positional.empty() ? Value() : call.positional[0], call.keywords);
}

Value make_namespace(const Call& call) {
  return make_object<Namespace>(entries_given_to(call));
}

Value make_cycler(const Call& call) {
  if (call.positional.empty()) throw Error(ErrorKind::invalid, "a cycler needs at least one item");
  const List& items = call.positional;
  const auto position = std::make_shared<std::size_t>(0);
  const auto current = [items, position] { return items[*position % items.size()]; };
  const auto next = [current, position](const Call&) {
    Value item = current();
    ++*position;
    return item;
  };
  const auto reset = [position](const Call&) {
    *position = 0;
    return Value();
  };
  return make_object<Namespace>(Dict{{"current", make_object<Deferred>(current)},
                                     {"next", make_function("next", {next})},
                                     {"reset", make_function("reset", {reset})}});
}

Value make_joiner(const Call& call) {
  const auto [separator] = call.bind({{"sep", ", "}});
  return make_function("joiner", {[separator, is_used = false](const Call&) mutable {
                         return std::exchange(is_used, true) ? separator : Value("");
                       }});
}

Value make_undefined(const Call& call) {
  const auto [hint] = call.bind({{"hint", nullptr}});
  const bool has_hint = !is_undefined(hint) && truth_of(hint);
  return undefined(has_hint ? text_of(hint) : "Mandatory variable has not been overridden");
}

/// Several strings are joined with commas, and one thing alone is not in a list.
Value as_one_value(List results) {
  if (results.size() == 1) return results.front();
  if (results.empty() || !std::ranges::all_of(results, &Value::is_string)) return results;
  std::vector<std::string> texts;
  for (const Value& result : results) texts.push_back(result.as_string());
  return join(texts, ",");
}

Value look_up(const Call& call, bool is_query) {
  if (call.positional.empty()) throw Error(ErrorKind::invalid, "{}() needs a name", call.name);
  const std::string name = defined(call.positional.front()).as_string();
  Dict keywords = call.keywords;
  const bool wants_list = is_query || truth_of(keywords.get("wantlist"));
  const std::string errors =
      keywords.contains("errors") ? text_of(keywords.get("errors")) : "strict";
  if (errors != "strict" && errors != "warn" && errors != "ignore") {
    throw Error(ErrorKind::invalid, "a lookup's 'errors' cannot be '{}'", errors)
        .with_nearest(errors, {"strict", "warn", "ignore"});
  }
  for (const char* own : {"wantlist", "errors", "allow_unsafe"}) keywords.erase(own);
  try {
    List results = run_lookup(call.templar, name,
                              List(call.positional.begin() + 1, call.positional.end()), keywords);
    return wants_list ? Value(std::move(results)) : as_one_value(std::move(results));
  } catch (const UndefinedError&) {
    throw;
  } catch (Error& error) {
    if (error.kind() == ErrorKind::limit ||
        !find_function(call.templar.engine(), PluginKind::lookup, name))
      throw;
    if (error.kind() == ErrorKind::refused) throw;
    if (errors == "strict") {
      error.add_frame(fmt::format("in the lookup '{}'", name));
      throw;
    }
    if (errors == "warn") {
      const bool is_hidden = call.templar.variables().find(no_log_variable) == Value(true);
      call.templar.engine().cache().warn(
          {}, fmt::format("the lookup '{}' failed: {}", name,
                          is_hidden ? "'no_log' hides why" : error.message()));
    }
    return wants_list ? Value(List()) : Value();
  }
}

const Functions& own_globals() {
  static const Functions table{
      {"cycler", {make_cycler, Sees::lazily}},
      {"dict", {entries_given_to, Sees::anything}},
      {"joiner", {make_joiner}},
      {"lookup", {[](const Call& call) { return look_up(call, false); }, Sees::anything}},
      {"namespace", {make_namespace, Sees::anything}},
      {"q", {[](const Call& call) { return look_up(call, true); }, Sees::anything}},
      {"query", {[](const Call& call) { return look_up(call, true); }, Sees::anything}},
      {"range", {make_range}},
      {"undef", {make_undefined, Sees::anything}}};
  return table;
}

}  // namespace

const Dict& globals() {
  static const Dict values = [] {
    Dict all{{"omit", omit()}};
    for (const Functions* table : {&own_globals(), &ansible_globals()}) {
      for (const auto& [name, function] : *table) all.set(name, make_function(name, function));
    }
    return all;
  }();
  return values;
}

bool is_lookup_function(const Value& function) {
  return function == globals().get("lookup") || function == globals().get("query") ||
         function == globals().get("q");
}

}  // namespace drover::jinja::builtins
