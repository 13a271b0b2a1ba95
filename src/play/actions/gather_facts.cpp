#include "play/actions/action.hpp"

namespace drover::play::actions {

Work gather_facts(Step& step) {
  if (const data::Value chosen = step.target_variable("ansible_facts_modules"); !chosen.is_none())
    for (const data::Value& module : tasks::as_many(chosen))
      if (module != "smart" && tasks::short_plugin_name(module.as_string()) != "setup")
        throw Error(ErrorKind::not_supported, "drover gathers facts only with 'setup', not '{}'",
                    module.as_string());

  data::Dict arguments = step.arguments;
  arguments.erase("parallel");  // It is about several modules, and there is one.
  return step.call("setup", std::move(arguments));
}

}  // namespace drover::play::actions
