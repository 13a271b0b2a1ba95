#include <algorithm>

#include "base/text.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/formatting.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::python {

namespace {

enum class Side { left, right, both };

Function of_text(Value (*run)(const std::string&)) {
  return {[run](const Call& call) { return run(call.bind({"self"})[0].as_string()); }};
}

Function each_letter_is(bool (*fits)(char32_t)) {
  return {[fits](const Call& call) {
    const std::u32string letters = decode(call.bind({"self"})[0].as_string());
    return !letters.empty() && std::ranges::all_of(letters, fits);
  }};
}

Function sided(Value (*run)(const Call&, Side), Side side) {
  return {[run, side](const Call& call) { return run(call, side); }};
}

Value strip(const Call& call, Side side) {
  const auto [self, characters] = call.bind({"self", {"chars", nullptr}});
  const std::u32string unwanted = characters.is_none() ? U"" : decode(characters.as_string());
  const auto goes = [&](char32_t letter) {
    return characters.is_none() ? is_space(letter) : unwanted.find(letter) != std::string::npos;
  };
  const std::u32string letters = decode(self.as_string());
  std::u32string_view rest = letters;
  while (side != Side::right && !rest.empty() && goes(rest.front())) rest.remove_prefix(1);
  while (side != Side::left && !rest.empty() && goes(rest.back())) rest.remove_suffix(1);
  return encode(rest);
}

std::vector<std::u32string> split_from_left(std::u32string_view rest, std::u32string_view separator,
                                            std::int64_t most) {
  std::vector<std::u32string> pieces;
  for (;; --most) {
    while (separator.empty() && !rest.empty() && is_space(rest.front())) rest.remove_prefix(1);
    if (separator.empty() && rest.empty()) return pieces;
    const std::size_t end =
        separator.empty()
            ? static_cast<std::size_t>(std::ranges::find_if(rest, is_space) - rest.begin())
            : rest.find(separator);
    const bool is_last = most == 0 || end >= rest.size();
    pieces.emplace_back(is_last ? rest : rest.substr(0, end));
    if (is_last) return pieces;
    rest.remove_prefix(end + separator.size());
  }
}

Value split_text(const Call& call, Side side) {
  const auto [self, given, most] = call.bind({"self", {"sep", nullptr}, {"maxsplit", -1}});
  if (given == Value("")) throw Error(ErrorKind::invalid, "empty separator");
  const auto facing = [side](std::u32string letters) {
    if (side == Side::right) std::ranges::reverse(letters);
    return letters;
  };
  List pieces;
  for (const std::u32string& piece :
       split_from_left(facing(decode(self.as_string())),
                       given.is_none() ? U"" : facing(decode(given.as_string())),
                       std::max<std::int64_t>(whole_number(most), -1))) {
    pieces.emplace_back(encode(facing(piece)));
  }
  if (side == Side::right) std::ranges::reverse(pieces);
  return pieces;
}

Value partition(const Call& call, Side side) {
  const auto [self, separator] = call.bind({"self", "sep"});
  const std::string& text = self.as_string();
  const std::string& mark = separator.as_string();
  if (mark.empty()) throw Error(ErrorKind::invalid, "empty separator");
  const std::size_t at = side == Side::left ? text.find(mark) : text.rfind(mark);
  if (at == std::string::npos) {
    return Value::tuple(side == Side::left ? List{self, "", ""} : List{"", "", self});
  }
  return Value::tuple({text.substr(0, at), separator, text.substr(at + mark.size())});
}

/// The arguments of the methods that look for something between a start and an end.
struct Search {
  explicit Search(const Call& call) {
    const auto [self, given, start, end] =
        call.bind({"self", "sub", {"start", nullptr}, {"end", nullptr}});
    wanted = given;
    const bool is_whole = start.is_none() && end.is_none();
    text = (is_whole ? self : slice(self, {.start = start, .stop = end})).as_string();
    if (!start.is_none()) skipped = length_of(slice(self, {.stop = start}));
  }

