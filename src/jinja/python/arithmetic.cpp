#include <algorithm>
#include <cmath>

#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/formatting.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::python {

namespace {

[[noreturn]] void throw_overflow() {
  throw Error(ErrorKind::limit, "this integer needs more than 64 bits")
      .with_hint("compute it with floats, through the 'float' filter");
}

std::int64_t product(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result)) throw_overflow();
  return result;
}

std::int64_t whole_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = product(result, base);
    if (exponent > 1) base = product(base, base);
  }
  return result;
}

/// The remainder has the divisor's sign.
double real_modulo(double left, double right) {
  const double rest = std::fmod(left, right);
  if (rest == 0) return std::copysign(0.0, right);
  return (rest < 0) == (right < 0) ? rest : rest + right;
}

double on_reals(Operator operation, double left, double right) {
  switch (operation) {
    case Operator::add:
      return left + right;
    case Operator::subtract:
      return left - right;
    case Operator::multiply:
      return left * right;
    case Operator::divide:
      return left / right;
    case Operator::floor_divide:
      return std::round((left - real_modulo(left, right)) / right);
    case Operator::modulo:
      return real_modulo(left, right);
    case Operator::power:
      break;
  }
  const double power = std::pow(left, right);
  if (!std::isfinite(power) && std::isfinite(left) && std::isfinite(right)) {
    throw Error(ErrorKind::invalid, "this power is no real number, or is too large");
  }
  return power;
}

std::int64_t on_integers(Operator operation, std::int64_t left, std::int64_t right) {
  if (operation == Operator::multiply) return product(left, right);
  if (operation == Operator::power) return whole_power(left, right);
  if (operation == Operator::add || operation == Operator::subtract) {
    std::int64_t result = 0;
    if (operation == Operator::add ? __builtin_add_overflow(left, right, &result)
                                   : __builtin_sub_overflow(left, right, &result)) {
      throw_overflow();
    }
    return result;
  }
  if (right == -1) return operation == Operator::modulo ? 0 : product(left, -1);
  const bool rounds_down = left % right != 0 && (left < 0) != (right < 0);
  if (operation == Operator::modulo) return (left % right) + (rounds_down ? right : 0);
  return (left / right) - (rounds_down ? 1 : 0);
}

Value on_numbers(Operator operation, const Value& left, const Value& right) {
  const bool divides = operation == Operator::divide || operation == Operator::floor_divide ||
                       operation == Operator::modulo;
  if (divides && real_number(right) == 0) throw Error(ErrorKind::invalid, "division by zero");
  if (left.is_real() || right.is_real() || operation == Operator::divide ||
      (operation == Operator::power && whole_number(right) < 0)) {
    return on_reals(operation, real_number(left), real_number(right));
  }
  return on_integers(operation, whole_number(left), whole_number(right));
}

Value sequence_like(const Value& model, List items) {
  return model.is_tuple() ? Value::tuple(std::move(items)) : Value(std::move(items));
}

std::optional<Value> joined(const Value& left, const Value& right) {
  if (left.is_string() && right.is_string()) {
    check_text_size(static_cast<double>(left.as_string().size() + right.as_string().size()));
    return left.as_string() + right.as_string();
  }
  if (!left.is_list() || !right.is_list()) return std::nullopt;
  check_list_size(static_cast<double>(left.as_list().size() + right.as_list().size()));
  List items = left.as_list();
  items.insert(items.end(), right.as_list().begin(), right.as_list().end());
  return sequence_like(left, std::move(items));
}

std::optional<Value> repeated(const Value& sequence, const Value& count) {
  if (!count.is_int() && !count.is_bool()) return std::nullopt;
  if (sequence.is_string()) return repeat(sequence.as_string(), whole_number(count));
  if (!sequence.is_list()) return std::nullopt;
  const List& once = sequence.as_list();
  check_list_size(static_cast<double>(once.size()) * real_number(count));
  List items;
  for (std::int64_t left = whole_number(count); left > 0 && !once.empty(); --left) {
    items.insert(items.end(), once.begin(), once.end());
  }
  return sequence_like(sequence, std::move(items));
}

