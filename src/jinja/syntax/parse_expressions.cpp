#include <algorithm>

#include "jinja/limits.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/syntax/parser.hpp"

namespace drover::jinja::syntax {

namespace {

void attach(Expression& parent, Expression operand) {
  constexpr int greatest_height = 500;
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > greatest_height) {
    throw Error(ErrorKind::limit, "an expression is nested more than {} deep", greatest_height);
  }
  parent.operands.push_back(std::move(operand));
}

Expression around(Expression::Kind kind, std::size_t offset, Expression operand) {
  Expression parent{.kind = kind, .offset = offset};
  attach(parent, std::move(operand));
  return parent;
}

void embed_template(Expression& string) {
  const std::string& text = string.value.as_string();
  const auto has = [&](const char* delimiter) { return text.find(delimiter) != std::string::npos; };
  if (!(has("{{") && has("}}")) && !(has("{%") && has("%}"))) return;
  string.kind = Expression::Kind::embedded;
  string.value = Value::trusted(text);
}

/// Ansible evaluates the templates in strings that are written as a lookup's arguments.
void embed_templates_in(Expression& argument) {
  using enum Expression::Kind;
  if (argument.kind == constant && argument.value.is_string()) return embed_template(argument);
  for (const auto holder : {list, tuple, dict, keyword, concatenation, arithmetic}) {
    if (argument.kind == holder) std::ranges::for_each(argument.operands, embed_templates_in);
  }
}

}  // namespace

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

bool Parser::sees(std::string_view spelling, std::size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Token::Kind::name || token.kind == Token::Kind::symbol) &&
         token.spelling == spelling;
}

bool Parser::accept(std::string_view spelling) {
  if (!sees(spelling)) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view spelling) {
  if (!accept(spelling)) fail_expecting(fmt::format("'{}'", spelling));
}

void Parser::expect(Token::Kind kind, std::string_view description) {
  if (peek().kind != kind) fail_expecting(description);
  ++next_;
}

std::string Parser::expect_name() {
  expect(Token::Kind::name, "a name");
  return std::string(tokens_[next_ - 1].spelling);
}

Error Parser::error_at(std::size_t offset, std::string_view problem) const {
  return syntax_error(program_, origin_, offset, problem);
}

void Parser::fail_expecting(std::string_view description) const {
  std::string found = fmt::format("'{}'", peek().spelling);
  if (peek().kind == Token::Kind::end) found = "the end";
  if (peek().kind == Token::Kind::string) found = "a string";
  throw error_at(peek().offset, fmt::format("expected {}, but found {}", description, found));
}

Expression Parser::parse_tuple(bool allows_choice) {
  const auto parse_item = [&] { return allows_choice ? parse_expression() : parse_or(); };
  const std::size_t offset = peek().offset;
  Expression first = parse_item();
  if (!sees(",")) return first;
  Expression tuple = around(Kind::tuple, offset, std::move(first));
  while (accept(",")) {
    const Token::Kind next = peek().kind;
    if (sees(")") || next == Token::Kind::print_end || next == Token::Kind::tag_end) break;
    attach(tuple, parse_item());
  }
  return tuple;
}

Expression Parser::parse_expression() {
  Expression result = parse_or();
  while (sees("if")) {
    Expression choice{.kind = Kind::choice, .offset = tokens_[next_++].offset};
    attach(choice, parse_or());
    attach(choice, std::move(result));
    attach(choice, accept("else") ? parse_expression() : Expression{});
    result = std::move(choice);
  }
  return result;
}

Expression Parser::parse_or() {
  Expression result = parse_and();
  while (sees("or")) {
    result = around(Kind::either, tokens_[next_++].offset, std::move(result));
    attach(result, parse_and());
  }
  return result;
}

Expression Parser::parse_and() {
  Expression result = parse_not();
  while (sees("and")) {
    result = around(Kind::both, tokens_[next_++].offset, std::move(result));
    attach(result, parse_not());
  }
  return result;
}

Expression Parser::parse_not() {
  check_stack();
  const std::size_t offset = peek().offset;
  return accept("not") ? around(Kind::negation, offset, parse_not()) : parse_comparison();
}

