// win_command, win_shell and script. Each comes to a program and the rest of its command line.

#include <span>

#include "base/text.hpp"
#include "play/actions/delivery.hpp"
#include "play/actions/script.hpp"
#include "play/actions/specs.hpp"
#include "play/actions/windows/catalog.hpp"
#include "remote/windows_text.hpp"

namespace drover::play::windows {

using actions::Step;
using actions::Work;
using data::Dict;
using modules::Arguments;
using modules::ArgumentSpec;

namespace {

struct CommandLine {
  std::string program;
  std::string words;
};

/// Windows takes the program up to the first space outside quotes, and knows no escapes there.
CommandLine split_command_line(const std::string& line) {
  CommandLine parts;
  bool is_quoted = false;
  std::size_t at = 0;
  for (; at < line.size(); ++at) {
    if (line[at] == '"')
      is_quoted = !is_quoted;
    else if (!is_quoted && std::isspace(static_cast<unsigned char>(line[at])))
      break;
    else
      parts.program += line[at];
  }
  parts.words = trim(line.substr(at));
  return parts;
}

CommandLine powershell_line(std::string program, std::string_view flags, const std::string& text) {
  // Otherwise, Windows PowerShell begins what it pipes to a program with a byte order mark.
  constexpr std::string_view preface =
      "[Console]::InputEncoding = [Text.UTF8Encoding]::new($false); ";
  return {.program = std::move(program),
          .words = fmt::format("-NonInteractive {}-Command {}", flags,
                               remote::windows_quote(std::string(preface) + text))};
}

/// The arguments of the host's `Invoke-Program`, and of its test for skipping.
Dict program_arguments(const Arguments& args, const CommandLine& line) {
  if (line.program.empty()) throw Error(ErrorKind::invalid, "no command given");
  const std::string whole = fmt::format("\"{}\" {}", line.program, line.words);
  if (whole.find('\0') != whole.npos)
    throw Error(ErrorKind::invalid, "a command cannot hold a NUL byte");
  constexpr std::size_t longest_line = 32766;
  if (const std::size_t length = remote::to_utf16(whole).size() / 2; length > longest_line) {
    throw Error(ErrorKind::limit, "the command line has {} characters, and Windows allows {}",
                length, longest_line)
        .with_hint("put the text in a file for 'script', or give the data as 'stdin'");
  }

  std::string input = args.text("stdin");
  if (!input.empty() && !input.ends_with('\n')) input += "\r\n";
  return {{"program", line.program},         {"words", line.words},
          {"stdin", std::move(input)},       {"encoding", args.value("output_encoding_override")},
          {"chdir", args.value("chdir")},    {"creates", args.value("creates")},
          {"removes", args.value("removes")}};
}

Work call_command(Step& step, const Arguments& args, const CommandLine& line, std::string shown) {
  Dict arguments = program_arguments(args, line);
  if (step.check_mode) {
    return Dict{{"skipped", true},
                {"msg", fmt::format("'{}' does not run in check mode", step.action)}};
  }
  arguments.set("cmd", std::move(shown));
  return step.call("command", std::move(arguments));
}

std::string free_form_of(const Arguments& args) {
  return trim(args.text(args.has("cmd") ? "cmd" : "_raw_params"));
}

ArgumentSpec with_program_options(ArgumentSpec spec) {
  for (const char* name :
       {"_raw_params", "cmd", "chdir", "creates", "removes", "stdin", "output_encoding_override"})
    spec.options.push_back({.name = name});
  return spec;
}

bool is_powershell_program(const std::string& program) {
  std::string name = to_lower(program.substr(program.find_last_of("\\/") + 1));
  if (name.ends_with(".exe")) name.erase(name.rfind('.'));
  return name == "powershell" || name == "pwsh";
}

}  // namespace

const ArgumentSpec& command_spec() {
  using enum modules::OptionType;
  static const ArgumentSpec spec =
      with_program_options({.options = {{.name = "argv", .type = list, .elements = string}},
                            .exclusive = {{"_raw_params", "cmd", "argv"}},
                            .one_of = {{"_raw_params", "cmd", "argv"}}});
  return spec;
}

Work command(Step& step) {
  const Arguments args = step.checked_by(command_spec());
  std::vector<std::string> words = args.texts("argv");
  if (words.empty()) {
    const std::string line = free_form_of(args);
    return call_command(step, args, split_command_line(line), line);
  }
  std::string program = words.front();
  for (std::string& word : words) word = remote::windows_quote(word);
  return call_command(step, args, {std::move(program), join(std::span(words).subspan(1), " ")},
                      join(words, " "));
}

const ArgumentSpec& shell_spec() {
  static const ArgumentSpec spec =
      with_program_options({.options = {{.name = "executable", .fallback = "powershell.exe"},
                                        {.name = "no_profile", .type = modules::OptionType::flag}},
                            .exclusive = {{"_raw_params", "cmd"}},
                            .one_of = {{"_raw_params", "cmd"}}});
  return spec;
}

Work shell(Step& step) {
  const Arguments args = step.checked_by(shell_spec());
  const std::string text = free_form_of(args);
  if (text.empty()) throw Error(ErrorKind::invalid, "no command given");
  const std::string& program = path_option(args, "executable");
  if (is_powershell_program(program)) {
    const std::string_view flags = args.flag("no_profile") ? "-NoProfile " : "";
    return call_command(step, args, powershell_line(program, flags, text), text);
  }
  if (args.flag("no_profile"))
    throw Error(ErrorKind::invalid, "'no_profile' is for PowerShell, and not for '{}'", program);
  return call_command(step, args, {program, "/c " + text}, text);
}

Work script(Step& step) {
  const Arguments args = step.checked_by(actions::script_spec());
  const auto [name, words] = actions::split_script_line(free_form_of(args));
  actions::Parcel parcel =
      parcel_of_file(step, find_source(step, "files", name), args.flag("decrypt"));
  if (step.check_mode && !args.has("creates") && !args.has("removes"))
    return Dict{{"skipped", true}, {"msg", "Check mode is not supported for this task."}};

  // Left to itself, PowerShell would make 1 of every status but 0.
  const std::string text = fmt::format(
      "& {} $env:DROVER_SCRIPT {}\n"
      "if (-not $?) {{ if ($LASTEXITCODE) {{ exit $LASTEXITCODE }}; exit 1 }}",
      args.text("executable"), words);
  Dict arguments = program_arguments(
      args, powershell_line("powershell.exe", "-NoProfile -ExecutionPolicy Bypass ", text));
  std::string content = parcel.bytes ? std::move(*parcel.bytes) : read_file(parcel.file);
  arguments.update({{"name", parcel.name},
                    {"remote_tmp", step.destination().route.remote_tmp},
                    {"_content", remote::as_windows_script(parcel.name, std::move(content))}});
  return step.call("script", std::move(arguments));
}

}  // namespace drover::play::windows
