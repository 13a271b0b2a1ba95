#include "base/text.hpp"
#include "data/collections.hpp"
#include "modules/facts/facts.hpp"
#include "modules/services/catalog.hpp"

namespace drover::modules {
namespace {

std::string chosen_service_manager(Context& context) {
  std::string chosen(data::without_core_collection(to_lower(context.args.text("use"))));
  if (chosen != "auto") return chosen;
  data::Dict facts;
  gather_service_manager(context, facts);
  return facts.get("service_mgr").as_string();
}

/// Ansible's `service` serves every manager that has no module of its own.
std::string module_of_service_manager(const std::string& manager) {
  if (manager == "sysvinit" || manager.find('.') != std::string::npos) return manager;
  if (manager == "openwrt_init" || manager == "runit" || manager == "svc") {
    return "community.general." + manager;
  }
  return "service";
}

void run_service(Context& context) {
  const std::string manager = chosen_service_manager(context);
  if (manager != "systemd" && manager != "systemd_service") {
    leave_to_python(fmt::format("drover's own module drives systemd, and not '{}'", manager),
                    module_of_service_manager(manager));
  }
  for (const char* option : {"pattern", "runlevel", "sleep", "arguments"}) {
    if (!context.args.has(option)) continue;
    context.warnings.emplace_back(
        fmt::format(R"(Ignoring "{}" as it is not used in "systemd")", option));
  }
  systemd_service_module().run(context);
}

}  // namespace

Module service_module() {
  ArgumentSpec spec = systemd_service_module().spec;
  spec.options.insert(spec.options.end(), {{.name = "use", .fallback = "auto"},
                                           {.name = "pattern"},
                                           {.name = "runlevel"},
                                           {.name = "sleep", .type = OptionType::raw},
                                           {.name = "arguments", .aliases = {"args"}}});
  return {.spec = std::move(spec), .run = run_service};
}

}  // namespace drover::modules