std::optional<Comparison> Parser::accept_comparison() {
  if (sees("not") && sees("in", 1)) {
    next_ += 2;
    return Comparison::not_in;
  }
  constexpr std::array spellings{"==", "!=", "<", "<=", ">", ">=", "in"};
  for (std::size_t index = 0; index < spellings.size(); ++index) {
    if (accept(spellings[index])) return static_cast<Comparison>(index);
  }
  return std::nullopt;
}

Expression Parser::parse_comparison() {
  Expression first = parse_sum();
  const std::size_t offset = peek().offset;
  std::optional<Comparison> comparison = accept_comparison();
  if (!comparison) return first;
  Expression chain = around(Kind::comparison, offset, std::move(first));
  for (; comparison; comparison = accept_comparison()) {
    chain.comparisons.push_back(*comparison);
    attach(chain, parse_sum());
  }
  return chain;
}

Expression Parser::parse_arithmetic(
    std::initializer_list<std::pair<std::string_view, Operator>> symbols,
    Expression (Parser::*parse_operand)()) {
  Expression result = (this->*parse_operand)();
  for (;;) {
    const auto* symbol =
        std::ranges::find_if(symbols, [&](const auto& entry) { return sees(entry.first); });
    if (symbol == symbols.end()) return result;
    result = around(Kind::arithmetic, tokens_[next_++].offset, std::move(result));
    result.operation = symbol->second;
    attach(result, (this->*parse_operand)());
  }
}

Expression Parser::parse_sum() {
  return parse_arithmetic({{"+", Operator::add}, {"-", Operator::subtract}},
                          &Parser::parse_concatenation);
}

Expression Parser::parse_concatenation() {
  Expression first = parse_product();
  if (!sees("~")) return first;
  Expression whole = around(Kind::concatenation, peek().offset, std::move(first));
  while (accept("~")) attach(whole, parse_product());
  return whole;
}

Expression Parser::parse_product() {
  return parse_arithmetic({{"*", Operator::multiply},
                           {"/", Operator::divide},
                           {"//", Operator::floor_divide},
                           {"%", Operator::modulo}},
                          &Parser::parse_power);
}

Expression Parser::parse_power() {
  return parse_arithmetic({{"**", Operator::power}}, &Parser::parse_filtered);
}

Expression Parser::parse_filtered() {
  Expression result = parse_unary();
  for (;;) {
    if (accept("|")) {
      result = parse_filter(std::move(result));
    } else if (accept("is")) {
      result = parse_test(std::move(result));
    } else if (sees("(")) {
      result = parse_call(std::move(result));
    } else {
      return result;
    }
  }
}

Expression Parser::parse_unary() {
  check_stack();
  const std::size_t offset = peek().offset;
  if (accept("-")) return around(Kind::negative, offset, parse_unary());
  if (accept("+")) return around(Kind::positive, offset, parse_unary());
  return parse_postfix(parse_primary());
}

Expression Parser::parse_postfix(Expression subject) {
  for (;;) {
    if (accept(".")) {
      subject = parse_attribute(std::move(subject));
    } else if (sees("[")) {
      subject = parse_subscript(std::move(subject));
    } else if (sees("(")) {
      subject = parse_call(std::move(subject));
    } else {
      return subject;
    }
  }
}

Expression Parser::parse_primary() {
  const Token& token = peek();
  if (token.kind == Token::Kind::name) return parse_word();
  if (token.kind == Token::Kind::string) return parse_strings();
  if (token.kind == Token::Kind::number) {
    ++next_;
    return {.kind = Kind::constant, .offset = token.offset, .value = token.value};
  }
  if (sees("[")) return parse_collection(Kind::list, "]");
  if (sees("{")) return parse_collection(Kind::dict, "}");
  if (!accept("(")) fail_expecting("an expression");
  Expression inner =
      sees(")") ? Expression{.kind = Kind::tuple, .offset = token.offset} : parse_tuple();
  expect(")");
  return inner;
}

Expression Parser::parse_word() {
  Expression word{.kind = Kind::constant, .offset = peek().offset};
  if (accept("true") || accept("True")) {
    word.value = true;
  } else if (accept("false") || accept("False")) {
    word.value = false;
  } else if (!accept("none") && !accept("None")) {
    word.kind = Kind::name;
    word.name = expect_name();
  }
  return word;
}

Expression Parser::parse_strings() {
  Expression string{.kind = Kind::constant, .offset = peek().offset};
  std::string text;
  while (peek().kind == Token::Kind::string) text += tokens_[next_++].value.as_string();
  string.value = looks_like_template(text) ? Value(text) : Value::trusted(text);
  if (program_.setting == Setting::expression) embed_template(string);
  return string;
}

