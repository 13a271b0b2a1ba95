// Defaults, and numbers.

#include <cmath>

#include "jinja/builtins/builtins.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/large_integer.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::builtins {

namespace {

Value default_filter(const Call& call) {
  const auto [value, fallback, also_if_false] =
      call.bind({"value", {"default_value", ""}, {"boolean", false}});
  return is_undefined(value) || (truth_of(also_if_false) && !truth_of(value)) ? fallback : value;
}

Value attr_filter(const Call& call) {
  const auto [value, name] = call.bind({"obj", "name"});
  const std::string& wanted = name.as_string();
  const bool is_own = value.object_of<Instance>() ||
                      (python::find_method(value, wanted) && !python::changes_in_place(wanted));
  const std::optional<Value> found = is_own ? find_attribute(value, wanted) : std::nullopt;
  return found ? *found : undefined_by(missing_item_error(value, name));
}

std::optional<double> as_real(const Value& value) {
  if (value.is_string()) return python::parse_float(value.as_string());
  if (python::is_number(value)) return python::real_number(value);
  if (python::is_large_integer(value)) return python::parse_float(text_of(value));
  return std::nullopt;
}

Value float_filter(const Call& call) {
  const auto [value, fallback] = call.bind({"value", {"default", 0.0}});
  const std::optional<double> number = as_real(value);
  return number ? Value(*number) : fallback;
}

Value int_filter(const Call& call) {
  const auto [value, fallback, base] = call.bind({"value", {"default", 0}, {"base", 10}});
  if (value.is_int() || python::is_large_integer(value)) return value;
  if (value.is_string()) {
    const auto radix = static_cast<int>(python::whole_number(base));
    if (const auto number = python::parse_int(value.as_string(), radix)) return *number;
    if (const auto number = python::parse_large_integer(value.as_string(), radix)) return *number;
  }
  const std::optional<double> number = as_real(value);
  return number && std::isfinite(*number) ? Value(python::truncated(*number)) : fallback;
}

Value abs_filter(const Call& call) {
  const auto [value] = call.bind({"value"});
  return python::with_sign(value, std::signbit(python::real_number(value)) ? -1 : 1);
}

Value round_filter(const Call& call) {
  const auto [value, precision, method] =
      call.bind({"value", {"precision", 0}, {"method", "common"}});
  const double number = python::real_number(value);
  const std::int64_t digits = std::clamp<std::int64_t>(python::whole_number(precision), -300, 300);
  const double scale = std::pow(10.0, static_cast<double>(digits));
  if (method == Value("ceil")) return (std::ceil(number * scale) / scale) + 0.0;
  if (method == Value("floor")) return std::floor(number * scale) / scale;
  if (method != Value("common")) {
    throw Error(ErrorKind::invalid, "the method must be 'common', 'ceil' or 'floor'");
  }
  if (digits < 0) {
    const double unit = std::pow(10.0, static_cast<double>(-digits));
    const double rounded = std::nearbyint(number / unit) * unit;
    return value.is_real() ? Value(rounded) : Value(python::truncated(rounded));
  }
  if (!value.is_real()) return python::whole_number(value);
  // Through decimal text, since scaling would itself round: 2.675 is a little under that.
  return python::parse_float(fmt::format("{:.{}f}", number, digits)).value();
}

Value file_size_filter(const Call& call) {
  const auto [value, is_binary] = call.bind({"value", {"binary", false}});
  const std::optional<double> bytes = as_real(value);
  if (!bytes) throw Error(ErrorKind::invalid, "a file's size must be a number");
  const double base = truth_of(is_binary) ? 1024 : 1000;
  if (*bytes == 1) return "1 Byte";
  if (*bytes < base) return fmt::format("{} Bytes", python::truncated(*bytes));
  std::string_view prefixes = truth_of(is_binary) ? "KMGTPEZY" : "kMGTPEZY";
  double size = *bytes / base;
  for (; size >= base && prefixes.size() > 1; prefixes.remove_prefix(1)) size /= base;
  return fmt::format("{:.1f} {}{}", size, prefixes.front(), truth_of(is_binary) ? "iB" : "B");
}

}  // namespace

Functions value_filters() {
  return {{"abs", {abs_filter}},
          {"attr", {attr_filter, Sees::lazily}},
          {"d", {default_filter, Sees::anything}},
          {"default", {default_filter, Sees::anything}},
          {"filesizeformat", {file_size_filter}},
          {"float", {float_filter, Sees::lazily}},
          {"int", {int_filter, Sees::lazily}},
          {"round", {round_filter}}};
}

}  // namespace drover::jinja::builtins
