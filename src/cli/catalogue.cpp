#include "cli/catalogue.hpp"

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/output/help.hpp"
#include "cli/playbooks/commands.hpp"

namespace drover::cli {
namespace {

/// Commands that a user of Juju will try, each with what to do without it.
const std::map<std::string, std::string> lacking_commands{
    {"actions", "`drover exec` runs a command on a unit"},
    {"run", "`drover exec` runs a command on a unit"},
    {"ssh", "`drover exec` runs a command on a unit or a machine"},
    {"scp", "`drover exec` runs a command on a unit or a machine"},
    {"refresh", "remove the application, and deploy it again from the new charm"},
    {"upgrade-charm", "remove the application, and deploy it again from the new charm"},
    {"show-unit", "`drover status --format yaml UNIT` shows a unit"},
    {"show-model", "see `drover models` and `drover status`"},
    {"destroy-controller", "`drover kill-controller` removes every machine and all state"},
    {"offer", "deploy applications that are to be related in one model"},
    {"consume", "deploy applications that are to be related in one model"},
};

Task<void> run_help(Invocation& call) {
  const std::vector<std::string>& topic = call.arguments.operands;
  const bool is_general = topic.empty() || topic[0] == "commands";
  call.console.print(is_general ? overview_help(command_groups())
                                : command_help(find_command(topic[0])));
  co_return;
}

CommandSpec help_command() {
  return {.name = "help",
          .operands = {"[COMMAND]", 0, 1},
          .summary = "List the commands, or explain one",
          .examples = {"drover help up"},
          .run = run_help};
}

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups{
      {"Bundles", {up_command(), wait_command(), down_command()}},
      {"Playbooks", {play_command(), adhoc_command(), inventory_command(), vault_command()}},
      {"Looking and mending",
       {status_command(), debug_log_command(), exec_command(), resolved_command()}},
      {"Applications",
       {deploy_command(), config_command(), integrate_command(), remove_relation_command(),
        add_unit_command(), remove_unit_command(), expose_command(), unexpose_command(),
        protect_command(), unprotect_command(), remove_application_command()}},
      {"Machines", {add_machine_command(), remove_machine_command(), accept_rewind_command()}},
      {"Models",
       {add_model_command(), models_command(), switch_command(), model_config_command(),
        destroy_model_command()}},
      {"The controller",
       {bootstrap_command(), controller_command(), show_controller_command(),
        kill_controller_command()}},
      {"drover itself", {help_command(), version_command()}},
      {"", {as_root_command()}},
  };
  return groups;
}

const CommandSpec& find_command(const std::string& name) {
  std::vector<std::string> valid;
  for (const CommandGroup& group : command_groups()) {
    for (const CommandSpec& command : group.commands) {
      if (command.name == name || std::ranges::count(command.aliases, name) > 0) return command;
      if (!group.title.empty()) valid.push_back(command.name);
    }
  }
  if (lacking_commands.contains(name)) {
    throw Error(ErrorKind::not_supported, "drover does not support Juju's `{}`", name)
        .with_hint("{}", lacking_commands.at(name));
  }
  if (name.starts_with('-')) {
    throw Error(ErrorKind::invalid, "the command must come before {}", name)
        .with_hint("usage: drover COMMAND [flags] [arguments]");
  }
  throw Error(ErrorKind::invalid, "drover has no command '{}'", name)
      .with_hint("`drover help` lists the commands")
      .with_nearest(name, valid);
}

}  // namespace drover::cli
