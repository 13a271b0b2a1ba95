#include "cli/input/consent.hpp"

#include "base/text.hpp"

namespace drover::cli {

Flag no_prompt_flag() {
  return {.names = "-y,--no-prompt", .help = "do not ask first"};
}

Flag force_flag() {
  return {.names = "--force", .help = "do not wait for hooks or agents"};
}

Flag no_wait_flag() {
  return {.names = "--no-wait", .help = "only with --force, which never waits"};
}

Flag destroy_storage_flag() {
  return {.names = "--destroy-storage", .help = "also destroy the storage, with its data"};
}

bool is_forced(const Arguments& arguments) {
  if (arguments.has("no-wait") && !arguments.has("force")) {
    throw Error(ErrorKind::invalid, "--no-wait needs --force");
  }
  return arguments.has("force");
}

Task<void> ask_to_remove(Invocation& call, std::vector<std::string> losses) {
  if (call.arguments.has("no-prompt")) co_return;
  call.console.print_error(printable(
      fmt::format("This will remove:\n{}Continue? [y/N] ", indented(join(losses, "\n"), "  - "))));
  const std::optional<std::string> answer = co_await call.console.read_line();
  const bool was_echoed = answer && call.console.input_is_terminal();
  if (!was_echoed) call.console.print_error("\n");
  if (!answer) {
    throw Error(ErrorKind::refused, "there was no answer, so nothing was removed")
        .with_hint("give --no-prompt to go ahead without being asked");
  }
  const std::string word = to_lower(trim(*answer));
  if (word != "y" && word != "yes") throw Error(ErrorKind::refused, "nothing was removed");
}

}  // namespace drover::cli
