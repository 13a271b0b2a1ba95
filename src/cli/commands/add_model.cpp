#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/settings.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

void check_cloud(const std::string& provider, const std::string& cloud) {
  if (cloud == provider) return;
  throw Error(ErrorKind::not_supported, "this controller has no cloud '{}'", cloud)
      .with_hint("its models all use the provider '{}', so leave the cloud out", provider);
}

Task<void> run_add_model(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  const std::string& name = operands[0];
  wire::check_model_name(name);
  check_controller_name(call.arguments.text("controller"));
  const JsonObject config = written_values(initial_settings(call.arguments, name));

  Connection controller = co_await connect_to_controller(call);
  if (operands.size() > 1) check_cloud((co_await controller.overview()).provider, operands[1]);
  co_await controller.call(wire::controller::add_model, {.name = name, .config = config});
  const bool stays = call.arguments.has("no-switch");
  if (!stays) switch_to(call, name);
  call.console.say("Added model '{}'{}.", name, stays ? "" : ", and switched to it");
}

}  // namespace

CommandSpec add_model_command() {
  return {.name = "add-model",
          .operands = {"NAME [PROVIDER]", 1, 2},
          .summary = "Add an empty model, and switch to it",
          .examples = {"drover add-model staging"},
          .flags = {config_flag(),
                    {.names = "--no-switch", .help = "leave the current model as it is"},
                    controller_flag(),
                    unsupported("--credential", "drover's providers need no credential"),
                    unsupported("--owner", "every model belongs to 'admin'")},
          .run = run_add_model};
}

}  // namespace drover::cli