Expression Parser::parse_collection(Kind kind, std::string_view closing) {
  Expression collection{.kind = kind, .offset = tokens_[next_++].offset};
  while (!sees(closing)) {
    if (kind == Kind::dict && sees("{")) {
      throw error_at(peek().offset - 1, "'{{' cannot be used inside an expression")
          .with_hint("write the variable's name alone, and join strings with ~");
    }
    attach(collection, parse_expression());
    if (kind == Kind::dict) {
      expect(":");
      attach(collection, parse_expression());
    }
    if (!accept(",")) break;
  }
  expect(closing);
  return collection;
}

Expression Parser::parse_attribute(Expression subject) {
  if (peek().value.is_int()) {
    Expression item = around(Kind::item, peek().offset, std::move(subject));
    attach(item, parse_primary());
    return item;
  }
  Expression attribute = around(Kind::attribute, peek().offset, std::move(subject));
  attribute.name = expect_name();
  if (python::changes_in_place(attribute.name)) program_.may_change_values = true;
  return attribute;
}

Expression Parser::parse_subscript(Expression subject) {
  Expression item = around(Kind::item, tokens_[next_++].offset, std::move(subject));
  attach(item, sees(":") ? Expression{} : parse_tuple());
  if (accept(":")) {
    item.kind = Kind::slice;
    attach(item, sees(":") || sees("]") ? Expression{} : parse_expression());
    attach(item, accept(":") && !sees("]") ? parse_expression() : Expression{});
  }
  expect("]");
  return item;
}

Expression Parser::parse_call(Expression function) {
  const bool is_lookup =
      function.kind == Kind::name &&
      (function.name == "lookup" || function.name == "query" || function.name == "q");
  const std::size_t offset = function.offset;
  Expression call = around(Kind::call, offset, std::move(function));
  parse_arguments(call);
  if (is_lookup) std::ranges::for_each(call.operands, embed_templates_in);
  return call;
}

void Parser::parse_arguments(Expression& call) {
  expect("(");
  while (!sees(")")) {
    const std::size_t offset = peek().offset;
    if (accept("*")) {
      attach(call, around(Kind::spread, offset, parse_expression()));
    } else if (accept("**")) {
      attach(call, around(Kind::spread_keywords, offset, parse_expression()));
    } else if (peek().kind == Token::Kind::name && sees("=", 1)) {
      const std::string name = expect_name();
      expect("=");
      if (std::ranges::any_of(call.operands, [&](const Expression& earlier) {
            return earlier.kind == Kind::keyword && earlier.name == name;
          })) {
        throw error_at(offset, fmt::format("keyword argument repeated: {}", name));
      }
      attach(call, around(Kind::keyword, offset, parse_expression()));
      call.operands.back().name = name;
    } else if (call.operands.back().kind == Kind::keyword) {
      throw error_at(offset, "a positional argument follows a keyword argument");
    } else {
      attach(call, parse_expression());
    }
    if (!accept(",")) break;
  }
  expect(")");
}

std::string Parser::parse_dotted_name() {
  std::string name = expect_name();
  while (accept(".")) name += "." + expect_name();
  return name;
}

Expression Parser::parse_filter(Expression subject) {
  Expression filter = around(Kind::filter, peek().offset, std::move(subject));
  filter.name = parse_dotted_name();
  if (sees("(")) parse_arguments(filter);
  return filter;
}

Expression Parser::parse_test(Expression subject) {
  const bool is_negated = accept("not");
  const std::size_t offset = peek().offset;
  Expression test = around(Kind::test, offset, std::move(subject));
  test.name = parse_dotted_name();
  const Token::Kind next = peek().kind;
  const bool sees_keyword = std::ranges::any_of(Words{"else", "or", "and", "if", "is", "recursive"},
                                                [&](std::string_view word) { return sees(word); });
  if (sees("(")) {
    parse_arguments(test);
  } else if ((next == Token::Kind::name && !sees_keyword) || next == Token::Kind::string ||
             next == Token::Kind::number || sees("[") || sees("{")) {
    attach(test, parse_postfix(parse_primary()));
  }
  return is_negated ? around(Kind::negation, offset, std::move(test)) : test;
}

}  // namespace drover::jinja::syntax
