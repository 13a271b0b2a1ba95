#include "play/actions/action.hpp"

namespace drover::play::actions {

Work shell(Step& step) {
  modules::Call call = step.call("shell", step.arguments);
  if (call.arguments.get("executable").is_none()) {
    data::Value program = step.target_variable("ansible_shell_executable");
    if (program.is_none()) program = step.run.options.settings.executable;
    if (program != "/bin/sh") call.arguments.set("executable", program);
  }
  return call;
}

}  // namespace drover::play::actions
