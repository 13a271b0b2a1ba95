#pragma once

#include "jinja/evaluation/run.hpp"

namespace drover::jinja {

/// Walks a program's tree in one scope. A copy is a closure.
class Evaluator {
 public:
  Evaluator(Run& run, const Page& page, std::shared_ptr<Scope> scope)
      : run_(run), page_(page), scope_(std::move(scope)) {}

  syntax::Flow execute(const syntax::Body& body, Output& output) const;

 private:
  using Expression = syntax::Expression;
  using Flow = syntax::Flow;

  // Expressions, in expressions.cpp. A result is resolved, but may be undefined.
  Value evaluate(const Expression& expression) const;
  Value evaluate_defined(const Expression& expression) const;
  Value evaluate_name(const Expression& name) const;
  Value evaluate_access(const Expression& access) const;
  Value evaluate_slice(const Expression& slice) const;
  Value evaluate_collection(const Expression& collection) const;
  Value evaluate_arithmetic(const Expression& arithmetic) const;
  Value evaluate_concatenation(const Expression& concatenation) const;
  Value evaluate_comparison(const Expression& chain) const;
  Value evaluate_choice(const Expression& choice) const;
  Value evaluate_call(const Expression& call, const Value* caller = nullptr) const;
  Value evaluate_test(const Expression& test) const;
  Value apply(const Expression& filter_or_test, Value subject) const;
  Value apply_to_capture(const Expression& filters, const Value& captured) const;
  Call arguments_of(const Expression& call) const;
  const Value* find_stored(const Expression& path) const;
  Value undefined_at(const Expression& expression, std::function<Error()> describe) const;
  Error missing_name_error(const std::string& name) const;

  // Statements, in statements.cpp.
  Flow perform(const syntax::Text& text, Output& output) const;
  Flow perform(const syntax::Print& print, Output& output) const;
  Flow perform(const syntax::Do& statement, Output& output) const;
  Flow perform(const syntax::If& statement, Output& output) const;
  Flow perform(const syntax::For& loop, Output& output) const;
  Flow perform(const syntax::Jump& jump, Output& output) const;
  Flow perform(const syntax::Set& set, Output& output) const;
  Flow perform(const syntax::Capture& capture, Output& output) const;
  Flow perform(const syntax::With& with, Output& output) const;
  Flow run_loop(const syntax::For& loop, const Value& iterable, int depth, Output& output) const;
  void assign(const Expression& target, const Value& value) const;
  Value capture(const syntax::Body& body) const;

  // Macros, other files and blocks, in composition.cpp.
  Flow perform(const syntax::Macro& macro, Output& output) const;
  Flow perform(const syntax::CallBlock& block, Output& output) const;
  Flow perform(const syntax::Include& include, Output& output) const;
  Flow perform(const syntax::Import& import, Output& output) const;
  Flow perform(const syntax::Extends& extends, Output& output) const;
  Flow perform(const syntax::BlockUse& use, Output& output) const;
  std::shared_ptr<Scope> scope_for_file(bool has_context) const;
  Value make_macro(const syntax::Macro& macro) const;
  Value call_macro(const syntax::Macro& macro, const Call& call) const;
  void render_block(std::string_view name, std::size_t version, Output& output) const;
  Value block_function(std::string_view name, std::size_t version) const;
  Value blocks_as_functions() const;

  Evaluator nested() const;
  bool is_true(const Value& value) const {
    return run_.context().is_true(value, page_.source.origin);
  }
  void mark(const Expression& expression) const { run_.mark(page_, expression.offset); }

  Run& run_;
  const Page& page_;
  std::shared_ptr<Scope> scope_;
};

}  // namespace drover::jinja
