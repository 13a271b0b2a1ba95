// The keys that may log in to the model's machines.

#include "wire/ssh_keys.hpp"

#include "base/text.hpp"
#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_ssh_keys(Invocation& call) {
  Connection model = co_await connect_to_model(call);
  const wire::client::Settings settings = co_await model.call(wire::client::model_config, {});
  for (const wire::SshKey& key :
       wire::parse_ssh_keys(settings.at(wire::ssh_keys_setting).value.as_string())) {
    call.console.say("{}", call.arguments.has("full")
                               ? key.line()
                               : trim(key.fingerprint() + " " + key.comment));
  }
}

Task<void> run_add_ssh_key(Invocation& call) {
  Connection model = co_await connect_to_model(call);
  co_await model.call(wire::client::change_ssh_keys,
                      {.added = join(call.arguments.operands, "\n")});
}

Task<void> run_remove_ssh_key(Invocation& call) {
  Connection model = co_await connect_to_model(call);
  co_await model.call(wire::client::change_ssh_keys, {.removed = call.arguments.operands});
}

}  // namespace

CommandSpec ssh_keys_command() {
  return {.name = "ssh-keys",
          .summary = "List the keys that may log in to the model's machines as root",
          .examples = {"drover ssh-keys"},
          .flags = {model_flag(), {.names = "--full", .help = "whole, in place of fingerprints"}},
          .run = run_ssh_keys};
}

CommandSpec add_ssh_key_command() {
  return {.name = "add-ssh-key",
          .operands = {"KEY...", 1, any_number},
          .summary = "Let keys log in to the model's machines as root",
          .details =
              "They serve an SSH server that a machine runs; `drover ssh` needs neither. A `plain` "
              "machine has no accounts of its own, and gets none.",
          .examples = {R"sh(drover add-ssh-key "$(cat ~/.ssh/id_ed25519.pub)")sh"},
          .flags = {model_flag()},
          .run = run_add_ssh_key};
}

CommandSpec remove_ssh_key_command() {
  return {.name = "remove-ssh-key",
          .operands = {"KEY|FINGERPRINT|COMMENT...", 1, any_number},
          .summary = "Take keys off the model's machines",
          .examples = {"drover remove-ssh-key me@laptop"},
          .flags = {model_flag()},
          .run = run_remove_ssh_key};
}

}  // namespace drover::cli
