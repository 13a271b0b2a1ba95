// Commands, files and scripts on any host, with no model and no inventory.

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "async/descriptors.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/remote_target.hpp"
#include "remote/cleanup.hpp"
#include "remote/operations.hpp"
#include "remote/windows_text.hpp"
#include "remote/winrm/winrm_communicator.hpp"

namespace drover::cli {
namespace {

/// As with ssh, since the usual 1 is a common status of commands.
constexpr int exit_remote_failed = 255;
constexpr int exit_remote_interrupted = 128 + SIGINT;

using RemoteWords = std::vector<std::string>;

/// What is done once the host answers. It gives the exit status.
using RemoteWork = std::function<Task<int>(remote::Communicator&)>;

/// Unlike `Console::print`, a closed output is an error here, so that the host is tidied.
async::Streams streams_of_console(const Console& console) {
  const StandardFiles files = console.files();
  async::Streams streams{
      .output = [files](std::string_view bytes) { write_all(files.output, bytes); },
      .error = [&console](std::string_view bytes) { console.print_error(bytes); }};
  if (files.input >= 0) {
    streams.input = [files] { return read_some(files.input); };
    streams.input_ready = [files] { return async::readable(files.input); };
  }
  return streams;
}

RemoteWork remote_command_work(const Invocation& call, const remote::Target& target,
                               const RemoteWords& words) {
  const bool is_powershell = call.arguments.has("powershell");
  if (is_powershell && target.type != remote::CommunicatorType::winrm) {
    throw Error(ErrorKind::invalid, "--powershell is only for winrm:// targets");
  }
  return [&call, is_powershell, text = join(words, " ")](remote::Communicator& host) {
    async::Streams streams = streams_of_console(call.console);
    if (!is_powershell) return host.run(text, std::move(streams));
    return dynamic_cast<remote::WinrmCommunicator&>(host).run_powershell(text, std::move(streams));
  };
}

RemoteWork remote_upload_work(const RemoteWords& words) {
  const std::string& source = words[0];
  std::string destination = words[1];
  if (destination.empty()) throw Error(ErrorKind::invalid, "the destination is empty");
  if (fs::is_directory(source)) {
    return [source, destination](remote::Communicator& host) -> Task<int> {
      co_await host.upload_folder(destination, source);
      co_return 0;
    };
  }
  if (destination == ".") destination += '/';
  if (destination.ends_with('/') || destination.ends_with('\\')) {
    destination += fs::path(source).filename();
  }
  const auto file = std::make_shared<Descriptor>(open_file(source, O_RDONLY));
  const auto mode = static_cast<mode_t>(fs::status(source).permissions() & fs::perms::all);
  return [file, mode, destination](remote::Communicator& host) -> Task<int> {
    co_await host.upload(destination, [&] { return read_some(file->get()); }, mode);
    co_return 0;
  };
}

/// Where a script lies on the host, and the commands that run it and remove it.
struct RemoteScript {
  std::string path;
  std::string running;
  std::string removal;
};

RemoteScript posix_remote_script(const std::string& path, const RemoteWords& arguments) {
  std::string running = shell_quote(path.starts_with('/') ? path : "./" + path);
  for (const std::string& argument : arguments) running += " " + shell_quote(argument);
  return {path, running, "rm -f -- " + shell_quote(path)};
}

RemoteScript windows_remote_script(fs::path path, const fs::path& source,
                                   const RemoteWords& arguments) {
  path.replace_extension(source.extension());
  std::string native = path;
  std::ranges::replace(native, '/', '\\');
  if (native.find_first_of("%\"*?") != std::string::npos) {
    throw Error(ErrorKind::invalid, "a script's path on Windows cannot hold any of % \" * ?");
  }
  return {path, remote::windows_script_command(native, arguments),
          fmt::format("del /f /q \"{}\"", native)};
}

RemoteWork remote_script_work(const Invocation& call, const remote::Target& target,
                              const RemoteWords& words) {
  const bool is_windows = target.type == remote::CommunicatorType::winrm;
  const std::string& source = words[0];
  if (is_windows && !remote::is_powershell_file(source) && !remote::is_batch_file(source)) {
    throw Error(ErrorKind::invalid, "Windows cannot tell what runs {}", source)
        .with_hint("end its name in .ps1, .cmd or .bat");
  }
  return [&call, is_windows, source, text = read_file(source),
          arguments = RemoteWords(words.begin() + 1, words.end())](
             remote::Communicator& host) -> Task<int> {
    const RemoteScript script = is_windows
                                    ? windows_remote_script(host.script_path(), source, arguments)
                                    : posix_remote_script(host.script_path(), arguments);
    int status = 0;
    const auto run = [&]() -> Task<void> {
      status = co_await host.run(script.running, streams_of_console(call.console));
    };
    const auto remove = [&]() -> Task<void> { co_await remote::run_checked(host, script.removal); };
    co_await host.upload_script(script.path, text);
    co_await remote::cleaning_up_on_failure(run(), remove);
    if (const auto removed = co_await async::attempt(remove()); !removed.ok()) {
      call.console.remark("warning: {} is left on the host: {}", script.path,
                          removed.error().message());
    }
    co_return status;
  };
}

void check_remote_words(const Arguments& arguments) {
  const std::string& action = arguments.operands[0];
  const std::size_t count = arguments.operands.size();
  const std::map<std::string, std::string> usages{{"run", "TARGET -- COMMAND"},
                                                  {"script", "TARGET FILE [ARGUMENT...]"},
                                                  {"upload", "TARGET SOURCE DESTINATION"}};
  if (!usages.contains(action)) {
    throw Error(ErrorKind::invalid, "drover remote takes run, upload or script before its target");
  }
  if (action == "upload" ? count != 4 : count < 3) {
    throw Error(ErrorKind::invalid, "drover remote {} takes {}", action, usages.at(action));
  }
  for (const auto& [flag, owner] : {std::pair{"powershell", "run"}, {"script-path", "script"}}) {
    if (arguments.has(flag) && action != owner) {
      throw Error(ErrorKind::invalid, "--{} is only for drover remote {}", flag, owner);
    }
  }
}

/// Whatever can be wrong on this side is found here, before the wait for the host.
RemoteWork remote_work_of(const Invocation& call, const remote::Target& target) {
  const RemoteWords& operands = call.arguments.operands;
  const RemoteWords words(operands.begin() + 2, operands.end());
  if (operands[0] == "run") return remote_command_work(call, target, words);
  if (operands[0] == "script") return remote_script_work(call, target, words);
  return remote_upload_work(words);
}

/// A status here has 8 bits, and a failure on Windows must not become a success.
int status_for_this_host(const Console& console, int status) {
  if (status >= 0 && status <= 255) return status;
  console.remark("The command's status was {} ({:#x}).", status, static_cast<unsigned>(status));
  return std::max(status & 0xff, 1);
}

Task<void> run_remote(Invocation& call) {
  call.exit_status = exit_usage;
  check_remote_words(call.arguments);
  remote::Target target = remote_target_of(call, call.arguments.operands[1]);
  target.script_path = call.arguments.text("script-path");
  const RemoteWork work = remote_work_of(call, target);

  call.exit_status = exit_remote_failed;
  const std::unique_ptr<remote::Communicator> host = remote::make_communicator(target);
  const auto interruption = [&]() -> Task<void> {
    co_await async::interruption();
    call.exit_status = exit_remote_interrupted;
  };
  const auto report = [&](const Error& error, Duration wait) {
    call.console.remark("Trying again in {}: {}", format_duration(wait), error.message());
  };
  std::optional<int> status;
  const auto keep_status = [&]() -> Task<void> { status = co_await work(*host); };
  const auto connect_and_work = [&]() -> Task<void> {
    co_await remote::connect_patiently(call.clock, *host,
                                       {.on_failure = report, .interruption = interruption});
    co_await async::race(interruption(), keep_status());
    if (!status) throw Error(ErrorKind::interrupted, "interrupted");
  };
  auto outcome = co_await async::attempt(connect_and_work());
  co_await host->disconnect();
  outcome.value();
  call.exit_status = status_for_this_host(call.console, *status);
}

std::vector<Flag> flags_of_remote_command() {
  std::vector<Flag> flags = remote_target_flags();
  flags.push_back({.names = "--powershell", .help = "winrm: run COMMAND in PowerShell"});
  flags.push_back({.names = "--script-path",
                   .value = "PATH",
                   .help = "where a script lies while it runs; %RAND% becomes random text"});
  return flags;
}

}  // namespace

CommandSpec remote_command() {
  return {
      .name = "remote",
      .operands = {"run|upload|script TARGET ...", 1, any_number},
      .summary = "Run a command or a script on any host, or upload to it",
      .details =
          "TARGET is ssh://[USER@]HOST[:PORT], winrm://USER@HOST[:PORT] for HTTPS, or "
          "winrm+http://USER@HOST[:PORT]. A host that is still booting is waited for. The password "
          "may also be in DROVER_REMOTE_PASSWORD.\n"
          "`run TARGET -- COMMAND` joins the words with spaces, and gives them to /bin/sh or "
          "cmd.exe. `script TARGET FILE [ARGUMENT...]` uploads the file, runs it and removes it. "
          "Both pass on the input, the output and the exit status. If the host cannot be reached "
          "or is lost, the status is 255.\n"
          "`upload TARGET SOURCE DESTINATION` replaces a file, or copies a folder into "
          "DESTINATION. With a slash after it, a folder means its contents.",
      .examples = {"drover remote run ssh://admin@web1 -- uname -a",
                   "drover remote upload ssh://admin@web1 site/ /srv/www",
                   "drover remote script winrm://Administrator@win1 setup.ps1 --ca-file ca.pem"},
      .flags = flags_of_remote_command(),
      .run = run_remote};
}

}  // namespace drover::cli
