#include <algorithm>

#include "base/text.hpp"
#include "cli/playbooks/argparse.hpp"
#include "cli/playbooks/commands.hpp"
#include "cli/playbooks/vault_command.hpp"
#include "cli/playbooks/vault_flags.hpp"

namespace drover::cli {
namespace {

/// A flag that the action would pass over is a misuse.
void check_vault_action(const Arguments& arguments) {
  const std::map<std::string, std::vector<std::string>> actions{
      {"create", {"encrypt-vault-id", "skip-tty-check"}},
      {"decrypt", {"output"}},
      {"edit", {"encrypt-vault-id"}},
      {"encrypt", {"encrypt-vault-id", "output"}},
      {"encrypt_string",
       {"encrypt-vault-id", "output", "name", "stdin-name", "prompt", "show-input"}},
      {"rekey", {"encrypt-vault-id", "new-vault-id", "new-vault-password-file"}},
      {"view", {}}};
  const std::string& action = arguments.operands.front();
  if (!actions.contains(action)) {
    throw Error(ErrorKind::invalid, "there is no vault action '{}'", action)
        .with_nearest(action, keys_of(actions));
  }
  for (const auto& other : actions) {
    for (const std::string& flag : other.second) {
      if (!arguments.has(flag) || std::ranges::count(actions.at(action), flag) > 0) continue;
      throw Error(ErrorKind::invalid, "{} does not take --{}", action, flag);
    }
  }
  arguments.allow_one_of({"new-vault-id", "new-vault-password-file"});
}

VaultRequest vault_request_of(const Arguments& arguments, const settings::Settings& settings) {
  const auto last = [&](const std::string& flag, const std::string& otherwise = "") {
    return arguments.has(flag) ? arguments.values(flag).back() : otherwise;
  };
  return {.action = arguments.operands.front(),
          .arguments = {arguments.operands.begin() + 1, arguments.operands.end()},
          .sources = vault_sources_of(arguments, settings),
          .output = last("output"),
          .encrypt_id = last("encrypt-vault-id", settings.vault_encrypt_identity),
          .new_id = last("new-vault-id"),
          .new_password_file = last("new-vault-password-file"),
          .skips_tty_check = arguments.has("skip-tty-check"),
          .names = arguments.values("name"),
          .stdin_name = last("stdin-name"),
          .prompts = arguments.has("prompt"),
          .shows_input = arguments.has("show-input"),
          .salt = settings.vault_encrypt_salt,
          .editor = settings.editor,
          .pager = settings.pager};
}

Task<void> run_vault(Invocation& call) {
  call.exit_status = exit_usage;
  check_vault_action(call.arguments);
  call.exit_status = 0;

  const data::Warn warn = [&](const std::string& text) {
    call.console.remark("[WARNING]: {}", text);
  };
  const settings::Settings settings =
      settings::load_settings(current_environment(), call.arguments.has(ansible_name_key), warn);
  call.exit_status =
      run_vault_command(vault_request_of(call.arguments, settings), warn, call.console.files());
  co_return;
}

}  // namespace

CommandSpec vault_command() {
  std::vector<Flag> flags = vault_secret_flags();
  flags.insert(
      flags.end(),
      {{.names = "--encrypt-vault-id",
        .value = "LABEL",
        .help = "which of several passwords encrypts"},
       {.names = "--output",
        .value = "FILE",
        .help = "write here, and leave the input; - is the standard output"},
       {.names = "--new-vault-id", .value = "[LABEL@]SOURCE", .help = "rekey: the new password"},
       {.names = "--new-vault-password-file",
        .value = "FILE",
        .help = "rekey: the new password's file or script"},
       {.names = "--skip-tty-check", .help = "create: start the editor even without a terminal"},
       {.names = "-n,--name",
        .value = "NAME",
        .help = "encrypt_string: the next text's variable",
        .repeats = true},
       {.names = "--stdin-name",
        .value = "NAME",
        .help = "encrypt_string: the standard input's variable"},
       {.names = "-p,--prompt", .help = "encrypt_string: ask for the text"},
       {.names = "--show-input", .help = "encrypt_string: show the text as it is typed"},
       {.names = "-v,--verbose", .repeats = true}});
  return {
      .name = "vault",
      .operands = {"ACTION [FILE...]", 1, any_number},
      .summary = "Encrypt and decrypt files and values, as ansible-vault does",
      .details =
          "ACTION is create, edit, view, encrypt, decrypt, rekey or encrypt_string. With no file, "
          "encrypt, decrypt and encrypt_string read the standard input.",
      .examples = {"drover vault edit group_vars/all/vault.yml",
                   "drover vault encrypt_string --vault-id prod@prompt --stdin-name db_password"},
      .flags = std::move(flags),
      .run = run_vault};
}

}  // namespace drover::cli
