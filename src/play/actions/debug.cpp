#include "data/leaves.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"

namespace drover::play::actions {

using data::Value;

namespace {

/// Puts a note in the place of each undefined value.
Value with_undefined_noted(const Value& value) {
  int count = 0;
  return data::map_leaves(value, [&](const Value& leaf) -> Value {
    try {
      return leaf.is_object() ? leaf.as_object().plain() : leaf;
    } catch (const Error& error) {
      return fmt::format("<< error {} - {} >>", ++count, error.message());
    }
  });
}

/// A name that a template computed may hold a host's text, so it may lead to a variable but never
/// run anything.
bool only_names_a_variable(const std::string& text) {
  static const data::Regex path(R"(\s*[A-Za-z_]\w*(\.\w+|\[(-?\w+|'[^'\\{]*'|"[^"\\{]*")\])*\s*)");
  return path.full_match(text).has_value();
}

Value value_to_show(const Step& step, const Value& expression) {
  const std::string text = data::to_str(expression);
  if (!expression.is_trusted() && !only_names_a_variable(text)) {
    step.run.options.warn(
        "debug's 'var' is computed, and more than a variable's name, so it is "
        "not evaluated; use 'msg'");
    return text;
  }
  try {
    return step.templar.evaluate_expression(Value::trusted(text, expression.origin()));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found) throw;
  }
  const Value whole = Value::trusted("{{ " + text + " }}", expression.origin());
  return with_undefined_noted(step.templar.evaluate_keeping_undefined(whole));
}

}  // namespace

const modules::ArgumentSpec& debug_spec() {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{.options = {{.name = "msg", .type = raw},
                                                      {.name = "var", .type = raw},
                                                      {.name = "verbosity", .type = integer}},
                                          .exclusive = {{"msg", "var"}}};
  return spec;
}

Work debug(Step& step) {
  const modules::Arguments args = step.checked_by(debug_spec());
  if (args.integer("verbosity") > step.run.options.settings.verbosity)
    return data::Dict{{"skipped_reason", "Verbosity threshold not met."}, {"skipped", true}};

  step.effects.shows_result = true;
  if (!args.has("var"))
    return data::Dict{{"msg", step.arguments.contains("msg") ? args.value("msg") : "Hello world!"}};
  const Value name = args.value("var");
  if (name.is_string()) return data::Dict{{name.as_string(), value_to_show(step, name)}};
  step.run.options.warn("debug's 'var' takes an expression without '{{ }}'; use 'msg' for a value");
  return data::Dict{{data::to_str(name), name}};
}

}  // namespace drover::play::actions
