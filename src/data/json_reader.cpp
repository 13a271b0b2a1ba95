// JSON as Python reads it: with NaN and Infinity, and with bytes that are not UTF-8 left alone.

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/scanning.hpp"
#include "data/utf8.hpp"
#include "data/vault.hpp"

namespace drover::data {
namespace {

/// JSON has no tags, so Ansible writes `!vault` and `!unsafe` as dicts of one entry.
Value untag_json_dict(Dict entries, const YamlReading& reading, const Origin& origin) {
  if (entries.size() != 1) return entries;
  if (const Value* text = entries.find("__ansible_unsafe")) return text->as_string();
  const Value* ciphertext = entries.find("__ansible_vault");
  if (ciphertext == nullptr) return entries;
  return {std::make_shared<EncryptedText>(ciphertext->as_string(), reading.vault, origin,
                                          reading.trusts_strings)};
}

class JsonReader {
 public:
  /// Passed in rather than called by name, so that the helper, which reads only plain JSON, does
  /// not link the vault's 3 MB of ciphers.
  using Untag = decltype(&untag_json_dict);

  /// Only a user's own file has a `reading` and an `untag`.
  JsonReader(std::string_view text, const YamlReading* reading, Untag untag)
      : rest_(without_bom(text)), line_begin_(rest_.data()), reading_(reading), untag_(untag) {
    if (reading == nullptr) return;
    source_ = std::make_shared<const Origin::Source>(
        Origin::Source{reading->file, std::string(reading->shows_source ? rest_ : "")});
  }

  Value read_all() {
    Value value = read_value(0);
    skip_blanks();
    if (!rest_.empty()) throw expected("the end");
    return value;
  }

 private:
  Origin here() const { return {source_, line_, static_cast<int>(rest_.data() - line_begin_) + 1}; }

  Error expected(const char* what) const {
    const Origin origin = here();
    Error error(ErrorKind::invalid, "malformed JSON: expected {} at line {}, column {}", what,
                origin.line, origin.column);
    return origin ? std::move(error).at(origin.place()) : error;
  }

  void skip_blanks() {
    for (const char& blank : take_any_of(rest_, " \t\r\n")) {
      if (blank != '\n') continue;
      ++line_;
      line_begin_ = &blank + 1;
    }
  }

  bool take(std::string_view token) {
    skip_blanks();
    return take_prefix(rest_, token);
  }

  Value read_value(int depth) {
    check_depth(depth);
    skip_blanks();
    Origin origin = here();
    Value value;
    if (take("\"")) {
      const bool is_trusted = reading_ != nullptr && reading_->trusts_strings;
      value = is_trusted ? Value::trusted(read_string()) : Value(read_string());
    } else if (take("[")) {
      value = read_list(depth);
    } else if (take("{")) {
      value = untagged(read_dict(depth), origin);
    } else {
      return read_bare();
    }
    if (origin) value.set_origin(std::move(origin));
    return value;
  }

  List read_list(int depth) {
    List items;
    while (!take("]")) {
      if (!items.empty() && !take(",")) throw expected("',' or ']'");
      items.push_back(read_value(depth + 1));
    }
    return items;
  }

  Dict read_dict(int depth) {
    Dict entries;
    while (!take("}")) {
      if (!entries.empty() && !take(",")) throw expected("',' or '}'");
      skip_blanks();
      if (!rest_.starts_with('"')) throw expected("a key in double quotes");
      Value key = read_value(depth + 1);
      if (!take(":")) throw expected("':'");
      entries.set(std::move(key), read_value(depth + 1));
    }
    return entries;
  }

  Value untagged(Dict entries, const Origin& origin) const {
    return untag_ == nullptr ? Value(std::move(entries))
                             : untag_(std::move(entries), *reading_, origin);
  }

  std::string read_string() {
    const auto is_special = [](unsigned char byte) {
      return byte == '"' || byte == '\\' || byte < ' ';
    };
    std::string text;
    for (;;) {
      const auto plain = std::ranges::find_if(rest_, is_special) - rest_.begin();
      text += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (take_prefix(rest_, "\"")) return text;
      if (!take_prefix(rest_, "\\")) throw expected("the end of the string");
      append_code_point(text, read_escape());
    }
  }

  char32_t read_escape() {
    if (rest_.empty() || std::string_view("\"\\/bfnrtu").find(rest_.front()) == rest_.npos) {
      throw expected("an escape");
    }
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter != 'u') return static_cast<unsigned char>(simple_escape(letter).value_or(letter));

    const auto high = take_digits(rest_, 4, 16);
    if (!high) throw expected("four hex digits");
    std::string_view ahead = rest_;
    if ((*high & 0xFC00U) != 0xD800 || !take_prefix(ahead, "\\u")) return *high;
    const char32_t low = take_digits(ahead, 4, 16).value_or(0);
    if ((low & 0xFC00U) != 0xDC00) return *high;
    rest_ = ahead;
    return 0x10000 + ((*high & 0x3FFU) << 10U) + (low & 0x3FFU);
  }

  Value read_bare() {
    using Limits = std::numeric_limits<double>;
    if (take("true")) return true;
    if (take("false")) return false;
    if (take("null")) return {};
    if (take("NaN")) return Limits::quiet_NaN();
    if (take("Infinity")) return Limits::infinity();
    if (take("-Infinity")) return -Limits::infinity();
    return read_number();
  }

  void skip_digits() {
    if (take_any_of(rest_, "0123456789").empty()) throw expected("a value");
  }

  Value read_number() {
    const std::string_view start = rest_;
    take_prefix(rest_, "-");
    if (!take_prefix(rest_, "0")) skip_digits();
    const std::size_t left_after_whole = rest_.size();
    if (take_prefix(rest_, ".")) skip_digits();
    if (take_prefix(rest_, "e") || take_prefix(rest_, "E")) {
      if (!take_prefix(rest_, "+")) take_prefix(rest_, "-");
      skip_digits();
    }
    const std::string text(start.substr(0, start.size() - rest_.size()));
    if (rest_.size() != left_after_whole) return std::strtod(text.c_str(), nullptr);
    const auto number = parse_integer(text);
    return number ? Value(*number) : Value(text);  // Past 64 bits, only text keeps every digit.
  }

  std::string_view rest_;
  const char* line_begin_;
  int line_ = 1;
  const YamlReading* reading_;
  Untag untag_;
  std::shared_ptr<const Origin::Source> source_;
};

}  // namespace

Value read_json(std::string_view text) {
  return JsonReader(text, nullptr, nullptr).read_all();
}

Value read_json(std::string_view text, const YamlReading& reading) {
  return JsonReader(text, &reading, untag_json_dict).read_all();
}

}  // namespace drover::data
