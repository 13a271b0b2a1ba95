#include "base/digest.hpp"
#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/pass.hpp"
#include "cli/output/format.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

/// A controller has no UUID of its own, but has one CA for life.
std::string controller_uuid(const controller::Home& home) {
  std::string uuid = sha256(ca_certificate_for(home)).substr(0, 32);
  for (const std::size_t position : {20, 16, 12, 8}) uuid.insert(position, "-");
  return uuid;
}

Task<void> run_show_model(Invocation& call) {
  const Format format = format_of(call.arguments);
  const std::vector<std::string>& operands = call.arguments.operands;
  Connection model = co_await connect_to_model(
      call, operands.empty() ? chosen_model(call) : model_name_in(operands[0]));
  const wire::ModelStatus status = co_await model.status();
  const JsonObject shown{{"name", fmt::format("{}/{}", user_name, status.name)},
                         {"short-name", status.name},
                         {"model-uuid", status.uuid},
                         {"model-type", "iaas"},
                         {"controller-uuid", controller_uuid(call.home)},
                         {"controller-name", controller_name},
                         {"is-controller", false},
                         {"owner", user_name},
                         {"cloud", status.provider},
                         {"type", status.provider},
                         {"life", name_of(status.life)},
                         {"status", JsonObject{{"current", model_state(status.life)}}},
                         {"agent-version", wire::juju_version}};
  call.console.print(render_document(JsonObject{{status.name, shown}}, format));
}

}  // namespace

CommandSpec show_model_command() {
  return {.name = "show-model",
          .operands = {"[MODEL]", 0, 1},
          .summary = "Show a model's names and ids",
          .examples = {"drover show-model staging"},
          .flags = {model_flag(), format_flag()},
          .run = run_show_model};
}

}  // namespace drover::cli
