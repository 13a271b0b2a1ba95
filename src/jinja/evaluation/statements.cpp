#include "jinja/evaluation/evaluator.hpp"
#include "jinja/evaluation/loop_state.hpp"
#include "jinja/limits.hpp"

namespace drover::jinja {

Evaluator Evaluator::nested() const {
  return {
      run_, page_,
      std::make_shared<Scope>(Scope{.outer = scope_, .sees_variables = scope_->sees_variables})};
}

syntax::Flow Evaluator::execute(const syntax::Body& body, Output& output) const {
  check_stack();
  for (const syntax::Statement& statement : body) {
    run_.mark(page_, statement.offset);
    const Flow flow =
        std::visit([&](const auto& form) { return perform(form, output); }, statement.form);
    if (flow != Flow::onward) return flow;
  }
  return Flow::onward;
}

Value Evaluator::capture(const syntax::Body& body) const {
  Output output;
  execute(body, output);
  return output.take();
}

syntax::Flow Evaluator::perform(const syntax::Text& text, Output& output) const {
  output.add_text(text.text);
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::Print& print, Output& output) const {
  if (output.purpose() == Output::Purpose::nothing) return Flow::onward;
  const Value value = evaluate(print.value);
  mark(print.value);
  output.add(run_.receive(value));  // A later change to it must not reach what was printed.
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::Do& statement, Output&) const {
  evaluate_defined(statement.value);
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::If& statement, Output& output) const {
  for (const syntax::Branch& branch : statement.branches) {
    if (!branch.condition || is_true(evaluate_defined(branch.condition))) {
      return execute(branch.body, output);
    }
  }
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::For& loop, Output& output) const {
  if (loop.is_recursive) run_.untie_at_end(scope_);
  return run_loop(loop, evaluate_defined(loop.items), 0, output);
}

syntax::Flow Evaluator::run_loop(const syntax::For& loop, const Value& iterable, int depth,
                                 Output& output) const {
  const Evaluator chooser = nested();
  const auto is_chosen = [&](const Value& item) {
    if (!loop.condition) return true;
    chooser.assign(loop.target, item);
    return is_true(chooser.evaluate_defined(loop.condition));
  };
  // The state may outlive the loop, but `is_chosen` does not.
  const std::shared_ptr<LoopState::Choice> choice = std::make_shared<LoopState::Choice>(is_chosen);
  const auto state = std::make_shared<LoopState>(iterable, choice, depth);
  if (!state->has_item(0)) return nested().execute(loop.otherwise, output);
  if (loop.is_recursive) {
    const auto recurse = [self = *this, &loop, depth](const Call& call) {
      Output inner;
      self.run_loop(loop, call.bind({"iterable"})[0], depth + 1, inner);
      return inner.take();
    };
    state->allow_recursion(make_function("loop", {recurse, Sees::lazily}));
  }
  for (std::size_t index = 0; state->has_item(index); ++index) {
    const Evaluator inner = nested();
    inner.assign(loop.target, state->move_to(index));
    inner.scope_->set("loop", std::shared_ptr<data::Object>(state));
    if (inner.execute(loop.body, output) == Flow::leave_loop) break;
  }
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::Jump& jump, Output&) const {
  return jump.flow;
}

void Evaluator::assign(const Expression& target, const Value& value) const {
  if (target.kind == Expression::Kind::name) return scope_->set(target.name, value);
  if (target.kind == Expression::Kind::attribute) {
    const Value holder = evaluate_defined(target.operands[0]);
    auto* names = holder.object_of<Namespace>();
    if (names == nullptr) {
      throw Error(ErrorKind::invalid, "cannot assign attribute on non-namespace object")
          .with_hint("make it with namespace(), or call a dictionary's update()");
    }
    return names->attributes().set(target.name, value);
  }
  mark(target);
  const List items = items_of(value);
  if (items.size() != target.operands.size()) {
    throw Error(ErrorKind::invalid, "{} values to unpack (expected {}, got {})",
                items.size() > target.operands.size() ? "too many" : "not enough",
                target.operands.size(), items.size());
  }
  for (std::size_t index = 0; index < items.size(); ++index) {
    assign(target.operands[index], items[index]);
  }
}

syntax::Flow Evaluator::perform(const syntax::Set& set, Output&) const {
  assign(set.target, evaluate(set.value));
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::Capture& capture, Output& output) const {
  const Value value = apply_to_capture(capture.filters, nested().capture(capture.body));
  if (capture.target) {
    assign(capture.target, value);
  } else {
    output.add(value);
  }
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::With& with, Output& output) const {
  const Evaluator inner = nested();
  for (const syntax::Set& set : with.assignments) inner.assign(set.target, evaluate(set.value));
  return inner.execute(with.body, output);
}

}  // namespace drover::jinja
