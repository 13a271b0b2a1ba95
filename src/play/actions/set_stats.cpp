#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"

namespace drover::play::actions {

const modules::ArgumentSpec& set_stats_spec() {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{
      .options = {{.name = "data", .type = dict, .required = true},
                  {.name = "per_host", .type = flag, .fallback = false},
                  {.name = "aggregate", .type = flag, .fallback = true}}};
  return spec;
}

Work set_stats(Step& step) {
  const modules::Arguments args = step.checked_by(set_stats_spec());
  data::Dict figures;
  for (const auto& [written, value] : args.values().find("data")->as_dict()) {
    const data::Value name = step.templar.evaluate(written);
    check_variable_name(name);
    figures.set(name, value);
  }
  step.effects.stats = {
      .data = figures, .per_host = args.flag("per_host"), .aggregate = args.flag("aggregate")};
  return data::Dict{{"ansible_stats", data::Dict{{"data", std::move(figures)},
                                                 {"per_host", args.flag("per_host")},
                                                 {"aggregate", args.flag("aggregate")}}}};
}

}  // namespace drover::play::actions
