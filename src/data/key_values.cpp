// "a=1 b='two words' the rest"

#include <algorithm>

#include "base/text.hpp"
#include "data/loader.hpp"
#include "data/python.hpp"
#include "data/scanning.hpp"
#include "data/utf8.hpp"

namespace drover::data {
namespace {

struct ArgumentWord {
  std::string_view text;
  std::size_t equals = std::string_view::npos;  ///< The first outside quotes and templates.
  bool is_closed = true;
};

/// How many templates the text opens at its start: one, none, or minus one.
int template_nesting_at(std::string_view text) {
  for (const char* opening : {"{{", "{%", "{#"}) {
    if (text.starts_with(opening)) return 1;
  }
  for (const char* closing : {"}}", "%}", "#}"}) {
    if (text.starts_with(closing)) return -1;
  }
  return 0;
}

ArgumentWord take_argument_word(std::string_view& rest) {
  ArgumentWord word;
  char quote = 0;
  int templates = 0;
  std::size_t at = 0;
  for (; at < rest.size(); ++at) {
    const char letter = rest[at];
    const bool is_outside = quote == 0 && templates == 0;
    const bool is_escaped = at > 0 && rest[at - 1] == '\\';
    if (is_outside && (letter == ' ' || letter == '\n')) break;
    if (const int step = template_nesting_at(rest.substr(at)); step != 0) {
      templates = std::max(templates + step, 0);
      ++at;
    } else if (is_escaped) {
      continue;
    } else if (letter == '"' || letter == '\'') {
      if (quote == 0 || quote == letter) quote = quote == 0 ? letter : '\0';
    } else if (letter == '=' && is_outside && at > 0) {
      word.equals = std::min(word.equals, at);
    }
  }
  word.text = rest.substr(0, at);
  word.is_closed = quote == 0 && templates == 0;
  rest.remove_prefix(at);
  return word;
}

/// A backslash that stands alone at the end of a line joins the next one to it.
std::string take_argument_gap(std::string_view& rest) {
  std::string gap(take_any_of(rest, " \n"));
  while (take_prefix(rest, "\\\n")) gap += take_any_of(rest, " \n");
  return gap;
}

std::string decode_argument(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    if (rest.size() < 2 || !take_prefix(rest, "\\")) {
      text += rest.front();
      rest.remove_prefix(1);
    } else if (const auto point = take_hex_escape(rest)) {
      append_code_point(text, *point);
    } else {
      const std::optional<char> meant = simple_escape(rest.front());
      if (!meant && rest.front() != '"' && rest.front() != '\'') text += '\\';
      text += meant.value_or(rest.front());
      rest.remove_prefix(1);
    }
  }
  return text;
}

std::string unquote_argument(const std::string& text) {
  const bool is_quoted = text.size() > 1 && text.front() == text.back() &&
                         (text.front() == '"' || text.front() == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::string with_plain_equals(std::string_view word) {
  std::string text(word);
  if (const std::size_t at = text.find('='); at != text.npos && at > 0 && text[at - 1] == '\\') {
    text.erase(at - 1, 1);
  }
  return text;
}

}  // namespace

Dict parse_key_values(const Value& text, const std::vector<std::string>* known_keys) {
  if (text.is_none()) return {};
  if (text.is_object()) return parse_key_values(text.as_object().plain(), known_keys);
  const auto piece = [&](std::string content) {
    Value value =
        text.is_trusted() ? Value::trusted(std::move(content)) : Value(std::move(content));
    value.set_origin(text.origin());
    return value;
  };

  const std::string whole = to_str(text);
  std::string_view rest = whole;
  Dict pairs;
  std::string free_form = take_argument_gap(rest);
  bool ends_in_pair = false;
  while (!rest.empty()) {
    const ArgumentWord word = take_argument_word(rest);
    const std::string gap = take_argument_gap(rest);
    if (!word.is_closed) {
      Error error =
          Error(ErrorKind::invalid, "these arguments have an unbalanced jinja2 block or quotes")
              .with_hint("close it, or give the arguments as a dictionary");
      throw text.origin() ? std::move(error).at(text.origin().place()) : error;
    }
    std::string key = trim(word.text.substr(0, word.equals));
    ends_in_pair = word.equals != word.text.npos &&
                   (known_keys == nullptr || std::ranges::count(*known_keys, key) > 0);
    if (ends_in_pair) {
      const std::string value = decode_argument(trim(word.text.substr(word.equals + 1)));
      pairs.set(piece(std::move(key)), piece(unquote_argument(value)));
    } else {
      free_form += word.equals == word.text.npos ? with_plain_equals(word.text) : word.text;
      free_form += gap;
    }
  }
  if (ends_in_pair && free_form.ends_with(' ')) free_form.pop_back();
  if (!trim(free_form).empty()) pairs.set("_raw_params", piece(std::move(free_form)));
  return pairs;
}

}  // namespace drover::data
