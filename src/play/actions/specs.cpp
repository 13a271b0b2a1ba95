#include "play/actions/specs.hpp"

#include <algorithm>

#include "modules/catalog.hpp"
#include "play/actions/delivery.hpp"
#include "play/actions/windows/catalog.hpp"

namespace drover::play::actions {
namespace {

using modules::ArgumentSpec;

/// The task's `src` is on the control node, and the rest is for `copy`.
ArgumentSpec template_spec() {
  ArgumentSpec spec{.options = modules::find_module("copy")->spec.options};
  std::erase_if(spec.options, [](const modules::Option& option) {
    return option.name == "src" || option.name == "content" || option.name == "remote_src";
  });
  std::ranges::copy(rendering_options(), std::back_inserter(spec.options));
  return spec;
}

/// The module also takes what only its action sends.
ArgumentSpec copy_spec() {
  return {.options = modules::find_module("copy")->spec.options, .one_of = {{"src", "content"}}};
}

ArgumentSpec gather_facts_spec() {
  ArgumentSpec spec = modules::find_module("setup")->spec;
  spec.options.push_back({.name = "parallel", .type = modules::OptionType::flag});
  return spec;
}

}  // namespace

const ArgumentSpec* spec_of_action(const std::string& name) {
  static const std::map<std::string, ArgumentSpec> own{
      {"assert", assert_spec()},
      {"copy", copy_spec()},
      {"debug", debug_spec()},
      {"fail", fail_spec()},
      {"fetch", fetch_spec()},
      {"gather_facts", gather_facts_spec()},
      {"group_by", group_by_spec()},
      {"include_vars", include_vars_spec()},
      {"pause", pause_spec()},
      {"raw", raw_spec()},
      {"reboot", reboot_spec()},
      {"script", script_spec()},
      {"set_stats", set_stats_spec()},
      {"template", template_spec()},
      {"validate_argument_spec", role_validation_spec()},
      {"wait_for_connection", wait_for_connection_spec()}};
  if (const auto found = own.find(name); found != own.end()) return &found->second;
  if (const ArgumentSpec* spec = windows::spec_of_own_action(name)) return spec;
  const modules::Module* module = modules::find_module(name);
  return module ? &module->spec : nullptr;
}

}  // namespace drover::play::actions
