#include "play/assignment/keywords.hpp"

#include <algorithm>
#include <limits>

#include "data/python.hpp"
#include "jinja/functions.hpp"
#include "modules/catalog.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::List;
using data::Value;
using modules::OptionType;

namespace {

/// Evaluates it, leaving out what is undefined.
Value known_part_of(const Value& written, const jinja::Templar& templar) {
  const Value evaluated = templar.evaluate_keeping_undefined(written);
  if (!evaluated.is_dict()) return jinja::is_undefined(evaluated) ? Value() : evaluated;
  Dict known;
  for (const auto& [name, value] : evaluated.as_dict())
    if (!jinja::is_undefined(value)) known.set(name, value);
  return known;
}

}  // namespace

Value convert_setting(std::string_view name, const Value& value, OptionType type,
                      const Value& written) {
  if (value.is_none()) return value;
  try {
    return modules::convert_option(value, type);
  } catch (const Error& error) {
    const std::string why =
        type == OptionType::flag ? "is not a valid boolean" : "is not valid: " + error.message();
    throw playbook::placed(Error(ErrorKind::invalid, "the value of '{}' {}", name, why), written);
  }
}

std::string short_plugin_name(const std::string& name) {
  return modules::short_name(name);
}

std::optional<Value> first_false(const jinja::Templar& templar, const List& conditions) {
  for (const Value& condition : conditions)
    if (!templar.holds(condition)) return condition;
  return std::nullopt;
}

bool may_have_no_log(const playbook::TaskSpec& task, bool fallback) {
  const auto written = task.keyword_values("no_log");
  return written.empty() ? fallback : data::to_flag(written.front()).value_or(true);
}

Value Keywords::value(std::string_view name, OptionType type) const {
  for (const Value& written : task_.keyword_values(name)) {
    const Value evaluated = templar_.evaluate(written);
    if (!jinja::is_omit(evaluated)) return convert_setting(name, evaluated, type, written);
  }
  return {};
}

bool Keywords::flag(std::string_view name, bool fallback) const {
  const Value found = value(name, OptionType::flag);
  return found.is_none() ? fallback : found.as_bool();
}

std::string Keywords::text(std::string_view name, const std::string& fallback) const {
  const Value found = value(name, OptionType::string);
  return found.is_none() ? fallback : found.as_string();
}

std::optional<int> Keywords::integer(std::string_view name) const {
  const Value found = value(name, OptionType::integer);
  if (found.is_none()) return std::nullopt;
  constexpr std::int64_t largest = std::numeric_limits<int>::max() - 1;
  return static_cast<int>(std::clamp(found.as_int(), -largest, largest));
}

std::string Keywords::delegate() const {
  for (const Value& written : task_.keyword_values("delegate_to")) {
    const Value evaluated = templar_.evaluate(written);
    if (jinja::is_omit(evaluated)) continue;
    if (data::is_truthy(evaluated))
      return convert_setting("delegate_to", evaluated, OptionType::string, written).as_string();
    if (!jinja::has_templates(written)) break;
    // Running it on the task's own host instead could do harm there.
    throw playbook::placed(Error(ErrorKind::invalid, "Empty hostname produced from delegate_to")
                               .with_hint("to run without delegating, use `| default(omit, true)`"),
                           written);
  }
  return "";
}

List Keywords::conditions(std::string_view name) const {
  const Value* written = task_.keyword(name);
  return written ? playbook::as_items(*written) : List();
}

Value Keywords::loop_control(std::string_view name, OptionType type) const {
  const Value* written = task_.loop_control.find(name);
  if (!written) return {};
  const Value evaluated = templar_.evaluate(*written);
  return jinja::is_omit(evaluated) ? Value() : convert_setting(name, evaluated, type, *written);
}

std::vector<std::string> Keywords::handlers_to_notify() const {
  std::vector<std::string> names;
  for (const Value& entry : playbook::as_items(value("notify", OptionType::raw)))
    for (const Value& name : playbook::as_items(entry)) names.push_back(data::to_str(name));
  return names;
}

Dict Keywords::environment() const {
  // A play's environment may be built on the very facts that this task is about to gather.
  const bool gathers = task_.action == "gather_facts" || task_.action == "setup";
  Dict environment;
  for (const Value& written : task_.environment) {
    const Value evaluated = gathers ? known_part_of(written, templar_) : templar_.evaluate(written);
    if (jinja::is_omit(evaluated) || !data::is_truthy(evaluated)) continue;
    for (const Value& part : playbook::as_items(evaluated)) {
      if (!part.is_dict())
        throw playbook::placed(
            Error(ErrorKind::invalid, "'environment' must be a dict, not {}", part.type_name()),
            written);
      for (const auto& [name, text] : part.as_dict())
        environment.set(data::to_str(name), data::to_str(text));
    }
  }
  return environment;
}

Dict Keywords::defaults_for(const std::string& action, const Means& means_it_too) const {
  // An inner scope's entry takes the place of an outer one's.
  Dict entries;
  Value own;
  for (const Value& written : task_.module_defaults) {
    const Value scope = written.is_dict() ? written : templar_.evaluate(written);
    if (!scope.is_dict()) continue;
    for (const auto& [key, defaults] : scope.as_dict()) {
      const std::string name = data::to_str(key);
      if (short_plugin_name(name) == action)
        own = defaults;
      else if (means_it_too && means_it_too(name))
        entries.set(name, defaults);
    }
  }
  entries.set(action, own);
  Dict all;
  for (const auto& [name, defaults] : entries) {
    const Value evaluated = templar_.evaluate(defaults);
    if (evaluated.is_none() || jinja::is_omit(evaluated)) continue;
    all.update(convert_setting("module_defaults", evaluated, OptionType::dict, defaults).as_dict());
  }
  return all;
}

}  // namespace drover::play::tasks
