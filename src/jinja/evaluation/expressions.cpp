#include "base/text.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/catalog.hpp"
#include "jinja/evaluation/evaluator.hpp"
#include "jinja/limits.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/python/operators.hpp"

namespace drover::jinja {

Value Evaluator::evaluate(const Expression& expression) const {
  using enum Expression::Kind;
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case constant:
      return expression.value;
    case embedded:
      run_.context().cache().warn(page_.source.origin,
                                  "a template inside an expression's string is deprecated; join "
                                  "the variable to the string with ~");
      return run_.receive(run_.context().open(expression.value));
    case name:
      return evaluate_name(expression);
    case attribute:
    case item:
      return evaluate_access(expression);
    case slice:
      return evaluate_slice(expression);
    case list:
    case tuple:
    case dict:
      return evaluate_collection(expression);
    case negative:
    case positive:
    case arithmetic:
      return evaluate_arithmetic(expression);
    case negation:
      return !is_true(evaluate_defined(operands[0]));
    case both:
    case either: {
      const Value first = evaluate_defined(operands[0]);
      return is_true(first) == (expression.kind == both) ? evaluate(operands[1]) : first;
    }
    case concatenation:
      return evaluate_concatenation(expression);
    case comparison:
      return evaluate_comparison(expression);
    case choice:
      return evaluate_choice(expression);
    case call:
      return evaluate_call(expression);
    case filter:
      return apply(expression, evaluate(operands[0]));
    case test:
      return evaluate_test(expression);
    default:
      return {};
  }
}

Value Evaluator::evaluate_defined(const Expression& expression) const {
  const Value value = evaluate(expression);
  mark(expression);
  return defined(value);
}

Value Evaluator::undefined_at(const Expression& expression, std::function<Error()> describe) const {
  return make_object<Undefined>(
      [&source = page_.source, &expression, describe = std::move(describe)] {
        return describe().at(source.program->place_of(expression.offset, source.origin));
      });
}

Error Evaluator::missing_name_error(const std::string& name) const {
  Error error(ErrorKind::not_found, "'{}' is undefined", name);
  if (run_.context().stored(name)) {
    return std::move(error).with_hint("an imported file sees variables only 'with context'");
  }
  std::vector<std::string> names = run_.context().templar().variables().names();
  for (const Scope* scope = scope_.get(); scope != nullptr; scope = scope->outer.get()) {
    for (const auto& [local, value] : scope->names) names.emplace_back(local);
  }
  for (const auto& [global, value] : builtins::globals()) names.push_back(global.as_string());
  std::erase(names, name);
  const std::optional<std::string> nearest = closest_match(name, names);
  return nearest ? std::move(error).with_hint("did you mean '{}'?", *nearest) : error;
}

Value Evaluator::evaluate_name(const Expression& name) const {
  mark(name);
  if (const Value* local = scope_->find(name.name)) return resolve(*local);
  if (scope_->sees_variables) {
    if (std::optional<Value> variable = run_.variable(name.name)) return *variable;
  }
  if (const Value* global = builtins::globals().find(name.name)) return *global;
  if (name.name == "self") return blocks_as_functions();
  // The scope may come to hold this very value, so the value must not keep the scope alive.
  return undefined_at(name, [&run = run_, &page = page_, scope = std::weak_ptr(scope_), &name] {
    return Evaluator(run, page, scope.lock()).missing_name_error(name.name);
  });
}

/// Follows `facts.network.address` through the stored dicts, so that the rest of a large variable
/// is not searched for templates.
const Value* Evaluator::find_stored(const Expression& path) const {
  using Kind = Expression::Kind;
  if (path.kind == Kind::name) {
    if (run_.works_on_copies() || !scope_->sees_variables || scope_->find(path.name))
      return nullptr;
    return run_.context().stored(path.name);
  }
  if (path.kind != Kind::attribute && path.kind != Kind::item) return nullptr;
  const Value* holder = find_stored(path.operands[0]);
  if (holder == nullptr || !holder->is_dict()) return nullptr;
  if (path.kind == Kind::attribute) {
    return python::find_method(*holder, path.name) ? nullptr : holder->find(path.name);
  }
  const Expression& key = path.operands[1];
  return key.kind == Kind::constant ? holder->as_dict().find_key(key.value) : nullptr;
}

Value Evaluator::evaluate_access(const Expression& access) const {
  mark(access);
  if (const Value* stored = find_stored(access)) return run_.context().open(*stored);
  Value holder = evaluate(access.operands[0]);
  if (is_undefined(holder)) return holder;
  const bool is_attribute = access.kind == Expression::Kind::attribute;
  Value key = is_attribute ? Value(access.name) : evaluate(access.operands[1]);
  if (is_undefined(key)) return key;
  mark(access);
  const std::optional<Value> found =
      is_attribute ? find_attribute(holder, access.name) : find_item(holder, key);
  if (found) return *found;
  return undefined_at(access, [holder, key] { return missing_item_error(holder, key); });
}

Value Evaluator::evaluate_slice(const Expression& slice) const {
  Value sequence = evaluate(slice.operands[0]);
  if (is_undefined(sequence)) return sequence;
  const python::Slice bounds{evaluate_defined(slice.operands[1]),
                             evaluate_defined(slice.operands[2]),
                             evaluate_defined(slice.operands[3])};
  mark(slice);
  return python::slice(sequence, bounds);
}

