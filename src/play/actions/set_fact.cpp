#include "base/text.hpp"
#include "play/actions/action.hpp"

namespace drover::play::actions {
namespace {

data::Dict with_false_words_marked(const data::Dict& facts) {
  data::Dict marked;
  for (const auto& [name, value] : facts) {
    const std::string word = value.is_string() ? to_lower(value.as_string()) : "";
    const bool is_false = word == "false" || word == "no";
    marked.set(name, is_false ? data::Value::spelled_false(value.as_string()) : value);
  }
  return marked;
}

}  // namespace

Work set_fact(Step& step) {
  data::Dict facts = with_false_words_marked(step.arguments);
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
