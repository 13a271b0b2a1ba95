#include "cli/catalogue.hpp"

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/output/completions.hpp"
#include "cli/output/help.hpp"
#include "cli/output/manual.hpp"
#include "cli/playbooks/commands.hpp"

namespace drover::cli {
namespace {

/// Commands that a user of Juju will try, each with what to do without it.
const std::map<std::string, std::string> lacking_commands{
    {"import-ssh-key", "give the key itself to `drover add-ssh-key`"},
    {"add-cloud", "`drover bootstrap --provider` chooses where machines are"},
    {"update-cloud", "`drover bootstrap --provider` chooses where machines are"},
    {"clouds", "`drover bootstrap --provider` chooses where machines are"},
    {"add-credential", "`drover bootstrap --provider` chooses where machines are"},
    {"update-credential", "`drover bootstrap --provider` chooses where machines are"},
    {"credentials", "`drover bootstrap --provider` chooses where machines are"},
    {"download", "drover has no Charmhub: deploy a .charm file or a folder"},
    {"find", "drover has no Charmhub: deploy a .charm file or a folder"},
    {"info", "drover has no Charmhub: deploy a .charm file or a folder"},
    {"show-task", "`drover run` waits for an action's results"},
    {"show-operation", "`drover run` waits for an action's results"},
    {"operations", "`drover run` waits for an action's results"},
    {"cancel-task", "`drover cancel UNIT` ends what a unit is running"},
    {"destroy-controller", "`drover kill-controller` removes every machine and all state"},
    {"register", "give the pass from `drover add-user` to `drover login`"},
    {"change-user-password", "users have tokens: see `drover add-token` and `drover revoke-token`"},
    {"offer", "deploy applications that are to be related in one model"},
    {"consume", "deploy applications that are to be related in one model"},
    {"debug-hooks", "`drover exec --unit UNIT` runs a command with the hook tools"},
    {"debug-code", "`drover exec --unit UNIT` runs a command with the hook tools"},
    {"show-status-log", "`drover history` lists hook runs, and `drover why` what a unit waits for"},
    {"wait-for", "`drover wait` returns when the model has settled"},
    {"enable-ha", "`drover invite` lets more controllers share a store on etcd"},
    {"upgrade-controller", "restart the controller with the new drover, and the agents follow"},
    {"upgrade-model", "restart the controller with the new drover, and the agents follow"},
    {"migrate", "`drover export` writes a bundle, which `drover up` deploys elsewhere"},
    {"spaces", "a machine has one address, which serves all endpoints"},
    {"bind", "a machine has one address, which serves all endpoints"},
    {"controllers",
     "a home has one: see `drover show-controller`, and set $DROVER_HOME for another"},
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

std::vector<CommandSpec> listed_commands() {
  std::vector<CommandSpec> listed;
  for (const CommandGroup& group : command_groups()) {
    if (group.title.empty()) continue;
    listed.insert(listed.end(), group.commands.begin(), group.commands.end());
  }
  return listed;
}

Task<void> run_completion(Invocation& call) {
  const std::map<std::string, decltype(&bash_completions)> shells{
      {"bash", bash_completions}, {"fish", fish_completions}, {"zsh", zsh_completions}};
  const std::string& shell = call.arguments.operands[0];
  if (!shells.contains(shell)) {
    throw Error(ErrorKind::not_supported, "drover has no completions for '{}'", shell)
        .with_nearest(shell, keys_of(shells));
  }
  co_return call.console.print(shells.at(shell)(listed_commands()));
}

CommandSpec completion_command() {
  return {.name = "completion",
          .operands = {"bash|zsh|fish", 1, 1},
          .summary = "Print a script that completes drover's commands in a shell",
          .details = "The packages install these already. Otherwise have your shell source it.",
          .examples = {"drover completion bash"},
          .run = run_completion};
}

Task<void> run_write_manuals(Invocation& call) {
  const fs::path folder = call.arguments.operands[0];
  fs::create_directories(folder);
  write_file(folder / "drover.1", overview_manual(command_groups()));
  for (const CommandSpec& command : listed_commands()) {
    write_file(folder / fmt::format("drover-{}.1", command.name), command_manual(command));
  }
  co_return;
}

CommandSpec write_manuals_command() {
  return {.name = "write-manuals",
          .operands = {"FOLDER", 1, 1},
          .summary = "Write the manual pages",
          .details = "The build runs this.",
          .examples = {"drover write-manuals share/man/man1"},
          .run = run_write_manuals};
}

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups{
      {"Bundles", {init_command(), up_command(), wait_command(), export_command(), down_command()}},
      {"Playbooks",
       {play_command(), check_command(), adhoc_command(), inventory_command(), vault_command()}},
      {"Any host", {remote_command()}},
      {"Looking and mending",
       {status_command(), why_command(), history_command(), debug_log_command(),
        show_unit_command(), exec_command(), ssh_command(), scp_command(), resolved_command(),
        cancel_command(), pause_command(), resume_command()}},
      {"Watching", {dashboard_command(), events_command()}},
      {"Applications",
       {deploy_command(), config_command(), refresh_command(), attach_resource_command(),
        actions_command(), run_command(), trust_command(), constraints_command(),
        set_constraints_command(), integrate_command(), remove_relation_command(),
        add_unit_command(), remove_unit_command(), expose_command(), unexpose_command(),
        protect_command(), unprotect_command(), remove_application_command()}},
      {"Storage",
       {storage_command(), add_storage_command(), attach_storage_command(),
        detach_storage_command(), remove_storage_command()}},
      {"Secrets",
       {secrets_command(), show_secret_command(), add_secret_command(), update_secret_command(),
        grant_secret_command(), revoke_secret_command(), remove_secret_command()}},
      {"Machines",
       {add_machine_command(), pool_command(), replace_command(), remove_machine_command(),
        ssh_keys_command(), add_ssh_key_command(), remove_ssh_key_command(),
        accept_rewind_command()}},
      {"Models",
       {add_model_command(), models_command(), show_model_command(), switch_command(),
        model_config_command(), model_constraints_command(), set_model_constraints_command(),
        destroy_model_command()}},
      {"Users",
       {add_user_command(), users_command(), grant_command(), revoke_command(), add_token_command(),
        revoke_token_command(), remove_user_command(), login_command(), logout_command(),
        whoami_command(), audit_command()}},
      {"The controller",
       {bootstrap_command(), controller_command(), show_controller_command(), invite_command(),
        backup_command(), restore_command(), kill_controller_command()}},
      {"drover itself", {help_command(), completion_command(), version_command()}},
      {"", {as_root_command(), write_manuals_command()}},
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
