#include "cli/input/controller_flags.hpp"

#include "cli/input/store_choice.hpp"
#include "provider/registry.hpp"

namespace drover::cli {

Flag provider_flag() {
  return {
      .names = "--provider",
      .value = "NAME",
      .help = "what a new controller's machines are: local (the default), plain, pool, lxd or ec2"};
}

Flag provider_option_flag() {
  return {.names = "--provider-option",
          .value = "KEY=VALUE",
          .help = "a setting of a new controller's provider, such as region=eu-west-1",
          .repeats = true};
}

Flag listen_flag() {
  return {.names = "--listen",
          .value = "IP:PORT",
          .help = "where a new controller listens (a free port of 127.0.0.1)"};
}

controller::HomeSettings with_flags_applied(const Invocation& call,
                                            controller::HomeSettings settings) {
  settings.store = chosen_store(call.arguments).value_or(settings.store);
  settings.provider = call.arguments.text("provider").value_or(settings.provider);
  settings.listen = call.arguments.text("listen").value_or(settings.listen);
  for (const std::string& option : call.arguments.values("provider-option")) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorKind::invalid, "--provider-option takes KEY=VALUE, not '{}'", option);
    }
    settings.provider_options[option.substr(0, equals)] = option.substr(equals + 1);
  }
  settings.provider_options =
      provider::checked_options(settings.provider, settings.provider_options);
  return settings;
}

}  // namespace drover::cli
