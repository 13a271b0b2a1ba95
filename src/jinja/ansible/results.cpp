// Tests on a task's registered result.

#include <algorithm>

#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

Value result_given(const Call& call) {
  Value result = sole_input(call);
  if (!is_mapping(result)) {
    throw Error(ErrorKind::invalid, "The '{}' test expects a dictionary", call.name)
        .with_hint("apply it to a variable that a task's `register` made");
  }
  return result;
}

std::optional<bool> result_flag(const Value& result, const char* field) {
  const Value flag = item_of(result, field);
  if (is_undefined(flag)) return std::nullopt;
  return truth_of(flag);
}

Function flag_test(const char* field, bool expected) {
  return {[=](const Call& call) {
            return result_flag(result_given(call), field).value_or(false) == expected;
          },
          Sees::lazily};
}

Value changed_test(const Call& call) {
  const Value result = result_given(call);
  if (const auto changed = result_flag(result, "changed")) return *changed;
  const Value items = item_of(result, "results");
  return items.is_list() && std::ranges::any_of(items.as_list(), [](const Value& item) {
           const Value inner = resolve(item);
           return is_mapping(inner) && result_flag(inner, "changed").value_or(false);
         });
}

Value timed_out_test(const Call& call) {
  const Value timeout = item_of(result_given(call), "timedout");
  return is_mapping(timeout) && result_flag(timeout, "period").value_or(false);
}

Function job_test(const char* field) {
  return {[=](const Call& call) {
            const auto flag = result_flag(result_given(call), field);
            if (!flag) {
              warn(call, fmt::format("the '{}' test is meant for an async task's result, and "
                                     "holds for any other",
                                     field));
            }
            return flag.value_or(true);
          },
          Sees::lazily};
}

}  // namespace

Functions result_tests() {
  return {
      {"change", {changed_test, Sees::lazily}},
      {"changed", {changed_test, Sees::lazily}},
      {"failed", flag_test("failed", true)},
      {"failure", flag_test("failed", true)},
      {"finished", job_test("finished")},
      {"reachable", flag_test("unreachable", false)},
      {"skip", flag_test("skipped", true)},
      {"skipped", flag_test("skipped", true)},
      {"started", job_test("started")},
      {"succeeded", flag_test("failed", false)},
      {"success", flag_test("failed", false)},
      {"successful", flag_test("failed", false)},
      {"timedout", {timed_out_test, Sees::lazily}},
      {"unreachable", flag_test("unreachable", true)},
  };
}

}  // namespace drover::jinja::ansible
