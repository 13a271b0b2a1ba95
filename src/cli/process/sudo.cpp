#include "cli/process/sudo.hpp"

#include <unistd.h>

#include "cli/process/report.hpp"
#include "provider/registry.hpp"

namespace drover::cli {
namespace {

std::vector<std::string> sudo_line(Invocation& call, const std::vector<std::string>& arguments) {
  call.console.remark("The {} provider needs root, so drover asks sudo.",
                      call.home.settings().value().provider);
  std::vector<std::string> words{"sudo", "--", own_program()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  words.insert(words.end(), {"--home", call.home.root()});
  return words;
}

Error no_root(const std::string& reason, const std::string& hint) {
  return Error(ErrorKind::not_supported, "cannot become root: {}", reason).with_hint("{}", hint);
}

}  // namespace

bool needs_sudo(const controller::Home& home) {
  return geteuid() != 0 && provider::needs_root(home.settings().value().provider);
}

void run_as_root(Invocation& call, const std::string& action, const std::string& hint) {
  // It stays in this session, since sudo asks for the password on the terminal.
  const Command command{.argv = sudo_line(call, {"as-root", action}), .own_session = false};
  Pipe report = make_pipe();
  pid_t sudo = 0;
  try {
    sudo =
        start_process(command, {.output = report.write.get(), .error = call.console.files().error});
  } catch (const Error& error) {
    throw no_root(error.message(), hint);
  }
  report.write = {};
  const int status = reap_process(sudo);  // The report is short enough to wait in the pipe.
  if (!receive_report(report.read.get())) {
    throw no_root(fmt::format("sudo ended with status {}", status), hint);
  }
}

void continue_as_root(Invocation& call, const std::vector<std::string>& arguments,
                      const std::string& hint) {
  std::vector<std::string> words = sudo_line(call, arguments);
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  throw no_root(errno_error("run sudo").message(), hint);
}

}  // namespace drover::cli
