#include "jinja/python/formatting.hpp"

#include <algorithm>
#include <cmath>

#include "data/python.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::python {

namespace {

/// Both kinds of pattern come down to this.
struct Specification {
  std::string fill = " ";
  char align = '\0';
  char sign = '-';
  bool is_alternate = false;
  std::int64_t width = 0;
  char grouping = '\0';
  std::optional<std::int64_t> precision;
  char type = '\0';
};

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

/// Takes the first character off the text, if it is one of these.
char take_one_of(std::string_view& text, std::string_view letters) {
  if (text.empty() || !is_one_of(text.front(), letters)) return '\0';
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

std::int64_t take_count(std::string_view& text) {
  std::int64_t count = 0;
  while (const char digit = take_one_of(text, "0123456789")) {
    count = (count * 10) + (digit - '0');
    check_text_size(static_cast<double>(count));
  }
  return count;
}

std::string padded(const std::string& prefix, const std::string& text, const Specification& wanted,
                   char usual_align) {
  const std::int64_t missing =
      wanted.width - static_cast<std::int64_t>(prefix.size() + length(text));
  const auto fill = [&](std::int64_t count) { return repeat(wanted.fill, count); };
  switch (wanted.align != '\0' ? wanted.align : usual_align) {
    case '<':
      return prefix + text + fill(missing);
    case '^':
      return fill(missing / 2) + prefix + text + fill(missing - (missing / 2));
    case '=':
      return prefix + fill(missing) + text;
    default:
      return fill(missing) + prefix + text;
  }
}

std::string lay_out_text(const std::string& text, const Specification& wanted) {
  if (!wanted.precision) return padded("", text, wanted, '<');
  const auto count = static_cast<std::size_t>(*wanted.precision);
  return padded("", encode(decode(text).substr(0, count)), wanted, '<');
}

std::string lay_out_number(bool is_negative, std::string digits, const Specification& wanted) {
  const bool is_binary = is_one_of(wanted.type, "boxX");
  std::string prefix = is_negative ? "-" : std::string(wanted.sign == '-' ? 0 : 1, wanted.sign);
  if (is_binary && wanted.is_alternate) prefix += {'0', wanted.type};
  if (wanted.grouping != '\0') {
    const std::size_t group = is_binary ? 4 : 3;
    std::size_t end = is_binary ? digits.size() : digits.find_first_not_of("0123456789");
    for (end = std::min(end, digits.size()); end > group; end -= group) {
      digits.insert(end - group, 1, wanted.grouping);
    }
  }
  return padded(prefix, digits, wanted, '>');
}

std::string format_integer(std::int64_t number, const Specification& wanted) {
  if (wanted.type == 'c') {
    if (number < 0 || number > 0x10FFFF) throw Error(ErrorKind::invalid, "no such character");
    return padded("", encode(static_cast<char32_t>(number)), wanted, '>');
  }
  const auto bits = static_cast<std::uint64_t>(number);
  const char type = is_one_of(wanted.type, "boxX") ? wanted.type : 'd';
  const std::string digits =
      fmt::format(fmt::runtime(std::string("{:") + type + '}'), number < 0 ? -bits : bits);
  const std::int64_t zeros = wanted.precision.value_or(0) - std::ssize(digits);
  return lay_out_number(number < 0, repeat("0", zeros) + digits, wanted);
}

std::string format_real(double number, const Specification& wanted) {
  const auto print = [&](char type, double magnitude) {
    const std::string pattern = fmt::format("{{:{}.{}{}}}", wanted.is_alternate ? "#" : "",
                                            wanted.precision.value_or(6), type);
    return fmt::format(fmt::runtime(pattern), magnitude);
  };
  const double magnitude = std::abs(number);
  std::string digits;
  if (wanted.type == '%') {
    digits = print('f', magnitude * 100) + "%";
  } else if (wanted.type != '\0') {
    digits = print(wanted.type == 'n' ? 'g' : wanted.type, magnitude);
  } else if (wanted.precision) {
    digits = print('g', magnitude);
    if (digits.find_first_of(".en") == std::string::npos) digits += ".0";
  } else {
    digits = data::to_repr(magnitude);
  }
  return lay_out_number(std::signbit(number) && !std::isnan(number), digits, wanted);
}

std::string converted(const Value& value, char conversion) {
  if (conversion == 's') return text_of(value);
  if (conversion == 'r') return repr_of(value);
  if (conversion != 'a') throw Error(ErrorKind::invalid, "unknown conversion '{}'", conversion);
  std::string text;
  for (const std::uint32_t letter : decode(repr_of(value))) {
    if (letter < 0x80) {
      text += static_cast<char>(letter);
    } else if (letter < 0x100) {
      text += fmt::format("\\x{:02x}", letter);
    } else {
      text +=
          letter < 0x10000 ? fmt::format("\\u{:04x}", letter) : fmt::format("\\U{:08x}", letter);
    }
  }
  return text;
}

class PercentFormatter {
 public:
  PercentFormatter(std::string_view pattern, const Value& values)
      : rest_(pattern),
        whole_(values),
        values_(values.is_tuple() ? values.as_list() : List{values}) {}

  std::string run() {
    std::string text;
    for (std::size_t at = rest_.find('%'); at != std::string_view::npos; at = rest_.find('%')) {
      text += rest_.substr(0, at);
      rest_.remove_prefix(at + 1);
      text += take_one_of(rest_, "%") ? "%" : take_field();
    }
    const bool is_container = is_mapping(whole_) || (whole_.is_list() && !whole_.is_tuple());
    if (used_ < values_.size() && !is_container) {
      throw Error(ErrorKind::invalid, "not all arguments converted during string formatting");
    }
    return text.append(rest_);
  }

 private:
  Value next_value() {
    if (used_ == values_.size()) {
      throw Error(ErrorKind::invalid, "not enough arguments for format string");
    }
    return resolve_defined(values_[used_++]);
  }

  std::optional<Value> take_named_value() {
    if (!take_one_of(rest_, "(")) return std::nullopt;
    const std::size_t end = rest_.find(')');
    if (end == std::string_view::npos) throw Error(ErrorKind::invalid, "incomplete format key");
    if (!is_mapping(whole_)) throw Error(ErrorKind::invalid, "format requires a mapping");
    const Value key = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return defined(item_of(whole_, key));
  }

  std::int64_t take_size() {
    if (!take_one_of(rest_, "*")) return take_count(rest_);
    const std::int64_t size = whole_number(next_value());
    check_text_size(std::abs(static_cast<double>(size)));
    return size;
  }

  Specification take_specification() {
    std::string flags;
    while (const char flag = take_one_of(rest_, "-+ #0")) flags += flag;
    Specification wanted{.align = '>', .is_alternate = is_one_of('#', flags), .width = take_size()};
    if (take_one_of(rest_, ".")) wanted.precision = std::max<std::int64_t>(take_size(), 0);
    take_one_of(rest_, "hlL");
    wanted.type = take_one_of(rest_, "sracdiuoxXeEfFgG");
    if (wanted.type == '\0') {
      throw Error(ErrorKind::invalid, "unsupported format character after '%'")
          .with_hint("write %% for a percent sign");
    }
    if (is_one_of(' ', flags)) wanted.sign = ' ';
    if (is_one_of('+', flags)) wanted.sign = '+';
    if (is_one_of('-', flags) || wanted.width < 0) {
      wanted.align = '<';
      wanted.width = std::abs(wanted.width);
    } else if (is_one_of('0', flags) && !is_one_of(wanted.type, "srac")) {
      wanted.align = '=';
      wanted.fill = "0";
    }
    return wanted;
  }

  std::string take_field() {
    const std::optional<Value> named = take_named_value();
    const Specification wanted = take_specification();
    const Value value = named ? *named : next_value();
    if (is_one_of(wanted.type, "sra")) return lay_out_text(converted(value, wanted.type), wanted);
    if (wanted.type == 'c' && value.is_string()) return lay_out_text(value.as_string(), wanted);
    if (!is_number(value)) {
      throw Error(ErrorKind::invalid, "%{} format: a real number is required, not {}", wanted.type,
                  value.type_name());
    }
    if (is_one_of(wanted.type, "eEfFgG")) return format_real(real_number(value), wanted);
    const bool rounds = value.is_real() && is_one_of(wanted.type, "diu");
    return format_integer(rounds ? truncated(value.as_real()) : whole_number(value), wanted);
  }

  std::string_view rest_;
  const Value& whole_;
  List values_;
  std::size_t used_ = 0;
};

Specification parse_specification(std::string_view text, bool is_for_number) {
  Specification wanted;
  const std::u32string letters = decode(text);
  const bool has_fill =
      letters.size() > 1 && std::u32string_view(U"<>^=").find(letters[1]) != std::string::npos;
  if (has_fill) {
    wanted.fill = encode(letters[0]);
    text.remove_prefix(wanted.fill.size());
  }
  wanted.align = take_one_of(text, "<>^=");
  if (const char sign = take_one_of(text, "+- ")) wanted.sign = sign;
  wanted.is_alternate = take_one_of(text, "#") != '\0';
  if (take_one_of(text, "0")) {
    if (!has_fill) wanted.fill = "0";
    if (wanted.align == '\0' && is_for_number) wanted.align = '=';
  }
  wanted.width = take_count(text);
  wanted.grouping = take_one_of(text, ",_");
  if (take_one_of(text, ".")) wanted.precision = take_count(text);
  if (text.size() > 1) throw Error(ErrorKind::invalid, "Invalid format specifier");
  if (!text.empty()) wanted.type = text.front();
  return wanted;
}

std::string format_value(const Value& value, const std::string& specification,
                         const Templar& templar) {
  if (specification.empty()) return text_of(value);
  if (const auto* instance = value.object_of<Instance>()) {
    const Value method = instance->attribute("strftime").value_or(Value());
    if (const auto* strftime = method.object_of<Callable>()) {
      return text_of(strftime->call({.templar = templar, .positional = {specification}}));
    }
  }
  const Specification wanted = parse_specification(specification, is_number(value));
  const bool has_type = wanted.type != '\0';
  if (value.is_string() && (!has_type || wanted.type == 's')) {
    return lay_out_text(value.as_string(), wanted);
  }
  if (is_number(value) && !value.is_real() && (!has_type || is_one_of(wanted.type, "bcdnoxX"))) {
    if (wanted.precision) throw Error(ErrorKind::invalid, "an integer's format has no precision");
    return format_integer(whole_number(value), wanted);
  }
  if (is_number(value) && (!has_type || is_one_of(wanted.type, "eEfFgGn%"))) {
    return format_real(real_number(value), wanted);
  }
  throw Error(ErrorKind::invalid, "the format '{}' does not fit an object of type '{}'",
              specification, value.type_name());
}

class BraceFormatter {
 public:
  explicit BraceFormatter(const Call& call) : call_(call) {}

  std::string run(std::string_view rest) {
    check_stack();
    std::string text;
    for (std::size_t at = rest.find_first_of("{}"); at != std::string_view::npos;
         at = rest.find_first_of("{}")) {
      text += rest.substr(0, at);
      rest.remove_prefix(at);
      if (rest.starts_with("{{") || rest.starts_with("}}")) {
        text += rest.front();
        rest.remove_prefix(2);
      } else {
        const std::size_t end = end_of_field(rest);
        text += format_field(rest.substr(1, end - 1));
        rest.remove_prefix(end + 1);
      }
    }
    return text.append(rest);
  }

 private:
  static std::size_t end_of_field(std::string_view text) {
    int depth = 0;
    for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
      if (text[at] == '{') ++depth;
      if (text[at] == '}' && --depth == 0) return at;
    }
    throw Error(ErrorKind::invalid, "Single '{}' encountered in format string", text.front());
  }

  static Value take_key(std::string_view& field, std::string_view endings) {
    const std::string_view key = field.substr(0, field.find_first_of(endings));
    field.remove_prefix(key.size());
    const std::optional<std::int64_t> index = parse_int(key);
    return index && *index >= 0 ? Value(*index) : Value(key);
  }

  Value take_argument(std::string_view& field) {
    Value key = take_key(field, ".[!:");
    if (key == Value("")) key = used_++;
    if (key.is_string()) {
      if (const Value* named = call_.keywords.find_key(key)) return *named;
    } else if (key.as_int() + 1 < std::ssize(call_.positional)) {
      return call_.positional[static_cast<std::size_t>(key.as_int()) + 1];
    }
    throw Error(ErrorKind::invalid, "format() has no argument for the field {}", repr_of(key));
  }

  std::string format_field(std::string_view field) {
    Value value = take_argument(field);
    while (const char step = take_one_of(field, ".[")) {
      value = item_of(value, take_key(field, step == '.' ? ".[!:" : "]"));
      take_one_of(field, "]");
    }
    value = resolve_defined(value);
    if (take_one_of(field, "!")) value = converted(value, take_one_of(field, "sra"));
    take_one_of(field, ":");
    return format_value(value, run(field), call_.templar);
  }

  const Call& call_;
  std::size_t used_ = 0;
};

}  // namespace

std::string format_with_percent(std::string_view pattern, const Value& values) {
  return PercentFormatter(pattern, values).run();
}

Value format_with_braces(const Call& call) {
  return BraceFormatter(call).run(call.positional.front().as_string());
}

}  // namespace drover::jinja::python
