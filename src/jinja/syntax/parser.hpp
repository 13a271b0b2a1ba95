#pragma once

#include "jinja/syntax/lexer.hpp"

namespace drover::jinja::syntax {

/// Fills a program's body from its tokens, by recursive descent.
class Parser {
 public:
  Parser(Program& program, const data::Origin& origin, std::vector<Token> tokens)
      : program_(program), origin_(origin), tokens_(std::move(tokens)) {}

  void parse_program();

 private:
  using Kind = Expression::Kind;
  using Words = std::initializer_list<std::string_view>;

  // Tokens, in parse_expressions.cpp.
  const Token& peek(std::size_t ahead = 0) const;
  bool sees(std::string_view spelling, std::size_t ahead = 0) const;
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  void expect(Token::Kind kind, std::string_view description);
  std::string expect_name();
  Error error_at(std::size_t offset, std::string_view problem) const;
  [[noreturn]] void fail_expecting(std::string_view description) const;

  // Expressions, from the loosest binding to the tightest.
  Expression parse_tuple(bool allows_choice = true);
  Expression parse_expression();
  Expression parse_or();
  Expression parse_and();
  Expression parse_not();
  Expression parse_comparison();
  std::optional<Comparison> accept_comparison();
  Expression parse_sum();
  Expression parse_concatenation();
  Expression parse_product();
  Expression parse_power();
  Expression parse_arithmetic(std::initializer_list<std::pair<std::string_view, Operator>> symbols,
                              Expression (Parser::*parse_operand)());
  Expression parse_filtered();
  Expression parse_unary();
  Expression parse_postfix(Expression subject);
  Expression parse_primary();
  Expression parse_word();
  Expression parse_strings();
  Expression parse_collection(Kind kind, std::string_view closing);
  Expression parse_attribute(Expression subject);
  Expression parse_subscript(Expression subject);
  Expression parse_call(Expression function);
  Expression parse_filter(Expression subject);
  Expression parse_test(Expression subject);
  std::string parse_dotted_name();
  void parse_arguments(Expression& call);

  // Statements, in parse_statements.cpp. Each starts after its word, and ends before its last `%}`.
  using Form = decltype(Statement::form);
  Body parse_body(Words endings);
  Body parse_block_body(Words endings);
  Form parse_tag(Words endings);
  Form parse_if();
  Form parse_for();
  Form parse_break();
  Form parse_continue();
  Form parse_jump(Flow flow);
  Form parse_do();
  Form parse_print();
  Form parse_set();
  Form parse_filter_block();
  Form parse_with();
  Form parse_macro();
  Form parse_call_block();
  Form parse_include();
  Form parse_import();
  Form parse_from();
  Form parse_extends();
  Form parse_block();
  Expression parse_target();
  Expression parse_single_target();
  Body parse_body_outside_loops(std::string_view ending);
  void parse_parameters(Macro& macro);
  void parse_macro_body(Macro& macro, std::string_view ending);
  std::optional<bool> accept_context();

  Program& program_;
  const data::Origin& origin_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t open_tag_ = 0;  ///< The token that names the innermost open statement.
  bool is_in_loop_ = false;
};

}  // namespace drover::jinja::syntax
