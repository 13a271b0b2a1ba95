#include "jinja/evaluation/output.hpp"

#include <algorithm>

#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja {

namespace {

bool is_authors_own(const Value& value) {
  if (value.is_string()) return value.is_trusted() || python::parse_float(value.as_string());
  if (value.is_list()) return std::ranges::all_of(value.as_list(), is_authors_own);
  if (!value.is_dict()) return !value.is_object();
  return std::ranges::all_of(value.as_dict(), [](const Dict::Entry& entry) {
    return is_authors_own(entry.first) && is_authors_own(entry.second);
  });
}

bool ends_inside_quotes(std::string_view code) {
  char quote = '\0';
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (quote == '\0') {
      if (code[at] == '\'' || code[at] == '"') quote = code[at];
    } else if (code[at] == quote) {
      quote = '\0';
    } else if (code[at] == '\\') {
      if (++at == code.size()) return false;
    }
  }
  return quote != '\0';
}

/// Others' text can follow the code only as part of a string. Braces would make that a template.
std::string as_data_after(std::string_view code, std::string text) {
  if (!ends_inside_quotes(code) || text.find_first_of("{}") != std::string::npos) {
    throw Error(ErrorKind::invalid,
                "text that was computed or came from a host cannot be part of an expression")
        .with_hint("leave out the braces: the expression can name the variable itself");
  }
  for (const std::string special : {"\\", "'", "\""})
    text = python::replace(text, special, "\\" + special);
  return text;
}

}  // namespace

void Output::add_text(const Value& text) {
  if (purpose_ == Purpose::nothing) return;
  flush();
  is_empty_ = false;
  text_ += text.as_string();
  check_text_size(static_cast<double>(text_.size()));
}

void Output::add(const Value& value) {
  if (purpose_ == Purpose::nothing || value.is_none()) return;
  const bool is_first = std::exchange(is_empty_, false);
  flush();
  alone_ = value;
  if (!is_first) flush();
}

void Output::flush() {
  if (!alone_) return;
  const Value value = settle(*std::exchange(alone_, std::nullopt), {.is_output = true});
  if (is_omit(value)) return;
  const bool needs_guard = purpose_ == Purpose::code && !is_authors_own(value);
  text_ += needs_guard ? as_data_after(text_, text_of(value)) : text_of(value);
  check_text_size(static_cast<double>(text_.size()));
}

Value Output::take() {
  if (alone_) return *alone_;
  if (purpose_ == Purpose::code) return Value::trusted(std::move(text_));
  return is_empty_ ? Value() : Value(std::move(text_));
}

}  // namespace drover::jinja
