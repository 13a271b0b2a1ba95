// `ast.literal_eval`. A set becomes a list, and bytes a string.

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "data/python.hpp"
#include "data/scanning.hpp"
#include "data/utf8.hpp"

namespace drover::data {
namespace {

/// Most text is no literal, so that is an outcome and no exception: `failed_` ends every loop.
class LiteralReader {
 public:
  explicit LiteralReader(std::string_view text) : rest_(text) {}

  std::optional<Value> read_all() {
    Value value = read_value(0);
    if (take(",")) value = Value::tuple(read_items({value}, "", 0));
    skip_blanks();
    if (failed_ || !rest_.empty()) return std::nullopt;
    return value;
  }

 private:
  Value fail() {
    failed_ = true;
    return {};
  }

  void skip_blanks() {
    take_any_of(rest_, " \t\r\n");
    while (rest_.starts_with('#')) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      take_any_of(rest_, " \t\r\n");
    }
  }

  /// An empty token is the end of the text.
  bool take(std::string_view token) {
    skip_blanks();
    return token.empty() ? rest_.empty() : take_prefix(rest_, token);
  }

  Value read_value(int depth) {
    if (failed_ || depth > deepest_value) return fail();
    if (take("[")) return read_items({}, "]", depth);
    if (take("(")) return read_parenthesised(depth);
    if (take("{")) return read_braced(depth);
    if (take("True")) return true;
    if (take("False")) return false;
    if (take("None")) return {};
    if (!is_at_string()) return read_number();
    std::string text;
    for (; !failed_ && is_at_string(); skip_blanks()) read_string(text);
    return text;
  }

  List read_items(List items, std::string_view closing, int depth) {
    while (!failed_ && !take(closing)) {
      items.push_back(read_value(depth + 1));
      if (take(",")) continue;
      if (!take(closing)) fail();
      break;
    }
    return items;
  }

  Value read_parenthesised(int depth) {
    if (take(")")) return Value::tuple({});
    Value first = read_value(depth + 1);
    if (take(")")) return first;
    return take(",") ? Value::tuple(read_items({first}, ")", depth)) : fail();
  }

  Value read_braced(int depth) {
    Dict entries;
    while (!failed_ && !take("}")) {
      Value key = read_value(depth + 1);
      if (key.is_dict() || (key.is_list() && !key.is_tuple())) return fail();
      if (entries.empty() && take(",")) return read_items({key}, "}", depth);
      if (entries.empty() && take("}")) return List{key};
      if (!take(":")) return fail();
      entries.set(std::move(key), read_value(depth + 1));
      if (take(",")) continue;
      if (!take("}")) return fail();
      break;
    }
    return entries;
  }

  bool is_at_string() const {
    const std::size_t quote = rest_.find_first_not_of("uUbBrR");
    return quote <= 2 && (rest_[quote] == '"' || rest_[quote] == '\'');
  }

  void read_string(std::string& text) {
    const bool is_raw = take_any_of(rest_, "uUbBrR").find_first_of("rR") != std::string_view::npos;
    const std::string_view quote =
        rest_.substr(0, rest_.starts_with(std::string(3, rest_.front())) ? 3 : 1);
    rest_.remove_prefix(quote.size());
    while (!failed_ && !take_prefix(rest_, quote)) {
      if (rest_.size() < 2 || (quote.size() == 1 && rest_.front() == '\n')) {
        fail();
      } else if (!is_raw && take_prefix(rest_, "\\")) {
        read_escape(text);
      } else {
        const std::size_t count = rest_.front() == '\\' ? 2 : 1;
        text += rest_.substr(0, count);
        rest_.remove_prefix(count);
      }
    }
  }

  void read_escape(std::string& text) {
    if (const auto point = take_hex_escape(rest_)) return append_code_point(text, *point);
    const std::size_t octal_digits = std::min<std::size_t>(rest_.find_first_not_of("01234567"), 3);
    if (const auto point = take_digits(rest_, octal_digits, 8)) {
      return append_code_point(text, *point);
    }
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter == 'x' || letter == 'u' || letter == 'U') fail();
    if (letter == '\n') return;
    const std::optional<char> meant = simple_escape(letter);
    if (!meant && letter != '"' && letter != '\'') text += '\\';
    text += meant.value_or(letter);
  }

  Value read_integer(const std::string& digits, int base) {
    std::int64_t number = 0;
    const char* end = digits.data() + digits.size();
    const auto read = std::from_chars(digits.data(), end, number, base);
    return read.ec == std::errc{} && read.ptr == end ? Value(number) : fail();
  }

  /// Without the underscores that may stand between them.
  std::string take_grouped(std::string_view digits) {
    std::string taken(take_any_of(rest_, digits));
    if (taken.starts_with('_') || taken.ends_with('_') || taken.find("__") != taken.npos) fail();
    std::erase(taken, '_');
    return taken;
  }

  Value read_number() {
    const std::string sign = !take("+") && take("-") ? "-" : "";
    skip_blanks();
    for (const auto& [prefix, base] :
         {std::pair{"0x", 16}, {"0X", 16}, {"0o", 8}, {"0O", 8}, {"0b", 2}, {"0B", 2}}) {
      if (take(prefix)) return read_integer(sign + take_grouped("0123456789abcdefABCDEF_"), base);
    }

    constexpr std::string_view decimal = "0123456789_";
    const std::string whole = take_grouped(decimal);
    std::string real = whole;
    if (take_prefix(rest_, ".")) real += "." + take_grouped(decimal);
    if (take_prefix(rest_, "e") || take_prefix(rest_, "E")) {
      real += "e" + std::string(take_any_of(rest_, "+-"));
      real += take_grouped(decimal);
    }
    if (real == whole) {
      const bool has_leading_zero =
          whole.starts_with('0') && whole.find_first_not_of('0') != whole.npos;
      return has_leading_zero ? fail() : read_integer(sign + whole, 10);
    }
    char* end = nullptr;
    const double number = std::strtod(real.c_str(), &end);
    if (*end != '\0') return fail();
    return sign.empty() ? number : -number;
  }

  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace

std::optional<Value> parse_literal(std::string_view text) {
  return LiteralReader(text).read_all();
}

}  // namespace drover::data
