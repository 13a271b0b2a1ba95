#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::actions {

using data::Value;

namespace {

/// `that` comes as it was written. As one template, it may give a list of conditions.
data::List assertions_of(const Step& step, const Value& that) {
  if (that.is_trusted() && that.as_string().starts_with("{{") && that.as_string().ends_with("}}")) {
    const Value evaluated = step.templar.evaluate(that);
    if (evaluated.is_list()) return evaluated.as_list();
  }
  return playbook::as_items(that);
}

}  // namespace

const modules::ArgumentSpec& assert_spec() {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{
      .options = {
          {.name = "that", .type = raw, .required = true},
          {.name = "fail_msg", .type = raw, .fallback = "Assertion failed", .aliases = {"msg"}},
          {.name = "success_msg", .type = raw, .fallback = "All assertions passed"},
          {.name = "quiet", .type = flag}}};
  return spec;
}

Work assert_that(Step& step) {
  const modules::Arguments args = step.checked_by(assert_spec());
  const auto broken = tasks::first_false(step.templar, assertions_of(step, args.value("that")));
  step.effects.shows_result = !args.flag("quiet");
  if (!broken) return data::Dict{{"changed", false}, {"msg", args.value("success_msg")}};
  return data::Dict{{"failed", true},
                    {"evaluated_to", false},
                    {"assertion", broken->is_string() ? broken->as_string() : *broken},
                    {"msg", args.value("fail_msg")}};
}

}  // namespace drover::play::actions
