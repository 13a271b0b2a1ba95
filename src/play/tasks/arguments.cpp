#include "play/tasks/arguments.hpp"

#include "base/text.hpp"
#include "data/python.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::Value;

namespace {

/// For `action: "{{ name }}"`, which may give arguments after the name.
Invocation computed_invocation(const Value& written, const jinja::Templar& templar) {
  const std::string text = trim(data::to_str(templar.evaluate(written)));
  const std::size_t space = text.find_first_of(" \t\n");
  Invocation invocation{.action = short_plugin_name(text.substr(0, space)),
                        .written_action = text.substr(0, space)};
  if (space != std::string::npos)
    invocation.arguments = data::parse_key_values(trim(text.substr(space)));
  return invocation;
}

Dict arguments_of_template(const Value& written, const jinja::Templar& templar) {
  const Value evaluated = templar.evaluate(written);
  if (evaluated.is_none() || jinja::is_omit(evaluated)) return {};
  if (evaluated.is_string()) return data::parse_key_values(evaluated);
  return convert_setting("args", evaluated, modules::OptionType::dict, written).as_dict();
}

}  // namespace

Invocation name_invocation(const playbook::TaskSpec& task, const jinja::Templar& templar) {
  if (!task.action_template.is_none()) return computed_invocation(task.action_template, templar);
  return {.action = task.action,
          .written_action = task.written_action.empty() ? task.action : task.written_action};
}

void evaluate_arguments(Invocation& invocation, const playbook::TaskSpec& task,
                        const jinja::Templar& templar, const Keywords::Means& means_it_too) {
  const std::string& action = invocation.action;

  const Keywords keywords(task, templar);
  Dict arguments = action == "gather_facts" ? keywords.defaults_for("setup") : Dict();
  arguments.update(keywords.defaults_for(action, means_it_too));
  for (const Value& written : task.argument_templates)
    arguments.update(arguments_of_template(written, templar));
  arguments.update(invocation.arguments);

  for (const auto& [name, written] : task.arguments) {
    if (action.starts_with("include_") && name == "apply") continue;
    // These actions evaluate conditions and specs themselves, and only as far as they need to.
    const bool is_left = (action == "assert" && name == "that") ||
                         (action == "validate_argument_spec" && name == "argument_spec");
    const Value value = is_left ? written : templar.evaluate(written);
    if (jinja::is_omit(value))
      arguments.erase(templar.evaluate(name));  // Also what `module_defaults` gave.
    else
      arguments.set(templar.evaluate(name), value);
  }
  invocation.arguments = std::move(arguments);
}

}  // namespace drover::play::tasks
