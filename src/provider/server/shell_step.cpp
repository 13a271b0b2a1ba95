#include "provider/server/shell_step.hpp"

#include "base/text.hpp"

namespace drover::provider {

Task<ShellAnswers> run_shell_step(remote::Communicator& machine, std::string action,
                                  std::string script, std::string input) {
  std::string output;
  std::string complaint;
  const int status = co_await machine.run(
      std::move(script), {.input = async::input_of(std::move(input)),
                          .output = [&](std::string_view more) { output += more; },
                          .error = [&](std::string_view more) { complaint += more; }});
  if (status != 0) {
    const std::string said = valid_utf8(trim(complaint));
    throw Error(ErrorKind::failed, "cannot {}: {}", action,
                said.empty() ? fmt::format("the shell ended with status {}", status) : said);
  }
  ShellAnswers answers;
  for (const std::string& line : split(valid_utf8(output), '\n')) {
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos)
      answers[line.substr(0, equals)] = trim(line.substr(equals + 1));
  }
  co_return answers;
}

}  // namespace drover::provider
