#include "cli/cli.hpp"

#include <algorithm>

#include "async/loop.hpp"
#include "base/text.hpp"
#include "cli/catalogue.hpp"
#include "cli/input/parser.hpp"
#include "cli/output/help.hpp"
#include "cli/playbooks/argparse.hpp"
#include "cli/playbooks/commands.hpp"

namespace drover::cli {
namespace {

/// Lets the first word be a command's name in every case.
void spell_out_command(std::vector<std::string>& words) {
  if (words.empty()) words.emplace_back("help");
  if (words.front() == "-h" || words.front() == "--help") words.front() = "help";
  if (words.front() == "--version") words.front() = "version";
}

bool is_for_playbooks(const CommandSpec& command) {
  return command.name == "check" || std::ranges::any_of(ansible_programs, [&](const auto& entry) {
           return entry.second == command.name;
         });
}

controller::Home home_for(const CommandSpec& command, const Arguments& arguments) {
  // These keep no state, and must run where there is no $HOME, as in a service.
  const std::set<std::string> others{"remote", "help", "version", "completion", "write-manuals"};
  const bool is_stateless = is_for_playbooks(command) || others.contains(command.name);
  if (is_stateless) return controller::Home("/nonexistent");
  const std::optional<std::string> home = arguments.text("home");
  return home ? controller::Home(*home) : controller::Home::from_environment();
}

int execute(const CommandSpec& command, Arguments arguments, Console& console) {
  async::Loop loop;
  async::SystemClock clock;
  async::Worker tasks;
  const controller::Home home = home_for(command, arguments);
  std::string typed = "drover " + command.name;
  for (const std::string& operand : arguments.operands) {
    const std::size_t equals = operand.find('=');
    typed += " " + (equals == std::string::npos ? operand : operand.substr(0, equals) + "=...");
  }
  if (arguments.has("rollback")) typed += " --rollback";
  Invocation call{.arguments = std::move(arguments),
                  .home = home,
                  .console = console,
                  .clock = clock,
                  .tasks = tasks,
                  .typed = valid_utf8(typed)};
  try {
    loop.run(tasks.run(command.run(call)));
  } catch (const std::exception&) {
    const Error error = to_error(std::current_exception());
    if (is_for_playbooks(command) && error.kind() == ErrorKind::interrupted) {
      call.exit_status = exit_interrupted;
    }
    call.fail(error);
  }
  return call.exit_status;
}

}  // namespace

int run(std::vector<std::string> words, StandardFiles files, const std::string& program) {
  Console console(files);
  const bool is_ansible = ansible_programs.contains(program);
  if (is_ansible) words.insert(words.begin(), ansible_programs.at(program));
  spell_out_command(words);
  try {
    const CommandSpec& command = find_command(words.front());
    words.erase(words.begin());
    Arguments arguments = is_for_playbooks(command) ? parse_like_argparse(command, words)
                                                    : parse_arguments(command, words);
    if (program == "juju") arguments.flags[juju_name_key] = {program};
    if (is_ansible) arguments.flags[ansible_name_key] = {program};
    if (is_for_playbooks(command) && arguments.has("version")) {
      // Tools that start Ansible read its release from the first line.
      if (is_ansible) console.say("{} [core 2.20.3]", program);
      console.say("drover {}", DROVER_VERSION);
      return 0;
    }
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
