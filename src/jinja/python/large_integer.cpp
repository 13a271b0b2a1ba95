#include "jinja/python/large_integer.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "jinja/objects.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::python {

namespace {

using Wide = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                           boost::multiprecision::et_off>;

Value narrowest(const Wide& number);

class LargeInteger final : public Instance {
 public:
  explicit LargeInteger(Wide number) : number_(std::move(number)) {}

  const Wide& number() const { return number_; }
  std::string type_name() const override { return "int"; }
  Value plain() const override { return number_.str(); }

  std::optional<Value> operate(Operator operation, const Value& other,
                               bool is_reflected) const override {
    const std::optional<Wide> whole = wide_of(other);
    if (whole && operation != Operator::divide && operation != Operator::power) {
      return narrowest(is_reflected ? compute(operation, *whole, number_)
                                    : compute(operation, number_, *whole));
    }
    if (operation == Operator::power || (!whole && !other.is_real())) return std::nullopt;
    const Value mine = number_.convert_to<double>();
    const Value theirs = whole ? Value(whole->convert_to<double>()) : other;
    return python::operate(operation, is_reflected ? theirs : mine, is_reflected ? mine : theirs);
  }

  std::optional<std::partial_ordering> compare(const Value& other) const override {
    if (other.is_real()) return number_.convert_to<double>() <=> other.as_real();
    const std::optional<Wide> whole = wide_of(other);
    return whole ? std::optional(number_.compare(*whole) <=> 0) : std::nullopt;
  }

 private:
  static std::optional<Wide> wide_of(const Value& value) {
    if (const auto* large = value.object_of<LargeInteger>()) return large->number_;
    if (value.is_int() || value.is_bool()) return Wide(whole_number(value));
    return std::nullopt;
  }

  static Wide compute(Operator operation, const Wide& left, const Wide& right) {
    if (operation == Operator::add) return left + right;
    if (operation == Operator::subtract) return left - right;
    if (operation == Operator::multiply) return left * right;
    if (right == 0) throw Error(ErrorKind::invalid, "division by zero");
    const Wide rest = ((left % right) + right) % right;  // It has the divisor's sign.
    return operation == Operator::modulo ? rest : (left - rest) / right;
  }

  Wide number_;
};

void check_width(const Wide& number) {
  if (abs(number) >> 1024U == 0) return;
  throw Error(ErrorKind::limit, "this integer needs more than 1024 bits");
}

Value narrowest(const Wide& number) {
  check_width(number);
  const auto small = number.convert_to<std::int64_t>();
  return small == number ? Value(small) : make_object<LargeInteger>(number);
}

}  // namespace

std::optional<Value> parse_large_integer(std::string_view text, int base) {
  const std::optional<Digits> digits = digits_of(text, base);
  if (!digits) return std::nullopt;
  Wide number = 0;
  for (const char digit : digits->text) {
    number = (number * digits->base) + (is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    check_width(number);
  }
  return narrowest(digits->is_negative ? -number : number);
}

bool is_large_integer(const Value& value) {
  return value.object_of<LargeInteger>() != nullptr;
}

Value draw_large_integer(const Value& limit, const std::function<std::uint64_t(int)>& bits) {
  constexpr int word = 32;
  const Wide& end = limit.object_of<LargeInteger>()->number();
  if (end < 0) throw Error(ErrorKind::invalid, "empty range for random: from 0 to {}", end.str());
  const int width = static_cast<int>(msb(end)) + 1;
  for (;;) {
    Wide drawn = 0;
    for (int done = 0; done < width; done += word) {
      drawn |= Wide(bits(std::min(word, width - done))) << done;
    }
    if (drawn < end) return narrowest(drawn);
  }
}

}  // namespace drover::jinja::python
