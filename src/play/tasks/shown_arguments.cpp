#include "play/tasks/shown_arguments.hpp"

#include "data/python.hpp"
#include "data/regex.hpp"

namespace drover::play::tasks {
namespace {

bool may_be_secret(const std::string& action, const std::string& option) {
  static const data::Regex secret("password|passphrase|^(_?content|body|headers|answer)$");
  return secret.search(option) || (action == "debconf" && option == "value");
}

}  // namespace

data::Value shown_invocation(const actions::Step& step) {
  // A template may have made of a vault's value something that no mask knows.
  const bool has_opened_vaults = !step.run.options.loader.secrets().is_empty();
  // Only a Python module knows which of its options are secret.
  if (const auto& own = step.effects.python_invocation) {
    return has_opened_vaults ? data::Value() : *own;
  }
  if (step.task.origin.is_secret()) return {};

  data::Dict shown;
  for (const auto& [name, value] : has_opened_vaults ? step.task.arguments : step.arguments) {
    if (has_opened_vaults && (value.is_object() || value.is_list() || value.is_dict())) continue;
    const bool is_secret = may_be_secret(step.action, data::to_str(name));
    shown.set(name, is_secret ? "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER" : value);
  }
  return data::Dict{{"module_args", std::move(shown)}};
}

}  // namespace drover::play::tasks
