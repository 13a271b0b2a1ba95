#include "cli/cli.hpp"

#include "async/loop.hpp"
#include "cli/catalogue.hpp"
#include "cli/input/parser.hpp"
#include "cli/output/help.hpp"

namespace drover::cli {
namespace {

/// Lets the first word be a command's name in every case.
void spell_out_command(std::vector<std::string>& words) {
  if (words.empty()) words.emplace_back("help");
  if (words.front() == "-h" || words.front() == "--help") words.front() = "help";
  if (words.front() == "--version") words.front() = "version";
}

int execute(const CommandSpec& command, Arguments arguments, Console& console) {
  async::Loop loop;
  async::SystemClock clock;
  async::Worker tasks;
  const std::optional<std::string> home = arguments.text("home");
  Invocation call{.arguments = std::move(arguments),
                  .home = home ? controller::Home(*home) : controller::Home::from_environment(),
                  .console = console,
                  .clock = clock,
                  .tasks = tasks};
  try {
    loop.run(tasks.run(command.run(call)));
  } catch (const std::exception&) {
    call.fail(to_error(std::current_exception()));
  }
  return call.exit_status;
}

}  // namespace

int run(std::vector<std::string> words, StandardFiles files) {
  Console console(files);
  spell_out_command(words);
  try {
    const CommandSpec& command = find_command(words.front());
    Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
    if (arguments.has("help")) {
      console.print(command_help(command));
      return 0;
    }
    return execute(command, std::move(arguments), console);
  } catch (const std::exception&) {
    console.print_error(printable(to_error(std::current_exception()).render()));
    return exit_usage;
  }
}

}  // namespace drover::cli
