#include "modules/checkout/git_tool.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

/// git gives this to a shell, so each of the call's words is quoted.
std::string git_ssh_command(const Arguments& args) {
  std::vector<std::string> words = data::split_like_shell(args.text("ssh_opts"));
  for (std::string& word : words) word = expand_path(word);
  if (args.flag("accept_hostkey")) words.insert(words.end(), {"-o", "StrictHostKeyChecking=no"});
  if (args.flag("accept_newhostkey")) {
    words.insert(words.end(), {"-o", "StrictHostKeyChecking=accept-new"});
  }
  words.insert(words.end(), {"-o", "BatchMode=yes"});
  if (const std::string& key = args.text("key_file"); !key.empty()) {
    words.insert(words.end(), {"-i", key, "-o", "IdentitiesOnly=yes"});
  }

  std::string command = "ssh";
  if (const char* program = std::getenv("GIT_SSH")) command = data::quote_like_shell(program);
  if (const char* given = std::getenv("GIT_SSH_COMMAND")) command = given;
  for (const std::string& word : words) command += ' ' + data::quote_like_shell(word);
  return command;
}

}  // namespace

GitTool::GitTool(Context& context, std::string directory) : context_(context) {
  const std::string& executable = context.args.text("executable");
  program_ = {.argv = {executable.empty() ? require_tool("git", "git")
                                          : find_program(executable).value_or(executable)},
              .directory = std::move(directory),
              .environment = {{"LC_ALL", "C"},
                              {"GIT_TERMINAL_PROMPT", "0"},
                              {"GIT_OPTIONAL_LOCKS", "0"},  // `status` is to write nothing.
                              {"GIT_SSH_COMMAND", git_ssh_command(context.args)}}};
}

ProgramOutput GitTool::attempt(const Words& words) const {
  Program program = program_;
  program.argv.insert(program.argv.end(), words.begin(), words.end());
  return run_program(program);
}

std::optional<std::string> GitTool::ask(const Words& words) const {
  const ProgramOutput output = attempt(words);
  if (output.status != 0) return std::nullopt;
  return std::string(without_line_ending(output.out));
}

std::string GitTool::run(std::string_view purpose, const Words& words) const {
  const ProgramOutput output = attempt(words);
  if (output.status == 0) return std::string(without_line_ending(output.out));
  context_.result.update({{"rc", output.status}, {"stdout", output.out}, {"stderr", output.err}});
  throw Error(ErrorKind::failed, "Failed to {}: {}", purpose, trim(output.err));
}

std::optional<std::string> GitTool::commit_of(const std::string& name) const {
  return ask({"rev-parse", "--quiet", "--verify", name + "^{commit}"});
}

}  // namespace drover::modules
