#include "jinja/syntax/lexer.hpp"

#include <algorithm>
#include <charconv>

#include "jinja/python/large_integer.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::syntax {

namespace {

constexpr std::string_view blanks = " \t\n\r\f\v";

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_name_part(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte == '_' || byte >= 0x80 || std::isalnum(byte) != 0;
}

/// Appends what the escape at the start of `rest` means, and returns its length.
std::size_t read_escape(std::string_view rest, std::string& text) {
  constexpr std::string_view letters = "abfnrtv\\'\"";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
  const char letter = rest[1];
  if (letter == '\n') return 2;
  if (const std::size_t known = letters.find(letter); known != std::string_view::npos) {
    text += meanings[known];
    return 2;
  }
  const std::size_t size_class = std::string_view("xuU").find(letter);
  const bool is_hex = size_class != std::string_view::npos;
  const std::string_view digits = is_hex ? rest.substr(2, 2U << size_class) : rest.substr(1, 3);
  std::uint32_t code = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), code, is_hex ? 16 : 8).ptr;
  if (end == digits.begin() || (is_hex && end != digits.end()) || code > 0x10FFFF) {
    text += '\\';
    return 1;
  }
  text += python::encode(code);
  return static_cast<std::size_t>(end - rest.begin());
}

std::string unescape(std::string_view written) {
  std::string text;
  while (!written.empty()) {
    if (written.front() == '\\') {
      written.remove_prefix(read_escape(written, text));
    } else {
      text += written.front();
      written.remove_prefix(1);
    }
  }
  return text;
}

class Lexer {
 public:
  Lexer(const Program& program, const data::Origin& origin, std::size_t begin, std::size_t end)
      : program_(program),
        origin_(origin),
        syntax_(program.syntax),
        text_(std::string_view(program.text).substr(0, end)),
        at_(begin) {}

  std::vector<Token> run() && {
    if (program_.setting == Setting::expression) {
      for (skip_blanks(); at_ < text_.size(); skip_blanks()) read_token(true);
    }
    while (at_ < text_.size()) read_text_and_tag();
    add(Token::Kind::end, 0);
    return std::move(tokens_);
  }

 private:
  [[noreturn]] void fail(std::size_t offset, std::string_view problem) const {
    throw syntax_error(program_, origin_, offset, problem);
  }

  char peek(std::size_t position) const { return position < text_.size() ? text_[position] : '\0'; }

  bool has_at(std::size_t position, std::string_view word) const {
    return position <= text_.size() && text_.substr(position).starts_with(word);
  }

  std::size_t after_blanks(std::size_t position) const {
    return std::min(text_.find_first_not_of(blanks, position), text_.size());
  }

  std::size_t after_sign(std::size_t position) const {
    return peek(position) == '-' || peek(position) == '+' ? position + 1 : position;
  }

  void skip_blanks() { at_ = after_blanks(at_); }

  void add(Token::Kind kind, std::size_t size, Value value = {}) {
    tokens_.push_back({kind, at_, text_.substr(at_, size), std::move(value)});
    at_ += size;
  }

  std::size_t before_indentation(std::size_t position) const {
    return text_.substr(0, position).find_last_not_of(" \t") + 1;
  }

  bool opens_at(std::size_t position, const std::string* opening) const {
    if (opening->empty() || !has_at(position, *opening)) return false;
    if (opening != &program_.line_statement_start) return true;
    const std::size_t line = before_indentation(position);
    return line == 0 || text_[line - 1] == '\n';
  }

  /// The next opening delimiter: the longest, if several start at one position.
  std::pair<std::size_t, const std::string*> find_opening() const {
    const std::array openings{&syntax_.variable_start, &syntax_.block_start, &syntax_.comment_start,
                              &program_.line_statement_start, &program_.line_comment_start};
    std::string firsts;
    for (const std::string* opening : openings) firsts += opening->substr(0, 1);
    for (std::size_t position = text_.find_first_of(firsts, at_);
         position != std::string_view::npos; position = text_.find_first_of(firsts, position + 1)) {
      const std::string* found = nullptr;
      for (const std::string* opening : openings) {
        if (opens_at(position, opening) && (!found || opening->size() > found->size())) {
          found = opening;
        }
      }
      if (found) return {position, found};
    }
    return {text_.size(), nullptr};
  }

