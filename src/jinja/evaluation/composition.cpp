// Macros, includes, imports and inheritance.

#include <algorithm>

#include "base/text.hpp"
#include "jinja/evaluation/evaluator.hpp"

namespace drover::jinja {

Value Evaluator::make_macro(const syntax::Macro& macro) const {
  run_.untie_at_end(scope_);
  return make_function(macro.name, {[self = *this, &macro](const Call& call) {
                                      return self.nested().call_macro(macro, call);
                                    },
                                    Sees::anything});
}

Value Evaluator::call_macro(const syntax::Macro& macro, const Call& call) const {
  Dict keywords = call.keywords;
  auto next = call.positional.begin();
  for (const auto& [name, fallback] : macro.parameters) {
    if (next != call.positional.end()) {
      scope_->set(name, *next++);
    } else if (const Value* given = keywords.find(name)) {
      scope_->set(name, *given);
      keywords.erase(name);
    } else if (fallback) {
      scope_->set(name, evaluate(fallback));
    } else {
      scope_->set(name, undefined(fmt::format("parameter '{}' was not provided", name)));
    }
  }
  if (const Value* caller = keywords.find("caller")) {
    scope_->set("caller", *caller);
    keywords.erase("caller");
  }
  if (next != call.positional.end() && !macro.takes_varargs) {
    throw Error(ErrorKind::invalid, "macro '{}' takes not more than {} argument(s)", macro.name,
                macro.parameters.size());
  }
  if (!keywords.empty() && !macro.takes_kwargs) {
    const std::string name = text_of(keywords.begin()->first);
    throw Error(ErrorKind::invalid, "macro '{}' takes no keyword argument '{}'", macro.name, name)
        .with_nearest(name, keys_of(macro.parameters));
  }
  const auto provide = [&](std::string_view name, Value value) {
    const auto& parameters = macro.parameters;
    if (std::ranges::none_of(parameters, [&](const auto& own) { return own.first == name; })) {
      scope_->set(name, std::move(value));
    }
  };
  if (macro.takes_varargs) provide("varargs", Value::tuple(List(next, call.positional.end())));
  if (macro.takes_kwargs) provide("kwargs", std::move(keywords));
  return capture(macro.body);
}

syntax::Flow Evaluator::perform(const syntax::Macro& macro, Output&) const {
  scope_->set(macro.name, make_macro(macro));
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::CallBlock& block, Output& output) const {
  const Value caller = make_macro(block.caller);
  output.add(evaluate_call(block.call, &caller));
  return Flow::onward;
}

std::shared_ptr<Scope> Evaluator::scope_for_file(bool has_context) const {
  return has_context ? nested().scope_ : std::make_shared<Scope>(Scope{.sees_variables = false});
}

syntax::Flow Evaluator::perform(const syntax::Include& include, Output& output) const {
  const auto found = run_.find_template(evaluate_defined(include.file), include.ignores_missing);
  if (!found) return Flow::onward;
  try {
    run_.render(*found, scope_for_file(include.has_context), output);
  } catch (Error& error) {
    if (error.kind() == ErrorKind::limit) throw;
    const Place place = page_.source.program->place_of(include.file.offset, page_.source.origin);
    error.add_frame(fmt::format("included from {}:{}", place.file, place.line));
    throw;
  }
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::Import& import, Output&) const {
  const Template source = *run_.find_template(evaluate_defined(import.file), false);
  const auto top = scope_for_file(import.has_context);
  Output unused;
  run_.render(source, top, unused);
  Dict exported;
  for (const auto& [name, value] : top->names) {
    if (!name.starts_with('_')) exported.set(name, value);
  }
  for (const auto& [name, alias] : import.names) {
    const Value* value = exported.find(name);
    scope_->set(alias, value ? *value
                             : undefined(fmt::format("the template '{}' does not export '{}'",
                                                     source.origin.source->file, name)));
  }
  if (!import.module.empty()) scope_->set(import.module, make_object<Namespace>(exported));
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::Extends& extends, Output& output) const {
  if (page_.lineage.parent) throw Error(ErrorKind::invalid, "a template can extend only one other");
  page_.lineage.parent = run_.find_template(evaluate_defined(extends.file), false);
  output.set_purpose(Output::Purpose::nothing);
  return Flow::onward;
}

syntax::Flow Evaluator::perform(const syntax::BlockUse& use, Output& output) const {
  if (output.purpose() == Output::Purpose::nothing) return Flow::onward;
  const syntax::Block& block = *use.block;
  if (page_.lineage.blocks.at(block.name).front().block->is_required) {
    throw Error(ErrorKind::invalid, "the required block '{}' is not defined", block.name);
  }
  Evaluator(run_, page_, block.is_scoped ? scope_ : page_.lineage.top)
      .render_block(block.name, 0, output);
  return Flow::onward;
}

void Evaluator::render_block(std::string_view name, std::size_t version, Output& output) const {
  const std::vector<Lineage::Version>& versions = page_.lineage.blocks.at(name);
  const auto [block, page] = versions[version];
  const Evaluator inner(run_, *page, nested().scope_);
  inner.scope_->set("super", version + 1 < versions.size()
                                 ? block_function(name, version + 1)
                                 : undefined(fmt::format("the block '{}' has no parent", name)));
  inner.execute(block->body, output);
}

Value Evaluator::block_function(std::string_view name, std::size_t version) const {
  run_.untie_at_end(scope_);
  return make_function(std::string(name), {[self = *this, name, version](const Call&) {
                         Output output;
                         self.render_block(name, version, output);
                         return output.take();
                       }});
}

/// `self`.
Value Evaluator::blocks_as_functions() const {
  const Evaluator top(run_, page_, page_.lineage.top);
  Dict functions;
  for (const auto& [name, versions] : page_.lineage.blocks) {
    functions.set(name, top.block_function(name, 0));
  }
  return make_object<Namespace>(std::move(functions));
}

}  // namespace drover::jinja
