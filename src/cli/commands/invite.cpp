#include <fcntl.h>

#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/new_file.hpp"
#include "cli/process/joining.hpp"

namespace drover::cli {
namespace {

Task<void> run_invite(Invocation& call) {
  const fs::path file = call.arguments.operands[0];
  check_new_file(file, "an invitation");
  const controller::Invitation invitation = invitation_from(call.home);
  write_all(open_file(file, O_WRONLY | O_CREAT | O_EXCL, 0600).get(), encode(invitation) + "\n");

  if (invitation.machines_home.empty()) {
    call.console.say("Wrote {}. Copy it to the other host, and run there:", file.string());
    call.console.say("  drover bootstrap --join {} --listen IP:PORT", file.filename().string());
  } else {
    call.console.say("Wrote {}. The {} provider's machines are on this host, so run here:",
                     file.string(), invitation.provider);
    call.console.say("  DROVER_HOME={}/NAME drover bootstrap --join {}", invitation.machines_home,
                     file.string());
  }
  call.console.remark("It opens every secret and every machine, so delete it once it is used.");
  co_return;
}

}  // namespace

CommandSpec invite_command() {
  return {.name = "invite",
          .operands = {"FILE", 1, 1},
          .summary = "Write the file with which another controller joins",
          .details =
              "The controller must keep its models in etcd. `drover bootstrap --join FILE` then "
              "starts another, which serves the same models, and takes them over when this one is "
              "lost.\n"
              "The file has the controller's keys. Only you can read it, and it is not encrypted. "
              "It serves any number of controllers, and cannot be revoked.",
          .examples = {"drover invite invitation.json"},
          .run = run_invite};
}

}  // namespace drover::cli
