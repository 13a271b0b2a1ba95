// Truth, and what is defined.

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"
#include "jinja/objects.hpp"

namespace drover::jinja::ansible {

namespace {

Value bool_filter(const Call& call) {
  const Value value = sole_input(call);
  if (!value.is_string()) return value == Value(1);
  const std::string word = to_lower(value.as_string());
  return word == "true" || word == "yes" || word == "on" || word == "1";
}

Value ternary_filter(const Call& call) {
  const auto [value, if_true, if_false, if_none] =
      call.bind({"value", "true_val", "false_val", {"none_val", nullptr}});
  if (value.is_none() && !if_none.is_none()) return if_none;
  return truth_of(defined(value)) ? if_true : if_false;
}

Value mandatory_filter(const Call& call) {
  const auto [value, message] = call.bind({"value", {"msg", nullptr}});
  const auto* missing = value.object_of<Undefined>();
  if (!missing) return value;
  if (!message.is_none()) throw Error(ErrorKind::invalid, "{}", text_of(message));

  // The last name that the error quotes is the one that is missing.
  const Error cause = missing->error();
  const auto names = data::Regex("'[^']*'").find_all(cause.message());
  const std::string_view name = names.empty() ? "" : names.back().groups[0].value_or("");
  throw Error(ErrorKind::invalid, "Mandatory variable {} not defined.", name)
      .with_hint("{}", cause.hint());
}

Value type_debug_filter(const Call& call) {
  return sole_input(call).type_name();
}

bool is_truthy_input(const Call& call) {
  const auto [value, converts] = call.bind({"value", {"convert_bool", false}});
  if (truth_of(converts) && value.is_string()) {
    if (const auto flag = data::to_flag(value)) return *flag;
  }
  return truth_of(value);
}

Value any_test(const Call& call) {
  return std::ranges::any_of(items_of(sole_input(call)), truth_of);
}

Value all_test(const Call& call) {
  return std::ranges::all_of(items_of(sole_input(call)), truth_of);
}

}  // namespace

Functions choice_filters() {
  return {
      {"bool", {bool_filter}},
      {"mandatory", {mandatory_filter, Sees::anything}},
      {"ternary", {ternary_filter, Sees::anything}},
      {"type_debug", {type_debug_filter, Sees::anything}},
  };
}

Functions choice_tests() {
  return {
      {"all", {all_test, Sees::lazily}},
      {"any", {any_test, Sees::lazily}},
      {"falsy", {[](const Call& call) { return !is_truthy_input(call); }, Sees::lazily}},
      {"truthy", {is_truthy_input, Sees::lazily}},
  };
}

}  // namespace drover::jinja::ansible
