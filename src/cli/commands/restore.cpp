#include "cli/commands/commands.hpp"
#include "cli/input/controller_flags.hpp"
#include "cli/input/store_choice.hpp"
#include "controller/backup/restoring.hpp"

namespace drover::cli {
namespace {

Task<void> run_restore(Invocation& call) {
  const fs::path file = call.arguments.operands[0];
  const controller::backup::Contents contents = controller::backup::examine(file);
  const controller::backup::About& about = contents.about;
  const controller::HomeSettings settings =
      with_flags_applied(call, {.provider = about.provider,
                                .listen = about.listen,
                                .provider_options = about.provider_options});
  const controller::backup::Restored restored =
      co_await controller::backup::restore(call.home, file, settings);

  call.console.say("Restored {} as of {} into {}.", counted(contents.models.size(), "model"),
                   format_timestamp(about.taken), call.home.root().string());
  for (const std::string& path : restored.kept) {
    call.console.say("Kept the home's own {}, which differs from the backup's.", path);
  }
  for (const std::string& uuid : restored.unclaimed) {
    call.console.say("The backup lacks the model of {}, whose machines are left as they are.",
                     (call.home.machines_folder() / uuid).string());
  }
  call.console.say(
      "Once the old controller is stopped for good, `drover bootstrap` starts this one on {}, and "
      "it takes over the machines.",
      restored.listen);
}

}  // namespace

CommandSpec restore_command() {
  return {.name = "restore",
          .operands = {"FILE", 1, 1},
          .summary = "Load a backup into a home that has no controller",
          .details =
              "It checks the whole file first, overwrites nothing, and starts nothing. If it is "
              "cut short, run it again.\n"
              "The address and the provider's options are the backup's, unless they are given. "
              "The store is SQLite, unless --store names an empty one in etcd. Machines that are "
              "newer than the backup are left running.",
          .examples = {"drover restore monday.backup",
                       "drover restore monday.backup --listen 10.0.0.7:17070",
                       "drover restore monday.backup --store etcd://10.0.0.5:2379/drover"},
          .flags = with_store_flags({{.names = "--listen",
                                      .value = "IP:PORT",
                                      .help = "where the controller is to listen (where it did)"},
                                     provider_option_flag()}),
          .run = run_restore};
}

}  // namespace drover::cli
