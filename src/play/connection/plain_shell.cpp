#include "play/connection/plain_shell.hpp"

#include "base/random.hpp"
#include "base/text.hpp"
#include "play/connection/helper_program.hpp"
#include "play/connection/host_text.hpp"
#include "play/connection/raw_command.hpp"

namespace drover::play {
namespace {

struct ShellEnding {
  int status = 0;
  std::string errors;
};

Task<ShellEnding> run_in_plain_shell(Remote& remote, std::string command, std::string input,
                                     std::function<void(std::string_view)> sink) {
  // What the login shell's start-up files print comes before the mark, and is no part of a file.
  const std::string mark = SecureRandom().token();
  std::optional<std::string> before_mark = "";
  const auto take_output = [&](std::string_view piece) {
    if (!before_mark) return sink(piece);
    *before_mark += piece;
    const std::size_t found = before_mark->find(mark);
    if (found == std::string::npos) {
      before_mark->erase(0, before_mark->size() - std::min(before_mark->size(), mark.size()));
      return;
    }
    sink(std::string_view(*before_mark).substr(found + mark.size()));
    before_mark.reset();
  };

  // Another user may not be allowed in the folder where the login started.
  input.insert(0, as_script_line(fmt::format("printf %s {}; [ -r . ] || cd 2>/dev/null || cd /\n{}",
                                             mark, command)));
  ShellEnding ending;
  ending.status = co_await remote.run_raw(
      script_line_reader(),
      {.input = [&] { return std::exchange(input, ""); },
       .output = take_output,
       .error = [&](std::string_view piece) { keep_printed(ending.errors, piece); }});
  co_return ending;
}

void require_transfer(const ShellEnding& ending, std::string_view verb, const std::string& path) {
  if (ending.status == 0) return;
  throw Error(ErrorKind::failed, "cannot {} {} on the host: {}", verb, path,
              valid_utf8(trim(ending.errors)));
}

}  // namespace

Task<data::Dict> execute_by_shell(std::shared_ptr<Remote> remote, std::string command,
                                  std::string input) {
  std::string output;
  ShellEnding ending =
      co_await run_in_plain_shell(*remote, std::move(command), std::move(input),
                                  [&](std::string_view more) { keep_printed(output, more); });
  co_return data::Dict{{"status", ending.status},
                       {"output", std::move(output)},
                       {"error", std::move(ending.errors)}};
}

Task<void> put_by_shell(std::shared_ptr<Remote> remote, std::function<std::string()> content,
                        std::string path) {
  // A login's whole input waits in memory, so a large file takes several.
  constexpr std::size_t most_for_one_login = std::size_t{16} * 1024 * 1024;
  bool has_more = true;
  for (const char* redirection = ">"; has_more; redirection = ">>") {
    std::string part;
    while (has_more && part.size() < most_for_one_login) {
      const std::string piece = content();
      part += piece;
      has_more = !piece.empty();
    }
    std::string command = fmt::format("umask 077; cat {}{}", redirection, remote_path_word(path));
    const ShellEnding ending = co_await run_in_plain_shell(
        *remote, std::move(command), std::move(part), [](std::string_view) {});
    require_transfer(ending, "write", path);
  }
}

Task<void> fetch_by_shell(std::shared_ptr<Remote> remote, std::string path,
                          std::function<void(std::string_view)> sink) {
  const ShellEnding ending =
      co_await run_in_plain_shell(*remote, "cat <" + remote_path_word(path), "", std::move(sink));
  require_transfer(ending, "read", path);
}

}  // namespace drover::play
