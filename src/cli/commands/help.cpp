#include "cli/output/help.hpp"
#include "cli/catalogue.hpp"
#include "cli/commands/commands.hpp"

namespace drover::cli {
namespace {

Task<void> run_help(Invocation& call) {
  const std::vector<std::string>& topic = call.arguments.operands;
  const bool is_general = topic.empty() || topic[0] == "commands";
  call.console.print(is_general ? overview_help() : command_help(find_command(topic[0])));
  co_return;
}

}  // namespace

CommandSpec help_command() {
  return {.name = "help",
          .operands = {"[COMMAND]", 0, 1},
          .summary = "List the commands, or explain one",
          .examples = {"drover help up"},
          .run = run_help};
}

}  // namespace drover::cli
