#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/datetime.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

Microseconds present(const Call& call) {
  call.templar.engine().look_outside();
  return std::chrono::floor<Microseconds>(std::chrono::system_clock::now().time_since_epoch());
}

Microseconds epoch_value(const Call& call, const Value& given) {
  const Value number = call.filter("float", {given, nullptr});
  if (!number.is_real()) {
    throw Error(ErrorKind::invalid, "Invalid value for epoch value ({})", text_of(given));
  }
  return from_seconds(number.as_real());
}

Value strftime_filter(const Call& call) {
  const auto [format, second, in_utc] =
      call.bind({"string_format", {"second", nullptr}, {"utc", false}});
  const Microseconds instant = second.is_none() ? present(call) : epoch_value(call, second);
  const std::time_t whole = std::chrono::floor<std::chrono::seconds>(instant).count();
  std::tm fields{};
  (truth_of(in_utc) ? gmtime_r : localtime_r)(&whole, &fields);
  return format_fields(fields, format.as_string());
}

Value to_datetime_filter(const Call& call) {
  const auto [text, format] = call.bind({"string", {"format", "%Y-%m-%d %H:%M:%S"}});
  return make_datetime(Moment::parse(text.as_string(), format.as_string()));
}

Value now_function(const Call& call) {
  const auto [in_utc, format] = call.bind({{"utc", false}, {"fmt", nullptr}});
  const Moment moment = Moment::at(present(call), truth_of(in_utc));
  return truth_of(format) ? moment.format(format.as_string()) : make_datetime(moment);
}

}  // namespace

Functions time_filters() {
  return {{"strftime", {strftime_filter}}, {"to_datetime", {to_datetime_filter}}};
}

Functions time_globals() {
  return {{"now", {now_function}}};
}

}  // namespace drover::jinja::ansible
