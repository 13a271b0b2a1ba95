// Users' access to models.

#include <span>

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "wire/users_facade.hpp"

namespace drover::cli {
namespace {

using wire::users::Level;

std::vector<wire::users::Grant> grants_asked_for(const Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  const Level level = enum_named<Level>(to_lower(operands[1])).value_or(Level::none);
  if (level == Level::none) {
    throw Error(ErrorKind::invalid, "'{}' is not a level of access", operands[1])
        .with_nearest(operands[1], {"read", "write", "admin"});
  }
  std::vector<wire::users::Grant> grants;
  for (const std::string& model : std::span(operands).subspan(2)) {
    grants.push_back({.user = operands[0], .model = model_name_in(model), .level = level});
  }
  return grants;
}

void tell_access(const Invocation& call, const wire::users::Grant& grant, Level level) {
  call.console.say("User '{}' has {} access to model '{}'.", grant.user,
                   level == Level::none ? "no" : name_of(level), grant.model);
}

Task<void> run_grant(Invocation& call) {
  const std::vector<wire::users::Grant> grants = grants_asked_for(call);
  Connection controller = co_await connect_to_controller(call);
  for (const wire::users::Grant& grant : grants) {
    co_await controller.call(wire::users::grant, grant);
    tell_access(call, grant, grant.level);
  }
}

Task<void> run_revoke(Invocation& call) {
  const std::vector<wire::users::Grant> grants = grants_asked_for(call);
  Connection controller = co_await connect_to_controller(call);
  for (const wire::users::Grant& grant : grants) {
    tell_access(call, grant, co_await controller.call(wire::users::revoke, grant));
  }
}

}  // namespace

CommandSpec grant_command() {
  return {.name = "grant",
          .operands = {"USER read|write|admin MODEL...", 3, any_number},
          .summary = "Set a user's access to models",
          .details =
              "`read` sees status, config, logs and history. `write` also changes the model, reads "
              "its secrets and relation data, and is root on its machines. `admin` also grants "
              "access, reads the audit log, changes SSH keys and destroys the model.",
          .examples = {"drover grant ci write staging"},
          .run = run_grant};
}

CommandSpec revoke_command() {
  return {.name = "revoke",
          .operands = {"USER read|write|admin MODEL...", 3, any_number},
          .summary = "Take a level of access from a user",
          .details =
              "Revoking `admin` leaves `write`, revoking `write` leaves `read`, and revoking "
              "`read` leaves nothing. The user's connections to the model are closed.",
          .examples = {"drover revoke ci read staging"},
          .run = run_revoke};
}

}  // namespace drover::cli