  Value wanted;
  std::string text;
  std::size_t skipped = 0;
};

Value has_affix(const Call& call, Side side) {
  const Search search(call);
  return std::ranges::any_of(
      search.wanted.is_list() ? search.wanted.as_list() : List{search.wanted},
      [&](const Value& affix) {
        return side == Side::left ? search.text.starts_with(affix.as_string())
                                  : search.text.ends_with(affix.as_string());
      });
}

Value find_text(const Call& call, Side side) {
  const Search search(call);
  const std::string& wanted = search.wanted.as_string();
  const std::size_t at = side == Side::left ? search.text.find(wanted) : search.text.rfind(wanted);
  if (at == std::string::npos) return -1;
  return search.skipped + length(search.text.substr(0, at));
}

Value index_of_text(const Call& call, Side side) {
  Value position = find_text(call, side);
  if (position.as_int() < 0) throw Error(ErrorKind::invalid, "substring not found");
  return position;
}

Value count_text(const Call& call) {
  const Search search(call);
  const std::string& wanted = search.wanted.as_string();
  if (wanted.empty()) return length(search.text) + 1;
  return (search.text.size() - replace(search.text, wanted, "").size()) / wanted.size();
}

Value remove_affix(const Call& call, Side side) {
  const auto [self, given] = call.bind({"self", "affix"});
  std::string_view text = self.as_string();
  const std::string& affix = given.as_string();
  if (side == Side::left && text.starts_with(affix)) text.remove_prefix(affix.size());
  if (side == Side::right && text.ends_with(affix)) text.remove_suffix(affix.size());
  return text;
}

Value justify(const Call& call, Side side) {
  const auto [self, given_width, fill] = call.bind({"self", "width", {"fillchar", " "}});
  if (length(fill.as_string()) != 1) throw Error(ErrorKind::invalid, "fill with one character");
  const std::int64_t width = std::max<std::int64_t>(whole_number(given_width), 0);
  const std::int64_t missing = width - static_cast<std::int64_t>(length(self.as_string()));
  if (missing <= 0) return self;
  std::int64_t before = side == Side::left ? 0 : missing;
  if (side == Side::both) before = (missing / 2) + (missing & width & 1);
  return repeat(fill.as_string(), before) + self.as_string() +
         repeat(fill.as_string(), missing - before);
}

Value fill_with_zeros(const Call& call) {
  const auto [self, width] = call.bind({"self", "width"});
  std::string text = self.as_string();
  const std::int64_t missing =
      std::max<std::int64_t>(whole_number(width), 0) - static_cast<std::int64_t>(length(text));
  return text.insert(text.starts_with('-') || text.starts_with('+') ? 1 : 0, repeat("0", missing));
}

Value join_texts(const Call& call) {
  const auto [self, iterable] = call.bind({"self", "iterable"});
  std::vector<std::string> pieces;
  for (const Value& item : items_of(iterable)) {
    if (!item.is_string()) {
      throw Error(ErrorKind::invalid, "sequence item {}: expected str instance, {} found",
                  pieces.size(), item.type_name());
    }
    pieces.push_back(item.as_string());
  }
  return join(pieces, self.as_string());
}

Value replace_text(const Call& call) {
  const auto [self, old, fresh, count] = call.bind({"self", "old", "new", {"count", -1}});
  return replace(self.as_string(), old.as_string(), fresh.as_string(),
                 std::max<std::int64_t>(whole_number(count), -1));
}

Value lines_of_text(const Call& call) {
  const auto [self, keeps_ends] = call.bind({"self", {"keepends", false}});
  const std::vector<std::string> lines = split_lines(self.as_string(), truth_of(keeps_ends));
  return List(lines.begin(), lines.end());
}

Value expand_tabs(const Call& call) {
  const auto [self, given] = call.bind({"self", {"tabsize", 8}});
  const std::int64_t size = whole_number(given);
  std::string text;
  std::int64_t column = 0;
  for (const char32_t letter : decode(self.as_string())) {
    const std::int64_t gap = size > 0 ? size - (column % size) : 0;
    text += letter == '\t' ? repeat(" ", gap) : encode(letter);
    check_text_size(static_cast<double>(text.size()));
    column = letter == '\n' || letter == '\r' || letter == '\t' ? 0 : column + 1;
  }
  return text;
}

/// Strings are bytes already, so `encode` and `decode` have nothing to do for UTF-8.
Value recode(const Call& call) {
  const auto [self, encoding, errors] =
      call.bind({"self", {"encoding", "utf-8"}, {"errors", "strict"}});
  const std::string name = to_lower(encoding.as_string());
  const bool is_ascii =
      std::ranges::all_of(self.as_string(), [](char byte) { return byte >> 7 == 0; });
  if (name == "utf-8" || name == "utf8" || (is_ascii && (name == "ascii" || name == "latin-1"))) {
    return self;
  }
  throw Error(ErrorKind::invalid, "{}() supports only UTF-8, not '{}'", call.name, name);
}

Value format_from_mapping(const Call& call) {
  const auto [self, mapping] = call.bind({"self", "mapping"});
  return format_with_braces({call.templar, call.name, {self}, entries_of(mapping)});
}

Value translate(const Call& call) {
  const auto [self, table] = call.bind({"self", "table"});
  std::string text;
  for (const char32_t letter : decode(self.as_string())) {
    const Value* fresh = table.as_dict().find_key(std::uint32_t{letter});
    if (fresh == nullptr) {
      text += encode(letter);
    } else if (!fresh->is_none()) {
      text += format_with_percent("%c", *fresh);
    }
  }
  return text;
}

Value make_translation(const Call& call) {
  const auto [self, from, to, dropped] = call.bind({"self", "x", "y", {"z", ""}});
  const std::u32string before = decode(from.as_string());
  const std::u32string after = decode(to.as_string());
  if (before.size() != after.size()) throw Error(ErrorKind::invalid, "the lengths must be equal");
  Dict table;
  for (std::size_t index = 0; index < before.size(); ++index) {
    table.set(std::uint32_t{before[index]}, std::uint32_t{after[index]});
  }
  for (const std::uint32_t letter : decode(dropped.as_string())) table.set(letter, {});
  return table;
}

Value capitalized(const std::string& text) {
  std::u32string letters = decode(lower(text));
  if (!letters.empty()) letters[0] = upper(letters[0]);
  return encode(letters);
}

Value titled(const std::string& text) {
  std::u32string letters = decode(text);
  bool is_in_word = false;
  for (char32_t& letter : letters) {
    letter = is_in_word ? lower(letter) : upper(letter);
    is_in_word = is_upper(letter) || is_lower(letter);
  }
  return encode(letters);
}

Value with_swapped_case(const std::string& text) {
  std::u32string letters = decode(text);
  for (char32_t& letter : letters) letter = is_upper(letter) ? lower(letter) : upper(letter);
  return encode(letters);
}

Value is_all_lower(const std::string& text) {
  return lower(text) == text && std::ranges::any_of(decode(text), is_lower);
}

Value is_all_upper(const std::string& text) {
  return upper(text) == text && std::ranges::any_of(decode(text), is_upper);
}

Value is_titled(const std::string& text) {
  return titled(text).as_string() == text && std::ranges::any_of(decode(text), is_upper);
}

Value is_identifier(const std::string& text) {
  const std::u32string letters = decode(text);
  return !letters.empty() && !is_digit(letters[0]) &&
         std::ranges::all_of(letters, [](char32_t each) {
           return is_letter(each) || is_digit(each) || each == '_';
         });
}

}  // namespace

