#include "data/python.hpp"
#include "play/actions/action.hpp"

namespace drover::play::actions {
namespace {

/// None if the host is to find out.
data::Value chosen_package_manager(const Step& step) {
  const auto names_one = [](const data::Value& name) {
    return data::is_truthy(name) && name != "auto";
  };
  if (data::Value given = step.arguments.get("use"); names_one(given)) return given;
  if (data::Value set = step.target_variable("ansible_package_use"); names_one(set)) return set;
  const data::Value facts = step.target_variable("ansible_facts");
  const data::Value* fact = facts.find("pkg_mgr");
  return fact != nullptr ? *fact : data::Value();
}

}  // namespace

Work package(Step& step) {
  const data::Value manager = chosen_package_manager(step);
  const tasks::Keywords keywords(step.task, step.templar);
  data::Dict defaults;
  for (const char* name : {"apt", "dnf", "dnf5", "yum"}) {
    if (!manager.is_none() && tasks::short_plugin_name(data::to_str(manager)) != name) continue;
    if (data::Dict own = keywords.defaults_for(name); !own.empty())
      defaults.set(name, std::move(own));
  }
  modules::Call call = step.call("package", step.arguments);
  if (!manager.is_none()) call.arguments.set("use", manager);
  if (!defaults.empty()) call.arguments.set("_defaults", std::move(defaults));
  return call;
}

}  // namespace drover::play::actions