  /// Adds the text up to a tag, less the whitespace that the tag takes away.
  void add_text(std::size_t end, const std::string* opening) {
    std::string_view text = text_.substr(at_, end - at_);
    const char sign = opening ? peek(end + opening->size()) : '+';
    if (sign == '-') {
      text = text.substr(0, text.find_last_not_of(blanks) + 1);
    } else if (sign != '+' && syntax_.lstrip_blocks && opening != &syntax_.variable_start) {
      const std::size_t kept = text.find_last_not_of(" \t") + 1;
      if (at_ + kept == 0 || text_[at_ + kept - 1] == '\n') text = text.substr(0, kept);
    }
    if (!text.empty()) add(Token::Kind::text, 0, python::replace(text, "\n", syntax_.newline));
    at_ = end;
  }

  /// Passes a closing delimiter, with its sign and the whitespace that it takes away.
  bool pass_closing(const std::string& closing, bool trims_newline) {
    const char sign = has_at(at_, closing) ? '\0' : peek(at_);
    const std::size_t start = sign == '\0' ? at_ : after_sign(at_);
    if (!has_at(start, closing)) return false;
    at_ = start + closing.size();
    if (sign == '-') {
      skip_blanks();
    } else if (sign != '+' && trims_newline && peek(at_) == '\n') {
      ++at_;
    }
    return true;
  }

  /// Passes the block tag at `position`, if it holds nothing but this word.
  bool pass_tag(std::size_t position, std::string_view word, bool trims_newline) {
    const std::size_t start = after_blanks(after_sign(position + syntax_.block_start.size()));
    if (!has_at(start, word)) return false;
    const std::size_t before = std::exchange(at_, after_blanks(start + word.size()));
    if (pass_closing(syntax_.block_end, trims_newline)) return true;
    at_ = before;
    return false;
  }

  void read_text_and_tag() {
    const auto [start, opening] = find_opening();
    if (opening == &program_.line_statement_start || opening == &program_.line_comment_start) {
      add_text(std::max(at_, before_indentation(start)), nullptr);
      at_ = start + opening->size();
      if (opening == &program_.line_statement_start) return read_line_statement();
      at_ = std::min(text_.find('\n', at_), text_.size());
      return;
    }
    add_text(start, opening);
    if (opening == nullptr) return;
    const std::size_t opening_size = after_sign(start + opening->size()) - start;
    if (opening == &syntax_.comment_start) {
      read_comment(start + opening_size);
    } else if (opening == &syntax_.variable_start) {
      add(Token::Kind::print_start, opening_size);
      read_tag(start, syntax_.variable_end, Token::Kind::print_end);
    } else if (pass_tag(start, "raw", false)) {
      read_raw(start);
    } else {
      add(Token::Kind::tag_start, opening_size);
      read_tag(start, syntax_.block_end, Token::Kind::tag_end);
    }
  }

  /// It goes on while a bracket is open, and takes the blank lines after it.
  void read_line_statement() {
    add(Token::Kind::tag_start, 0);
    for (std::size_t next = after_blanks(at_); next < text_.size(); next = after_blanks(at_)) {
      const std::size_t newline = text_.rfind('\n', next);
      if (awaited_.empty() && newline != std::string_view::npos && newline >= at_) {
        return add(Token::Kind::tag_end, newline + 1 - at_);
      }
      at_ = next;
      read_token(true);
    }
    add(Token::Kind::tag_end, text_.size() - at_);
  }

  void read_comment(std::size_t content) {
    const std::size_t end = text_.find(syntax_.comment_end, content);
    if (end == std::string_view::npos) {
      fail(at_, fmt::format("this comment has no closing '{}'", syntax_.comment_end));
    }
    at_ = end > content && after_sign(end - 1) == end ? end - 1 : end;
    pass_closing(syntax_.comment_end, syntax_.trim_blocks);
  }

  void read_raw(std::size_t start) {
    const std::size_t content = at_;
    for (std::size_t tag = text_.find(syntax_.block_start, content); tag != std::string_view::npos;
         tag = text_.find(syntax_.block_start, tag + 1)) {
      if (!pass_tag(tag, "endraw", syntax_.trim_blocks)) continue;
      const std::size_t after = std::exchange(at_, content);
      add_text(tag, &syntax_.block_start);
      at_ = after;
      return;
    }
    fail(start, "this 'raw' has no 'endraw'");
  }

