#include "play/actions/action.hpp"

namespace drover::play::actions {

Work set_fact(Step& step) {
  data::Dict facts = step.arguments;
  const data::Value cacheable =
      tasks::convert_setting("cacheable", facts.get("cacheable"), modules::OptionType::flag, {});
  facts.erase("cacheable");
  if (facts.empty()) throw Error(ErrorKind::invalid, "set_fact needs at least one name and value");
  for (const auto& [name, value] : facts) check_variable_name(name);

  using Level = VariableChange::Level;
  if (cacheable == true)
    step.effects.changes.push_back({.level = Level::facts, .variables = facts});
  step.effects.changes.push_back({.level = Level::set, .variables = facts});
  return data::Dict{{"ansible_facts", std::move(facts)}};
}

}  // namespace drover::play::actions
