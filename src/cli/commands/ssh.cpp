#include "cli/calls/connection.hpp"
#include "cli/calls/execution.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/remote_words.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

Task<void> run_ssh(Invocation& call) {
  const RemoteLogin login(call.arguments.operands[0]);
  std::vector<std::string> words(call.arguments.operands.begin() + 1,
                                 call.arguments.operands.end());
  take_ssh_options(words);
  Connection model = co_await connect_to_model(call);
  const std::string machine = find_host(co_await model.status(), login.target).id;
  const std::string shell = call.console.input_is_terminal() ? "exec bash -i" : "exec bash";
  call.exit_status = co_await run_session(
      model, machine, login.wrap(words.empty() ? shell : join(words, " ")), call.console.files());
}

}  // namespace

CommandSpec ssh_command() {
  return {.name = "ssh",
          .operands = {"[USER@]UNIT|MACHINE [COMMAND...]", 1, any_number, true},
          .summary = "Run a command on a machine, with this input and output",
          .details =
              "The machine's agent runs it, so it needs no key and no sshd. There is no terminal "
              "at the other end. Unlike `drover exec --unit`, it does not wait for hooks, and has "
              "no hook tools.",
          .examples = {"drover ssh web/0 journalctl -f"},
          .flags = remote_flags(),
          .run = run_ssh};
}

}  // namespace drover::cli