std::optional<Value> on_others(Operator operation, const Value& left, const Value& right) {
  if (operation == Operator::modulo && left.is_string()) {
    return format_with_percent(left.as_string(), right);
  }
  if (const auto* instance = left.object_of<Instance>()) {
    if (auto result = instance->operate(operation, right, false)) return result;
  }
  if (const auto* instance = right.object_of<Instance>()) {
    return instance->operate(operation, left, true);
  }
  if (operation == Operator::add) return joined(left, right);
  if (operation != Operator::multiply) return std::nullopt;
  return is_number(left) ? repeated(right, left) : repeated(left, right);
}

template <typename Sequence>
Sequence take_slice(const Sequence& whole, const Slice& bounds) {
  const auto size = static_cast<std::int64_t>(whole.size());
  const std::int64_t step =
      bounds.step.is_none() ? 1 : std::clamp(whole_number(bounds.step), -size - 1, size + 1);
  if (step == 0) throw Error(ErrorKind::invalid, "slice step cannot be zero");
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const std::int64_t highest = size + lowest;
  const auto position = [&](const Value& bound, std::int64_t fallback) {
    if (bound.is_none()) return fallback;
    const std::int64_t index = whole_number(bound);
    return std::clamp(index < 0 ? index + size : index, lowest, highest);
  };
  const std::int64_t stop = position(bounds.stop, step > 0 ? highest : lowest);
  Sequence part;
  for (std::int64_t at = position(bounds.start, step > 0 ? lowest : highest);
       step > 0 ? at < stop : at > stop; at += step) {
    part.push_back(whole[static_cast<std::size_t>(at)]);
  }
  return part;
}

}  // namespace

bool is_number(const Value& value) {
  return value.is_int() || value.is_real() || value.is_bool();
}

double real_number(const Value& number) {
  if (number.is_real()) return number.as_real();
  if (is_number(number)) return static_cast<double>(whole_number(number));
  throw Error(ErrorKind::invalid, "a real number is required, not {}", number.type_name());
}

std::int64_t whole_number(const Value& value) {
  if (value.is_bool()) return value.as_bool() ? 1 : 0;
  if (value.is_int()) return value.as_int();
  throw Error(ErrorKind::invalid, "'{}' object cannot be interpreted as an integer",
              value.type_name());
}

std::int64_t truncated(double number) {
  if (!(std::abs(number) < 0x1p63)) throw_overflow();
  return static_cast<std::int64_t>(number);
}

Value operate(Operator operation, const Value& left, const Value& right) {
  if (is_number(left) && is_number(right)) return on_numbers(operation, left, right);
  if (std::optional<Value> result = on_others(operation, left, right)) return *result;
  constexpr std::array symbols{"+", "-", "*", "/", "//", "%", "**"};
  Error error(ErrorKind::invalid, "unsupported operand type(s) for {}: '{}' and '{}'",
              symbols.at(static_cast<std::size_t>(operation)), left.type_name(), right.type_name());
  if (!left.is_string() && !right.is_string()) throw std::move(error);
  throw std::move(error).with_hint("join text with ~, or make a number of it with | int");
}

Value with_sign(const Value& number, int sign) {
  if (is_number(number) || number.object_of<Instance>()) {
    return operate(Operator::multiply, number, sign);
  }
  throw Error(ErrorKind::invalid, "bad operand type for unary {}: '{}'", sign < 0 ? '-' : '+',
              number.type_name());
}

Value slice(const Value& sequence, const Slice& bounds) {
  if (sequence.is_string()) return encode(take_slice(decode(sequence.as_string()), bounds));
  if (sequence.is_list()) return sequence_like(sequence, take_slice(sequence.as_list(), bounds));
  throw Error(ErrorKind::invalid, "'{}' object cannot be sliced", sequence.type_name());
}

}  // namespace drover::jinja::python
