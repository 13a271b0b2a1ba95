// Powers, logarithms and sizes.

#include <array>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

double operand_of(const Call& call, const Value& value) {
  if (const auto number = number_in(value)) return *number;
  throw Error(ErrorKind::invalid, "{}() can only be used on numbers, not on {}", call.name,
              value.type_name());
}

double finite_result(const Call& call, double result) {
  if (std::isfinite(result)) return result;
  throw Error(ErrorKind::invalid, "{}() has no result for these numbers", call.name);
}

Value log_filter(const Call& call) {
  const auto [given, given_base] = call.bind({"x", {"base", std::numbers::e}});
  const double number = operand_of(call, given);
  const double base = operand_of(call, given_base);
  if (base == 10) return finite_result(call, std::log10(number));
  return finite_result(call, std::log(number) / finite_result(call, std::log(base)));
}

Value pow_filter(const Call& call) {
  const auto [base, exponent] = call.bind({"x", "y"});
  return finite_result(call, std::pow(operand_of(call, base), operand_of(call, exponent)));
}

Value root_filter(const Call& call) {
  const auto [given, given_degree] = call.bind({"x", {"base", 2}});
  const double number = operand_of(call, given);
  const double degree = operand_of(call, given_degree);
  if (degree == 2) return finite_result(call, std::sqrt(number));
  return finite_result(call, std::pow(number, finite_result(call, 1 / degree)));
}

// Each is 1024 times the one before.
constexpr std::string_view size_letters = "BKMGTPEZY";
constexpr std::array size_prefixes{"",     "kilo", "mega",  "giga", "tera",
                                   "peta", "exa",  "zetta", "yotta"};

double bytes_in_unit(std::size_t unit) {
  return std::ldexp(1, static_cast<int>(10 * unit));
}

Value human_readable_filter(const Call& call) {
  const auto [given, in_bits, wanted] = call.bind({"size", {"isbits", false}, {"unit", nullptr}});
  const std::optional<double> size = number_in(given);
  if (!size) {
    throw Error(ErrorKind::invalid, "human_readable() failed on bad input: a {} is no number",
                given.type_name())
        .with_hint("convert it first, with `| int`");
  }
  const auto fits = [&, letter = to_upper(text_of(wanted))](std::size_t unit) {
    return wanted.is_none() ? *size >= bytes_in_unit(unit) : letter == size_letters.substr(unit, 1);
  };
  std::size_t unit = size_letters.size() - 1;
  while (unit > 0 && !fits(unit)) --unit;

  if (unit == 0) return fmt::format("{:.2f} {}", *size, truth_of(in_bits) ? "bits" : "Bytes");
  return fmt::format("{:.2f} {}{}", *size / bytes_in_unit(unit), size_letters[unit],
                     truth_of(in_bits) ? 'b' : 'B');
}

Error size_error(const std::string& text, const char* reason) {
  return {ErrorKind::invalid, "human_to_bytes() can't interpret '{}': {}", text, reason};
}

std::size_t unit_named(const Call& call, const std::string& name, bool in_bits) {
  const std::size_t unit = size_letters.find(to_upper(name).front());
  if (unit == std::string_view::npos) throw size_error(name, "there is no such unit");
  const std::string word = in_bits ? "bit" : "byte";
  const std::string symbol{size_letters[unit], in_bits ? 'b' : 'B'};
  if (name.size() == 1 || name == symbol || to_lower(name) == size_prefixes.at(unit) + word) {
    return unit;
  }
  if (name[1] != symbol[1] && to_lower(name).find(word) == std::string::npos) {
    throw size_error(name,
                     in_bits ? "a unit of bits is like 'Mb'" : "a unit of bytes is like 'MB'");
  }
  warn(call, fmt::format("ansible-core 2.20 refuses the unit '{}'; write '{}'", name,
                         size_letters[unit]));
  return unit;
}

Value human_to_bytes_filter(const Call& call) {
  const auto [size, usual_unit, in_bits] =
      call.bind({"size", {"default_unit", nullptr}, {"isbits", false}});
  const std::string text = text_of(size);
  const auto parts = data::Regex(R"(\s*([0-9]*\.?[0-9]+)\s*([A-Za-z]*)\s*)").full_match(text);
  if (!parts) throw size_error(text, "a size is like '1.5 GB'");

  std::string unit(parts->groups[2].value_or(""));
  if (unit.empty()) unit = truth_of(usual_unit) ? text_of(usual_unit) : "B";
  const double bytes =
      std::nearbyint(std::strtod(std::string(parts->groups[1].value_or("")).c_str(), nullptr) *
                     bytes_in_unit(unit_named(call, unit, truth_of(in_bits))));
  if (bytes >= 0x1p63) throw size_error(text, "it does not fit in 64 bits");
  return static_cast<std::int64_t>(bytes);
}

Value nan_test(const Call& call) {
  const Value value = sole_input(call);
  return value.is_real() && std::isnan(value.as_real());
}

}  // namespace

Functions number_filters() {
  return {
      {"human_readable", {human_readable_filter}},
      {"human_to_bytes", {human_to_bytes_filter}},
      {"log", {log_filter}},
      {"pow", {pow_filter}},
      {"root", {root_filter}},
  };
}

Functions number_tests() {
  return {{"isnan", {nan_test, Sees::lazily}}, {"nan", {nan_test, Sees::lazily}}};
}

}  // namespace drover::jinja::ansible
