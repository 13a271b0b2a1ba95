#include "play/actions/no_helper.hpp"

#include "data/python.hpp"
#include "play/actions/python.hpp"
#include "play/connection/helper_program.hpp"

namespace drover::play::actions {
namespace {

/// One of Ansible's own modules, in the service of the step's task.
Task<data::Dict> run_module_of_ansible(const Step& step, std::string module, data::Dict arguments,
                                       std::string reason) {
  Step errand = step;
  errand.written_action = "ansible.builtin." + module;
  errand.action = std::move(module);
  errand.arguments = std::move(arguments);
  errand.async_seconds = 0;
  const Work work = leave_to_python(errand, reason);
  co_return co_await std::get<Exchange>(work)();
}

/// The module that `package` or `service` stands for on this host. Any other stands for itself.
Task<std::string> module_behind(Step& step, std::string reason) {
  const bool is_package = step.action == "package";
  if (!is_package && step.action != "service") co_return step.action;

  const std::string fact = is_package ? "pkg_mgr" : "service_mgr";
  const data::Value facts = step.target_variable("ansible_facts");
  const data::List candidates{
      step.arguments.get("use"),
      is_package ? step.target_variable("ansible_package_use") : data::Value(),
      facts.is_dict() ? facts.as_dict().get(fact) : data::Value()};
  for (const data::Value& name : candidates) {
    if (data::is_truthy(name) && name != "auto") co_return data::to_str(name);
  }

  const data::Dict gathered = co_await run_module_of_ansible(
      step, "setup", {{"gather_subset", "!all"}, {"filter", "ansible_" + fact}}, reason);
  const data::Value found = gathered.get("ansible_facts");
  const data::Value* name = found.find("ansible_" + fact);
  co_return name != nullptr ? data::to_str(*name) : step.action;
}

}  // namespace

Task<data::Dict> answer_without_helper(Step& step, Error lack) {
  // The module matters only for its `module_defaults`, and finding it may take a round trip.
  std::string module = step.action;
  if (!step.task.module_defaults.empty()) module = co_await module_behind(step, lack.message());
  co_return data::Dict{
      {modules::needs_python_field, data::Dict{{"module", module}, {"reason", lack.message()}}}};
}

Task<data::Dict> call_on_any_host(Step& step, modules::Call call) {
  Outcome<data::Dict> answer = co_await async::attempt(step.run_call(call));
  if (!lacks_helper(answer)) co_return std::move(answer.value());
  call.arguments.erase("_async_dir");  // The bridge tells Ansible's action of it.
  co_return co_await run_module_of_ansible(step, call.module, call.arguments,
                                           answer.error().message());
}

}  // namespace drover::play::actions
