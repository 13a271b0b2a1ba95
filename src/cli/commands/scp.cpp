#include <fcntl.h>

#include "cli/calls/connection.hpp"
#include "cli/calls/execution.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/remote_words.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

/// A path here, or "[user@]TARGET:PATH".
struct CopyEnd {
  explicit CopyEnd(const std::string& text) : path(text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos || text.starts_with('/') || text.starts_with('.')) return;
    login.emplace(text.substr(0, colon));
    path = colon + 1 == text.size() ? "." : text.substr(colon + 1);
  }

  /// The name that it has in the archive.
  std::string name() const {
    const fs::path whole = (fs::path(path) / "").lexically_normal().parent_path();
    return whole.has_filename() && whole.filename() != ".." ? whole.filename().string() : ".";
  }

  std::optional<RemoteLogin> login;
  std::string path;
};

std::string packing_script(const CopyEnd& from, bool recurses) {
  const std::string path = shell_quote(from.path);
  const std::string refusal =
      fmt::format("if [ -d {0} ]; then echo {0} is a folder: add -r >&2; exit 1; fi; ", path);
  return fmt::format(
      "{}cd -- {} && tar --create --dereference --file=- -- {}", recurses ? "" : refusal,
      from.name() == "." ? path : "\"$(dirname -- " + path + ")\"", shell_quote(from.name()));
}

/// Only the one name is taken from the archive, so the other end cannot choose what is written.
std::string unpacking_script(const CopyEnd& from, const CopyEnd& to) {
  return fmt::format(R"(staged=$(mktemp -d) && trap 'rm -rf "$staged"' EXIT && )"
                     R"(tar --extract --no-same-owner --file=- --directory="$staged" && )"
                     R"(cp --recursive --preserve=mode,timestamps -- "$staged"/{} {})",
                     shell_quote(from.name()), shell_quote(to.path));
}

Task<void> run_at_end(Connection& model, const CopyEnd& end, std::string script,
                      StandardFiles files) {
  int status = 0;
  if (end.login) {
    const std::string machine = find_host(co_await model.status(), end.login->target).id;
    status = co_await run_session(model, machine, end.login->wrap(script), files);
  } else {
    status =
        reap_process(start_process({.argv = {"sh", "-c", script}, .own_session = false}, files));
  }
  if (status != 0) throw Error(ErrorKind::failed, "the copy failed at {}", end.path);
}

Task<void> run_scp(Invocation& call) {
  std::vector<std::string> words = call.arguments.operands;
  const bool recurses = take_ssh_options(words) || call.arguments.has("recursive");
  if (words.size() != 2)
    throw Error(ErrorKind::invalid, "drover scp takes one source and one destination");
  const CopyEnd from(words[0]);
  const CopyEnd to(words[1]);
  if (!from.login && !to.login) {
    throw Error(ErrorKind::invalid, "neither path is on a machine")
        .with_hint("write one as web/0:PATH");
  }
  Connection model = co_await connect_to_model(call);
  const TemporaryFolder scratch;
  const fs::path archive = scratch.path() / "archive";
  const StandardFiles& own = call.console.files();
  const Descriptor written = open_file(archive, O_WRONLY | O_CREAT);
  co_await run_at_end(model, from, packing_script(from, recurses),
                      {.output = written.get(), .error = own.error});
  const Descriptor read = open_file(archive, O_RDONLY);
  co_await run_at_end(model, to, unpacking_script(from, to), {read.get(), own.output, own.error});
}

std::vector<Flag> scp_flags() {
  std::vector<Flag> flags = remote_flags();
  flags.push_back({.names = "-r,--recursive", .help = "copy a folder"});
  return flags;
}

}  // namespace

CommandSpec scp_command() {
  return {.name = "scp",
          .operands = {"SOURCE DESTINATION", 2, any_number},
          .summary = "Copy a file or folder to or from a machine",
          .details =
              "A path on a machine is written UNIT:PATH or MACHINE:PATH. Modes and times are kept, "
              "and links are followed.",
          .examples = {"drover scp ./site.tar web/0:/tmp/", "drover scp -r 3:/var/log/app ./logs"},
          .flags = scp_flags(),
          .run = run_scp};
}

}  // namespace drover::cli
