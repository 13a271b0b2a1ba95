#include "play/actions/python.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::actions {

Work gather_facts(Step& step) {
  if (const data::Value chosen = step.target_variable("ansible_facts_modules"); !chosen.is_none())
    for (const data::Value& module : playbook::as_items(chosen))
      if (module != "smart" && tasks::short_plugin_name(module.as_string()) != "setup")
        return leave_to_python(step, "drover gathers facts only with 'setup'");

  data::Dict arguments = step.arguments;
  arguments.erase("parallel");  // It is about several modules, and there is one.
  modules::Call call = step.call("setup", std::move(arguments));
  add_python(step, call);
  return call;
}

}  // namespace drover::play::actions