  void read_tag(std::size_t start, const std::string& closing, Token::Kind end) {
    const bool is_block = end == Token::Kind::tag_end;
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
      const std::size_t position = at_;
      if (awaited_.empty() && pass_closing(closing, is_block && syntax_.trim_blocks)) {
        tokens_.push_back({.kind = end, .offset = position, .spelling = closing});
        return;
      }
      read_token(is_block || program_.setting != Setting::string);
    }
    fail(start, fmt::format("this tag has no closing '{}'", closing));
  }

  void read_token(bool has_escapes) {
    const char first = text_[at_];
    if (first == '\'' || first == '"') return read_string(has_escapes);
    if (is_digit(first)) return read_number();
    if (has_at(at_, "\xC2\xA0")) fail(at_, "here is a no-break space; type a plain one");
    if (!is_name_part(first)) return read_symbol();
    std::size_t end = at_;
    while (is_name_part(peek(end)) && !has_at(end, "\xC2\xA0")) ++end;
    add(Token::Kind::name, end - at_);
  }

  void read_string(bool has_escapes) {
    std::size_t end = at_ + 1;
    while (end < text_.size() && text_[end] != text_[at_]) end += text_[end] == '\\' ? 2 : 1;
    if (end >= text_.size()) fail(at_, "this string has no closing quote");
    const std::string_view written = text_.substr(at_ + 1, end - at_ - 1);
    add(Token::Kind::string, end + 1 - at_, has_escapes ? unescape(written) : std::string(written));
  }

  std::size_t after_digits(std::size_t position) const {
    while (is_digit(peek(position)) || (peek(position) == '_' && is_digit(peek(position + 1)))) {
      ++position;
    }
    return position;
  }

  std::size_t after_fraction_and_exponent(std::size_t end) const {
    if (peek(end) == '.' && is_digit(peek(end + 1))) end = after_digits(end + 1);
    if ((peek(end) == 'e' || peek(end) == 'E') && is_digit(peek(after_sign(end + 1)))) {
      end = after_digits(after_sign(end + 1));
    }
    return end;
  }

  void read_number() {
    std::size_t end = after_digits(at_);
    const bool is_index = at_ > 0 && text_[at_ - 1] == '.';  // As in `rows.0.1`.
    if (const std::size_t longer = after_fraction_and_exponent(end); longer > end && !is_index) {
      return add(Token::Kind::number, longer - at_,
                 python::parse_float(text_.substr(at_, longer - at_)).value());
    }
    if (text_[at_] == '0' && std::string_view("xXoObB").find(peek(end)) != std::string_view::npos) {
      while (is_name_part(peek(end))) ++end;
    }
    const std::string_view digits = text_.substr(at_, end - at_);
    if (const auto number = python::parse_int(digits, 0)) {
      return add(Token::Kind::number, end - at_, *number);
    }
    const std::optional<Value> large = python::parse_large_integer(digits, 0);
    if (!large) fail(at_, "this is no integer; an octal one starts with 0o");
    add(Token::Kind::number, end - at_, *large);
  }

  void read_symbol() {
    for (const std::string_view pair : {"//", "**", "==", "!=", "<=", ">="}) {
      if (has_at(at_, pair)) return add(Token::Kind::symbol, 2);
    }
    const char symbol = text_[at_];
    const auto position_in = [&](std::string_view symbols) { return symbols.find(symbol); };
    if (position_in("([{") != std::string_view::npos) {
      awaited_ += ")]}"[position_in("([{")];
    } else if (position_in(")]}") != std::string_view::npos) {
      if (awaited_.empty()) fail(at_, fmt::format("unexpected '{}'", symbol));
      if (awaited_.back() != symbol) {
        fail(at_, fmt::format("unexpected '{}', expected '{}'", symbol, awaited_.back()));
      }
      awaited_.pop_back();
    } else if (position_in("+-*/%~<>=.:|,") == std::string_view::npos) {
      fail(at_, fmt::format("unexpected '{}'", symbol));
    }
    add(Token::Kind::symbol, 1);
  }

  const Program& program_;
  const data::Origin& origin_;
  const Syntax& syntax_;
  std::string_view text_;
  std::size_t at_;
  std::string awaited_;  ///< The brackets that are still to be closed.
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const Program& program, const data::Origin& origin, std::size_t begin,
                            std::size_t end) {
  return Lexer(program, origin, begin, end).run();
}

Error syntax_error(const Program& program, const data::Origin& origin, std::size_t offset,
                   std::string_view problem) {
  return Error(ErrorKind::invalid, "Syntax error in {}: {}",
               program.setting == Setting::expression ? "expression" : "template", problem)
      .at(program.place_of(offset, origin));
}

}  // namespace drover::jinja::syntax
