#include <algorithm>

#include "data/collections.hpp"
#include "modules/debian/catalog.hpp"
#include "modules/facts/facts.hpp"
#include "modules/packages/catalog.hpp"
#include "modules/rpm/catalog.hpp"

namespace drover::modules {
namespace {

const Catalog& native_package_managers() {
  static const Catalog managers{
      {"apt", apt_module()}, {"dnf", dnf_module()}, {"dnf5", dnf5_module()}, {"yum", yum_module()}};
  return managers;
}

std::string detected_package_manager(Context& context) {
  data::Dict facts;
  gather_distribution(context, facts);
  gather_package_manager(context, facts);
  return facts.get("pkg_mgr").as_string();
}

/// Null for a manager that only Python has.
const Module* native_package_module(const std::string& manager) {
  const auto found = native_package_managers().find(manager);
  return found != native_package_managers().end() ? &found->second : nullptr;
}

/// The call's own, over what `module_defaults` has for that manager.
data::Dict arguments_for_package_manager(const Arguments& args, const std::string& manager) {
  const data::Value all_defaults = args.value("_defaults");
  const data::Value* defaults = all_defaults.find(manager);
  data::Dict given = defaults != nullptr ? defaults->as_dict() : data::Dict();
  given.update(args.values());
  given.erase("use");
  given.erase("_defaults");
  return given;
}

void run_package(Context& context) {
  std::string manager(data::without_core_collection(context.args.text("use")));
  if (manager.empty() || manager == "auto") manager = detected_package_manager(context);
  if (manager == "unknown") {
    throw Error(ErrorKind::not_found, "Could not detect a package manager")
        .with_hint("name its module in `use`, or in the variable ansible_package_use");
  }
  const Module* module = native_package_module(manager);
  if (module == nullptr) {
    leave_to_python(fmt::format("drover has no module for the package manager '{}'", manager),
                    manager);
  }
  const data::Dict given = arguments_for_package_manager(context.args, manager);
  context.args = Arguments(manager, module->spec, given);
  if (const auto option = first_python_option(module->spec, given)) {
    leave_to_python(fmt::format("drover's own {} lacks the option '{}'", manager, *option),
                    manager);
  }
  try {
    module->run(context);
  } catch (const LeftToPython& left) {
    leave_to_python(left.reason, left.module.empty() ? manager : left.module);
  }
}

/// Only the host may know its manager, so it is enough that one which takes these arguments does.
bool package_needs_agent(const Arguments& args) {
  return std::ranges::any_of(native_package_managers(), [&](const auto& named) {
    const auto& [manager, module] = named;
    if (module.needs_agent == nullptr) return false;
    try {
      return module.needs_agent(
          Arguments(manager, module.spec, arguments_for_package_manager(args, manager)));
    } catch (const Error&) {
      return false;
    }
  });
}

}  // namespace

Module package_module() {
  return {.spec = {.options = {{.name = "use", .fallback = "auto"},
                               {.name = "_defaults", .type = OptionType::dict},
                               {.name = "*"}}},
          .run = run_package,
          .needs_agent = package_needs_agent};
}

}  // namespace drover::modules
