#include "cli/calls/removal.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"

namespace drover::cli {
namespace {

std::string application_loss(const wire::ModelStatus& model, const std::string& name,
                             const Arguments& /*arguments*/) {
  const wire::ApplicationStatus& application = find_application(model, name);
  check_unprotected(application);
  return application_with_units(application) + ", and the machines that this leaves empty";
}

Task<void> run_remove_application(Invocation& call) {
  return remove_operands(call, {"application", wire::client::remove_application, application_loss});
}

}  // namespace

CommandSpec remove_application_command() {
  return {.name = "remove-application",
          .operands = {"APPLICATION...", 1, any_number},
          .summary = "Remove applications, with their units and relations",
          .details = "A protected application refuses it, even with --force.",
          .examples = {"drover remove-application web"},
          .flags = removal_flags({}),
          .run = run_remove_application};
}

}  // namespace drover::cli
