#include <algorithm>

#include "base/text.hpp"
#include "jinja/limits.hpp"
#include "jinja/syntax/parser.hpp"

namespace drover::jinja::syntax {

void Parser::parse_program() {
  try {
    if (program_.setting != Setting::expression) {
      program_.body = parse_body({});
      return;
    }
    program_.body.push_back({peek().offset, Print{parse_tuple()}});
    expect(Token::Kind::end, "the end of the expression");
  } catch (Error& error) {
    if (error.place()) throw;
    throw std::move(error).at(program_.place_of(peek().offset, origin_));
  }
}

/// Stops before the word of the tag that ends it.
Body Parser::parse_body(Words endings) {
  check_stack();
  Body body;
  while (peek().kind != Token::Kind::end) {
    const Token& token = tokens_[next_++];
    const std::size_t offset = peek().offset;
    if (token.kind == Token::Kind::text) {
      body.push_back({token.offset, Text{token.value}});
    } else if (token.kind == Token::Kind::print_start) {
      body.push_back({offset, parse_print()});
      expect(Token::Kind::print_end, fmt::format("'{}'", program_.syntax.variable_end));
    } else if (std::ranges::any_of(endings, [&](std::string_view word) { return sees(word); })) {
      return body;
    } else {
      body.push_back({offset, parse_tag(endings)});
      expect(Token::Kind::tag_end, fmt::format("'{}'", program_.syntax.block_end));
    }
  }
  if (endings.size() == 0) return body;
  const Token& open = tokens_[open_tag_];
  throw error_at(open.offset,
                 fmt::format("this '{}' has no '{}'", open.spelling, *endings.begin()));
}

Body Parser::parse_block_body(Words endings) {
  accept(":");
  expect(Token::Kind::tag_end, fmt::format("'{}'", program_.syntax.block_end));
  return parse_body(endings);
}

Body Parser::parse_body_outside_loops(std::string_view ending) {
  const bool was_in_loop = std::exchange(is_in_loop_, false);
  Body body = parse_block_body({ending});
  is_in_loop_ = was_in_loop;
  expect(ending);
  return body;
}

Parser::Form Parser::parse_tag(Words endings) {
  static const std::map<std::string, Form (Parser::*)()> statements{
      {"block", &Parser::parse_block},
      {"break", &Parser::parse_break},
      {"call", &Parser::parse_call_block},
      {"continue", &Parser::parse_continue},
      {"do", &Parser::parse_do},
      {"extends", &Parser::parse_extends},
      {"filter", &Parser::parse_filter_block},
      {"for", &Parser::parse_for},
      {"from", &Parser::parse_from},
      {"if", &Parser::parse_if},
      {"import", &Parser::parse_import},
      {"include", &Parser::parse_include},
      {"macro", &Parser::parse_macro},
      {"print", &Parser::parse_print},
      {"set", &Parser::parse_set},
      {"with", &Parser::parse_with}};
  const std::size_t outer = std::exchange(open_tag_, next_);
  const std::string word = expect_name();
  const auto statement = statements.find(word);
  if (statement == statements.end()) {
    std::vector<std::string> valid = keys_of(statements);
    valid.insert(valid.begin(), endings.begin(), endings.end());
    std::string problem = fmt::format("unknown tag '{}'", word);
    if (endings.size() > 0) {
      problem += fmt::format(" inside '{}'", tokens_[outer].spelling);
    }
    throw error_at(tokens_[open_tag_].offset, problem).with_nearest(word, valid);
  }
  Form form = (this->*statement->second)();
  open_tag_ = outer;
  return form;
}

Parser::Form Parser::parse_if() {
  If statement;
  do {
    Expression condition = parse_tuple();
    statement.branches.push_back(
        {std::move(condition), parse_block_body({"endif", "elif", "else"})});
  } while (accept("elif"));
  if (accept("else")) statement.branches.push_back({{}, parse_block_body({"endif"})});
  expect("endif");
  return statement;
}

Expression Parser::parse_single_target() {
  check_stack();
  if (accept("(")) {
    Expression inner = parse_target();
    expect(")");
    return inner;
  }
  Expression target{.kind = Kind::name, .offset = peek().offset, .name = expect_name()};
  if (!accept(".")) return target;
  return {.kind = Kind::attribute,
          .offset = peek().offset,
          .name = expect_name(),
          .operands = {std::move(target)}};
}

Expression Parser::parse_target() {
  Expression first = parse_single_target();
  if (!sees(",")) return first;
  Expression targets{.kind = Kind::tuple, .offset = first.offset, .operands = {first}};
  while (accept(",") && !sees("in") && !sees("=") && !sees(")")) {
    targets.operands.push_back(parse_single_target());
  }
  return targets;
}

Parser::Form Parser::parse_for() {
  For loop{.target = parse_target()};
  expect("in");
  loop.items = parse_tuple(false);
  if (accept("if")) loop.condition = parse_expression();
  loop.is_recursive = accept("recursive");
  const bool was_in_loop = std::exchange(is_in_loop_, true);
  loop.body = parse_block_body({"endfor", "else"});
  is_in_loop_ = was_in_loop;
  if (accept("else")) loop.otherwise = parse_block_body({"endfor"});
  expect("endfor");
  return loop;
}

Parser::Form Parser::parse_jump(Flow flow) {
  const Token& word = tokens_[open_tag_];
  if (!is_in_loop_) throw error_at(word.offset, fmt::format("'{}' outside a loop", word.spelling));
  return Jump{flow};
}

Parser::Form Parser::parse_break() {
  return parse_jump(Flow::leave_loop);
}

Parser::Form Parser::parse_continue() {
  return parse_jump(Flow::next_item);
}

Parser::Form Parser::parse_do() {
  return Do{parse_tuple()};
}

Parser::Form Parser::parse_print() {
  return Print{parse_tuple()};
}

Parser::Form Parser::parse_set() {
  Expression target = parse_target();
  if (accept("=")) return Set{std::move(target), parse_tuple()};
  if (sees("[")) {
    throw error_at(peek().offset, "'set' cannot assign to an item")
        .with_hint("call a method instead, as in: set _ = settings.update(port=80)");
  }
  Capture capture{.target = std::move(target)};
  while (accept("|")) capture.filters = parse_filter(std::move(capture.filters));
  capture.body = parse_body_outside_loops("endset");
  return capture;
}

Parser::Form Parser::parse_filter_block() {
  Capture capture;
  do {
    capture.filters = parse_filter(std::move(capture.filters));
  } while (accept("|"));
  capture.body = parse_body_outside_loops("endfilter");
  return capture;
}

Parser::Form Parser::parse_with() {
  With statement;
  while (peek().kind != Token::Kind::tag_end) {
    if (!statement.assignments.empty()) expect(",");
    Expression target = parse_target();
    expect("=");
    statement.assignments.push_back({std::move(target), parse_expression()});
  }
  statement.body = parse_block_body({"endwith"});
  expect("endwith");
  return statement;
}

void Parser::parse_parameters(Macro& macro) {
  expect("(");
  while (!sees(")")) {
    std::string name = expect_name();
    macro.parameters.emplace_back(std::move(name), accept("=") ? parse_expression() : Expression{});
    if (!accept(",")) break;
  }
  expect(")");
}

void Parser::parse_macro_body(Macro& macro, std::string_view ending) {
  const std::size_t first = next_;
  macro.body = parse_body_outside_loops(ending);
  for (std::size_t index = first; index < next_; ++index) {
    macro.takes_varargs |= tokens_[index].spelling == "varargs";
    macro.takes_kwargs |= tokens_[index].spelling == "kwargs";
  }
}

Parser::Form Parser::parse_macro() {
  Macro macro{.name = expect_name()};
  parse_parameters(macro);
  parse_macro_body(macro, "endmacro");
  return macro;
}

Parser::Form Parser::parse_call_block() {
  CallBlock block{.caller = {.name = "caller"}};
  if (sees("(")) parse_parameters(block.caller);
  block.call = parse_expression();
  if (block.call.kind != Kind::call) throw error_at(block.call.offset, "expected a macro's call");
  parse_macro_body(block.caller, "endcall");
  return block;
}

std::optional<bool> Parser::accept_context() {
  if (!(sees("with") || sees("without")) || !sees("context", 1)) return std::nullopt;
  const bool has_context = sees("with");
  next_ += 2;
  return has_context;
}

Parser::Form Parser::parse_include() {
  program_.may_change_values = true;
  Include include{.file = parse_expression()};
  include.ignores_missing = accept("ignore");
  if (include.ignores_missing) expect("missing");
  include.has_context = accept_context().value_or(true);
  return include;
}

Parser::Form Parser::parse_import() {
  program_.may_change_values = true;
  Import statement{.file = parse_expression()};
  expect("as");
  statement.module = expect_name();
  statement.has_context = accept_context().value_or(false);
  return statement;
}

Parser::Form Parser::parse_from() {
  program_.may_change_values = true;
  Import statement{.file = parse_expression()};
  expect("import");
  do {
    if (sees("context", 1)) break;
    const std::string name = expect_name();
    statement.names.emplace_back(name, accept("as") ? expect_name() : name);
  } while (accept(","));
  statement.has_context = accept_context().value_or(false);
  return statement;
}

Parser::Form Parser::parse_extends() {
  program_.may_change_values = true;
  return Extends{parse_expression()};
}

Parser::Form Parser::parse_block() {
  const std::size_t offset = peek().offset;
  const std::string name = expect_name();
  if (std::ranges::any_of(program_.blocks,
                          [&](const auto& other) { return other->name == name; })) {
    throw error_at(offset, fmt::format("the block '{}' is defined twice", name));
  }
  Block& block = *program_.blocks.emplace_back(std::make_unique<Block>());
  block.name = name;
  block.is_scoped = accept("scoped");
  block.is_required = accept("required");
  block.body = parse_body_outside_loops("endblock");
  accept(name);
  return BlockUse{&block};
}

}  // namespace drover::jinja::syntax
