#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "jinja/syntax/parser.hpp"

namespace drover::jinja::syntax {

namespace {

constexpr std::string_view header_start = "#jinja2:";

std::string with_plain_newlines(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text.substr(at + 1).starts_with('\n')) continue;
    plain += text[at] == '\r' ? '\n' : text[at];
  }
  return plain;
}

struct Header {
  std::size_t size = 0;
  bool keeps_final_newline = false;
};

void apply_setting(const std::string& name, const Value& value, Program& program, Header& header) {
  Syntax& syntax = program.syntax;
  const std::map<std::string, std::string*> texts{
      {"block_start_string", &syntax.block_start},
      {"block_end_string", &syntax.block_end},
      {"variable_start_string", &syntax.variable_start},
      {"variable_end_string", &syntax.variable_end},
      {"comment_start_string", &syntax.comment_start},
      {"comment_end_string", &syntax.comment_end},
      {"line_statement_prefix", &program.line_statement_start},
      {"line_comment_prefix", &program.line_comment_start},
      {"newline_sequence", &syntax.newline}};
  const std::map<std::string, bool*> flags{{"trim_blocks", &syntax.trim_blocks},
                                           {"lstrip_blocks", &syntax.lstrip_blocks},
                                           {"keep_trailing_newline", &header.keeps_final_newline}};
  if (texts.contains(name)) {
    *texts.at(name) = value.as_string();
  } else if (flags.contains(name)) {
    const std::optional<bool> flag = data::to_flag(value);
    if (!flag) throw Error(ErrorKind::invalid, "'{}' must be True or False", name);
    *flags.at(name) = *flag;
  } else {
    std::vector<std::string> names = keys_of(texts);
    std::ranges::copy(keys_of(flags), std::back_inserter(names));
    throw Error(ErrorKind::invalid, "a #jinja2: line cannot set '{}'", name)
        .with_nearest(name, names);
  }
}

Header read_header(Program& program) {
  const std::string_view text = program.text;
  const std::size_t start = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  if (!text.substr(start).starts_with(header_start)) return {};
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) {
    throw Error(ErrorKind::invalid, "the #jinja2: line must end in a newline");
  }
  Header header{.size = end + 1};
  for (const std::string& pair :
       split(text.substr(0, end).substr(start + header_start.size()), ',')) {
    const std::size_t colon = pair.find(':');
    const std::optional<Value> value = colon == std::string::npos
                                           ? std::nullopt
                                           : data::parse_literal(trim(pair.substr(colon + 1)));
    if (!value) {
      throw Error(ErrorKind::invalid, "cannot read '{}' in the #jinja2: line", trim(pair))
          .with_hint("write it as in #jinja2: lstrip_blocks: True, variable_start_string: '[%'");
    }
    apply_setting(trim(pair.substr(0, colon)), *value, program, header);
  }
  return header;
}

void check_delimiters(const Syntax& syntax) {
  for (const std::string* delimiter :
       {&syntax.block_start, &syntax.block_end, &syntax.variable_start, &syntax.variable_end,
        &syntax.comment_start, &syntax.comment_end}) {
    if (delimiter->empty()) throw Error(ErrorKind::invalid, "a delimiter cannot be empty");
  }
  if (syntax.block_start == syntax.variable_start || syntax.block_start == syntax.comment_start ||
      syntax.variable_start == syntax.comment_start) {
    throw Error(ErrorKind::invalid, "blocks, variables and comments must start differently");
  }
  if (syntax.newline != "\n" && syntax.newline != "\r\n" && syntax.newline != "\r") {
    throw Error(ErrorKind::invalid, R"(newline_sequence must be \n, \r or \r\n)");
  }
}

bool names_something_that_varies(const Token& token) {
  const std::string_view name = token.kind == Token::Kind::string
                                    ? std::string_view(token.value.as_string())
                                    : token.spelling;
  constexpr std::array names{"include", "lookup", "now",     "password_hash", "q",
                             "query",   "random", "shuffle", "vault"};
  return std::ranges::find(names, name.substr(name.rfind('.') + 1)) != names.end();
}

data::Origin origin_at(std::string_view text, std::size_t offset, data::Origin origin) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  origin.line = static_cast<int>(std::ranges::count(before, '\n')) + 1;
  origin.column = 1 + static_cast<int>(std::ranges::count_if(
                          line, [](char byte) { return (byte & 0xC0) != 0x80; }));
  return origin;
}

}  // namespace

Place Program::place_of(std::size_t offset, const data::Origin& origin) const {
  if (!origin) {
    return origin_at(text, offset,
                     {.source = std::make_shared<data::Origin::Source>(
                          data::Origin::Source{.file = "<template>"})})
        .place();
  }
  if (setting == Setting::file) return origin_at(text, offset, origin).place();

  // YAML may have folded, indented or unquoted the text, so the word is looked for in the file.
  const std::string_view file = origin.source->text;
  const std::string word = text.substr(offset, text.find_first_of(" \n'\"\\", offset + 1) - offset);
  if (word.empty()) return origin.place();
  std::size_t start = 0;
  for (int line = 1; line < origin.line; ++line) start = file.find('\n', start) + 1;
  start += static_cast<std::size_t>(std::max(origin.column, 1) - 1);
  std::size_t found = file.find(word, start);
  for (std::size_t at = text.find(word); at < offset && found != std::string_view::npos;
       at = text.find(word, at + 1)) {
    found = file.find(word, found + 1);
  }
  if (found == std::string_view::npos || found > start + (4 * offset) + 80) return origin.place();
  return origin_at(file, found, origin).place();
}

std::shared_ptr<const Program> parse(std::string_view text, Setting setting, const Syntax& syntax,
                                     const data::Origin& origin) {
  const auto program = std::make_shared<Program>();
  program->text = with_plain_newlines(text);
  program->setting = setting;
  program->syntax = syntax;
  Header header;
  try {
    if (setting != Setting::expression) header = read_header(*program);
    check_delimiters(program->syntax);
  } catch (Error& error) {
    throw std::move(error).at(program->place_of(0, origin));
  }

  std::string_view body = program->text;
  program->final_newlines = body.size() - std::max(body.find_last_not_of('\n') + 1, header.size);
  if (program->final_newlines > 0 && !header.keeps_final_newline) body.remove_suffix(1);
  std::vector<Token> tokens = tokenize(*program, origin, header.size, body.size());
  program->may_vary = std::ranges::any_of(tokens, names_something_that_varies);
  Parser(*program, origin, std::move(tokens)).parse_program();
  const auto lacks = [&](const std::string& opening) {
    return text.find(opening) == std::string::npos;
  };
  if (header.size == 0 && lacks(syntax.block_start) && lacks(syntax.variable_start) &&
      lacks(syntax.comment_start) && setting == Setting::file) {
    program->verbatim = text;
  }
  return program;
}

bool looks_like_template(std::string_view text) {
  for (std::size_t at = text.find('{'); at != std::string_view::npos && at + 1 < text.size();
       at = text.find('{', at + 1)) {
    if (text[at + 1] == '{' || text[at + 1] == '%' || text[at + 1] == '#') return true;
  }
  return text.starts_with(header_start);
}

}  // namespace drover::jinja::syntax