Value Evaluator::evaluate_collection(const Expression& collection) const {
  const std::vector<Expression>& operands = collection.operands;
  if (collection.kind == Expression::Kind::dict) {
    Dict entries;
    for (std::size_t index = 0; index < operands.size(); index += 2) {
      Value key = python::as_key(evaluate_defined(operands[index]));
      entries.set(std::move(key), evaluate(operands[index + 1]));
    }
    return entries;
  }
  List items;
  items.reserve(operands.size());
  for (const Expression& item : operands) items.push_back(evaluate(item));
  if (collection.kind == Expression::Kind::tuple) return Value::tuple(std::move(items));
  return items;
}

Value Evaluator::evaluate_arithmetic(const Expression& arithmetic) const {
  const Value left = evaluate_defined(arithmetic.operands[0]);
  if (arithmetic.kind != Expression::Kind::arithmetic) {
    mark(arithmetic);
    return python::with_sign(left, arithmetic.kind == Expression::Kind::negative ? -1 : 1);
  }
  const Value right = evaluate_defined(arithmetic.operands[1]);
  mark(arithmetic);
  return python::operate(arithmetic.operation, left, right);
}

Value Evaluator::evaluate_concatenation(const Expression& concatenation) const {
  std::string text;
  for (const Expression& part : concatenation.operands) {
    text += text_of(evaluate_defined(part));
    check_text_size(static_cast<double>(text.size()));
  }
  return text;
}

Value Evaluator::evaluate_comparison(const Expression& chain) const {
  Value left = evaluate(chain.operands[0]);
  for (std::size_t index = 0; index < chain.comparisons.size(); ++index) {
    Value right = evaluate(chain.operands[index + 1]);
    mark(chain);
    if (!python::holds(chain.comparisons[index], left, right)) return false;
    left = std::move(right);
  }
  return true;
}

Value Evaluator::evaluate_choice(const Expression& choice) const {
  if (is_true(evaluate_defined(choice.operands[0]))) return evaluate(choice.operands[1]);
  if (choice.operands[2]) return evaluate(choice.operands[2]);
  return make_object<Undefined>(
      [] { return Error(ErrorKind::not_found, "an inline 'if' was false, and has no 'else'"); },
      true);
}

/// Those after the first operand.
Call Evaluator::arguments_of(const Expression& call) const {
  Call arguments{.templar = run_.context().templar(), .name = call.name};
  arguments.positional.reserve(call.operands.size());
  for (std::size_t index = 1; index < call.operands.size(); ++index) {
    const Expression& argument = call.operands[index];
    if (argument.kind == Expression::Kind::keyword) {
      arguments.keywords.set(argument.name, evaluate(argument.operands[0]));
    } else if (argument.kind == Expression::Kind::spread) {
      for (Value& item : items_of(evaluate_defined(argument.operands[0]))) {
        arguments.positional.push_back(std::move(item));
      }
    } else if (argument.kind == Expression::Kind::spread_keywords) {
      arguments.keywords.update(entries_of(evaluate_defined(argument.operands[0])));
    } else {
      arguments.positional.push_back(evaluate(argument));
    }
  }
  return arguments;
}

Value Evaluator::evaluate_call(const Expression& call, const Value* caller) const {
  const Expression& callee = call.operands[0];
  Value function = evaluate(callee);
  if (is_undefined(function)) return function;
  if (const auto* instance = function.object_of<Instance>()) {
    function = instance->attribute("__call__").value_or(function);
  }
  // A variable may have the name of a global function, as `query` or `range` often has.
  if (!function.object_of<Callable>() && callee.kind == Expression::Kind::name) {
    if (const Value* global = builtins::globals().find(callee.name)) function = *global;
  }
  Call arguments = arguments_of(call);
  if (caller) arguments.keywords.set("caller", *caller);
  mark(call);
  const auto* callable = function.object_of<Callable>();
  if (callable == nullptr) {
    throw Error(ErrorKind::invalid, "'{}' object is not callable", function.type_name());
  }
  const Value result = callable->call(std::move(arguments));
  return builtins::is_lookup_function(function) ? run_.receive(result) : result;
}

Value Evaluator::apply(const Expression& filter_or_test, Value subject) const {
  const std::string& name = filter_or_test.name;
  const bool is_filter = filter_or_test.kind == Expression::Kind::filter;
  Call call = arguments_of(filter_or_test);
  call.positional.insert(call.positional.begin(), std::move(subject));
  mark(filter_or_test);
  if (filter_or_test.function == nullptr) {
    filter_or_test.function = &function_named(
        call.templar.engine(), is_filter ? PluginKind::filter : PluginKind::test, name);
  }
  try {
    return invoke(*filter_or_test.function, std::move(call));
  } catch (Error& error) {
    if (error.kind() != ErrorKind::limit) {
      error.add_frame(fmt::format("in the {} '{}'", is_filter ? "filter" : "test", name));
    }
    throw;
  }
}

Value Evaluator::evaluate_test(const Expression& test) const {
  const Function* function = test.function ? test.function : find_test(test.name);
  const bool wants_vaults = function && function->sees == Sees::vaults;
  const Value* stored = wants_vaults ? find_stored(test.operands[0]) : nullptr;
  return apply(test, stored && stored->object_of<data::EncryptedText>()
                         ? *stored
                         : evaluate(test.operands[0]));
}

Value Evaluator::apply_to_capture(const Expression& filters, const Value& captured) const {
  return filters ? apply(filters, apply_to_capture(filters.operands[0], captured)) : captured;
}

}  // namespace drover::jinja
