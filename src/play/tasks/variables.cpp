#include "play/tasks/variables.hpp"

#include <algorithm>

#include "play/assignment/route.hpp"

namespace drover::play::tasks {

std::optional<data::Value> ItemVariables::find(std::string_view name) const {
  if (const data::Value* value = of_item_.find(name)) return *value;
  if (!carried_.awaited.empty() && name == carried_.awaited) throw NeedsEarlierItems{};
  if (const data::Value* value = carried_.variables.find(name)) return *value;
  return of_host_.find(name);
}

std::vector<std::string> ItemVariables::names() const {
  std::vector<std::string> all = of_host_.names();
  // The waiting items will define it. Only its value has to wait for them.
  if (!carried_.awaited.empty() && std::ranges::find(all, carried_.awaited) == all.end())
    all.push_back(carried_.awaited);
  for (const data::Dict* layer : {&carried_.variables, &of_item_})
    for (const auto& [name, value] : *layer)
      if (name.is_string() && std::ranges::find(all, name.as_string()) == all.end())
        all.push_back(name.as_string());
  return all;
}

void WithConnectionVariables::delegate_to(std::string host,
                                          std::shared_ptr<const jinja::Variables> its_variables) {
  delegate_ = std::move(host);
  of_delegate_ = std::move(its_variables);
}

std::optional<data::Value> WithConnectionVariables::find(std::string_view name) const {
  const playbook::TaskSpec& task = *assignment_.task;
  if (name == jinja::no_log_variable) return may_have_no_log(task, run_.options.settings.no_log);
  if (auto value = defined_.find(name)) return value;
  if (name == "environment") return data::Value(task.environment);
  if (of_delegate_ && name == "ansible_delegated_vars")
    return data::Dict{{delegate_, jinja::variables_as_dict(run_.engine, of_delegate_)}};
  return implied_connection_variable(name, of_delegate_ ? delegate_ : assignment_.host,
                                     of_delegate_ ? *of_delegate_ : defined_, task,
                                     run_.options.settings);
}

}  // namespace drover::play::tasks
