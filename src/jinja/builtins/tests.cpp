#include "jinja/builtins/builtins.hpp"
#include "jinja/catalog.hpp"
#include "jinja/evaluation/cache.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/python/operators.hpp"

namespace drover::jinja::builtins {

namespace {

Function test_of(bool (*holds)(const Value&), Sees sees = Sees::lazily) {
  return {[holds](const Call& call) { return holds(call.bind({"value"})[0]); }, sees};
}

/// In ansible-core 2.14 an undefined value is simply of no type; 2.20 refuses it.
Function test_of_type(bool (*holds)(const Value&)) {
  return {[holds](const Call& call) {
            const Value value = call.bind({"value"})[0];
            if (!is_undefined(value)) return holds(value);
            call.templar.engine().cache().warn(
                {},
                fmt::format("the test '{}' was given an undefined value, and is false", call.name));
            return false;
          },
          Sees::anything};
}

Function comparing(Comparison comparison) {
  return {[comparison](const Call& call) {
            const auto [left, right] = call.bind({"value", "seq"});
            return python::holds(comparison, left, right);
          },
          Sees::lazily};
}

Function by_string_method(const char* method) {
  return {[method](const Call& call) {
    return python::string_methods().at(method).run(
        {.templar = call.templar, .positional = {text_of(call.bind({"value"})[0])}});
  }};
}

Value remainder_of(const Value& number, const Value& divisor) {
  return python::operate(Operator::modulo, number, divisor);
}

Value is_divisible(const Call& call) {
  const auto [number, divisor] = call.bind({"value", "num"});
  return remainder_of(number, divisor) == Value(0);
}

Value is_same(const Call& call) {
  const auto [left, right] = call.bind({"value", "other"});
  if (left.type() != right.type()) return false;
  if (left.is_list()) return &left.as_list() == &right.as_list();
  if (left.is_dict()) return &left.as_dict() == &right.as_dict();
  return left == right;
}

bool is_container(const Value& value) {
  return value.is_string() || value.is_list() || is_mapping(value);
}

bool is_callable(const Value& value) {
  return value.object_of<Callable>() != nullptr;
}

Function naming_a(PluginKind kind) {
  return {[kind](const Call& call) {
            const auto [name] = call.bind({"value"});
            return name.is_string() && find_function(call.templar.engine(), kind, name.as_string());
          },
          Sees::lazily};
}

}  // namespace

Functions tests() {
  using enum Comparison;
  return {
      {"boolean", test_of_type([](const Value& value) { return value.is_bool(); })},
      {"callable", test_of(is_callable)},
      {"defined", test_of([](const Value& value) { return !is_undefined(value); }, Sees::anything)},
      {"divisibleby", {is_divisible}},
      {"escaped", test_of(is_escaped)},
      {"even", test_of([](const Value& value) { return remainder_of(value, 2) == Value(0); })},
      {"false",
       test_of_type([](const Value& value) { return value.is_bool() && !value.as_bool(); })},
      {"filter", naming_a(PluginKind::filter)},
      {"float", test_of_type([](const Value& value) { return value.is_real(); })},
      {"in", comparing(in)},
      {"integer", test_of_type([](const Value& value) { return value.is_int(); })},
      {"iterable", test_of(is_container)},
      {"lower", by_string_method("islower")},
      {"mapping", test_of_type(is_mapping)},
      {"none", test_of_type([](const Value& value) { return value.is_none(); })},
      {"number", test_of_type(python::is_number)},
      {"odd", test_of([](const Value& value) { return remainder_of(value, 2) == Value(1); })},
      {"sameas", {is_same, Sees::lazily}},
      {"sequence", test_of(is_container)},
      {"string", test_of_type([](const Value& value) { return value.is_string(); })},
      {"test", naming_a(PluginKind::test)},
      {"true", test_of_type([](const Value& value) { return value.is_bool() && value.as_bool(); })},
      {"undefined", test_of(is_undefined, Sees::anything)},
      {"upper", by_string_method("isupper")},
      {"==", comparing(equal)},
      {"eq", comparing(equal)},
      {"equalto", comparing(equal)},
      {"!=", comparing(unequal)},
      {"ne", comparing(unequal)},
      {"<", comparing(less)},
      {"lt", comparing(less)},
      {"lessthan", comparing(less)},
      {"<=", comparing(at_most)},
      {"le", comparing(at_most)},
      {">", comparing(greater)},
      {"gt", comparing(greater)},
      {"greaterthan", comparing(greater)},
      {">=", comparing(at_least)},
      {"ge", comparing(at_least)}};
}

}  // namespace drover::jinja::builtins
