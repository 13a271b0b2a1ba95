#include "agent/program.hpp"

#include <unistd.h>

#include <span>
#include "agent/agent.hpp"
#include "agent/link/known_controllers.hpp"
#include "agent/system/programs.hpp"
#include "agent/system/system_host.hpp"
#include "agent/system/tool_socket.hpp"
#include "agent/tools/command_line.hpp"
#include "agent/tools/toolbox.hpp"
#include "async/loop.hpp"
#include "base/digest.hpp"

namespace drover::agent {
namespace {

void be_agent(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && arguments[0] == check_flag) {
    return write_all(STDOUT_FILENO, check_answer);
  }
  if (arguments.size() != 1 || arguments[0].starts_with('-')) {
    throw Error(ErrorKind::invalid, "usage: drover-agent FOLDER")
        .with_hint("drover starts this program itself, on each of a model's machines");
  }
  const fs::path folder = arguments[0];
  Programs programs(folder);
  programs.hand_over();
  const auto config = decode<wire::AgentConfig>(read_file(folder / wire::agent_config_file));
  if (config.format != wire::AgentConfig().format) {
    throw Error(ErrorKind::not_supported, "{} has format {}, which this agent does not know",
                wire::agent_config_file, config.format);
  }
  async::Loop loop;
  async::SystemClock clock;
  SecureRandom random;
  SystemHost host(folder, random, config.owns_system);
  loop.run(run_agent({.config = config,
                      .clock = clock,
                      .random = random,
                      .host = host,
                      .controllers = known_controllers(clock, folder, config),
                      .programs = &programs}));
}

/// ops 2 learns a storage hook's id from this line of the help.
std::string storage_default(const Tool& tool) {
  return tool.name == "storage-get"
             ? fmt::format("-s  (= {})\n", current_environment()["JUJU_STORAGE_ID"])
             : "";
}

int be_juju_exec(std::vector<std::string> arguments) {
  if (!arguments.empty() && (arguments[0] == "-u" || arguments[0] == "--unit"))
    arguments.erase(arguments.begin());
  if (arguments.size() < 2) throw Error(ErrorKind::invalid, "usage: juju-exec [-u] UNIT COMMAND");
  const std::string command = join(std::span(arguments).subspan(1), " ");
  const auto result = from_json<wire::ExecResult>(
      call_agent({.tool = "juju-exec", .operands = {arguments[0], command}}));
  write_all(STDOUT_FILENO, from_base64(result.output));
  write_all(STDERR_FILENO, from_base64(result.error));
  return result.code;
}

void be_tool(const Tool& tool, const std::vector<std::string>& arguments) {
  ToolCall call = parse_tool_arguments(tool, arguments);
  if (call.flags.contains("help"))
    return write_all(STDOUT_FILENO, tool_help(tool) + storage_default(tool));

  if (const auto file = call.flags.extract("file")) {
    const std::string& path = file.mapped();
    call.settings = path == "-" ? parse_settings_file(read_to_end(STDIN_FILENO), "the input")
                                : parse_settings_file(read_file(path), path);
  }
  // A hook must not fail over what it logs.
  if (tool.name == charm_log_source) {
    for (std::string& word : call.operands) word = valid_utf8(word);
  }
  const auto output = call.flags.extract("output");
  const Json value = call_agent(call);
  const auto format = call.flags.extract("format");
  const std::string text = format_tool_output(value, format ? format.mapped() : "smart");
  if (output) return write_file(output.mapped(), text, tool.name == "secret-get" ? 0600 : 0644);
  write_all(STDOUT_FILENO, text);
}

}  // namespace

int run_program(const std::vector<std::string>& argv) {
  try {
    const std::string name = fs::path(argv.at(0)).filename();
    const std::vector<std::string> arguments(argv.begin() + 1, argv.end());
    if (name == "juju-exec") return be_juju_exec(arguments);
    const std::vector<std::string> tools = tool_names();
    if (std::ranges::find(tools, name) == tools.end()) {
      be_agent(arguments);
    } else {
      be_tool(tool_named(name), arguments);
    }
    return 0;
  } catch (const std::exception&) {
    // Charms look for "ERROR" and the message.
    const Error error = to_error(std::current_exception());
    const std::string place =
        error.place() ? fmt::format("{}, line {}: ", error.place()->file, error.place()->line) : "";
    fmt::print(stderr, "ERROR {}{}\n", place, error.message());
    if (!error.hint().empty()) fmt::print(stderr, "hint: {}\n", error.hint());
    return 1;
  }
}

}  // namespace drover::agent