const Functions& string_methods() {
  static const Functions table{
      {"capitalize", of_text(capitalized)},
      {"casefold", of_text([](const std::string& text) -> Value { return lower(upper(text)); })},
      {"center", sided(justify, Side::both)},
      {"count", {count_text}},
      {"decode", {recode}},
      {"encode", {recode}},
      {"endswith", sided(has_affix, Side::right)},
      {"expandtabs", {expand_tabs}},
      {"find", sided(find_text, Side::left)},
      {"format", {format_with_braces, Sees::lazily}},
      {"format_map", {format_from_mapping, Sees::lazily}},
      {"index", sided(index_of_text, Side::left)},
      {"isalnum", each_letter_is([](char32_t each) { return is_letter(each) || is_digit(each); })},
      {"isalpha", each_letter_is(is_letter)},
      {"isascii", of_text([](const std::string& text) -> Value {
         return std::ranges::all_of(text, [](char byte) { return byte >> 7 == 0; });
       })},
      {"isdecimal", each_letter_is(is_digit)},
      {"isdigit", each_letter_is(is_digit)},
      {"isidentifier", of_text(is_identifier)},
      {"islower", of_text(is_all_lower)},
      {"isnumeric", each_letter_is(is_digit)},
      {"isspace", each_letter_is(is_space)},
      {"istitle", of_text(is_titled)},
      {"isupper", of_text(is_all_upper)},
      {"join", {join_texts}},
      {"ljust", sided(justify, Side::left)},
      {"lower", of_text([](const std::string& text) -> Value { return lower(text); })},
      {"lstrip", sided(strip, Side::left)},
      {"maketrans", {make_translation}},
      {"partition", sided(partition, Side::left)},
      {"removeprefix", sided(remove_affix, Side::left)},
      {"removesuffix", sided(remove_affix, Side::right)},
      {"replace", {replace_text}},
      {"rfind", sided(find_text, Side::right)},
      {"rindex", sided(index_of_text, Side::right)},
      {"rjust", sided(justify, Side::right)},
      {"rpartition", sided(partition, Side::right)},
      {"rsplit", sided(split_text, Side::right)},
      {"rstrip", sided(strip, Side::right)},
      {"split", sided(split_text, Side::left)},
      {"splitlines", {lines_of_text}},
      {"startswith", sided(has_affix, Side::left)},
      {"strip", sided(strip, Side::both)},
      {"swapcase", of_text(with_swapped_case)},
      {"title", of_text(titled)},
      {"translate", {translate}},
      {"upper", of_text([](const std::string& text) -> Value { return upper(text); })},
      {"zfill", {fill_with_zeros}}};
  return table;
}

}  // namespace drover::jinja::python
