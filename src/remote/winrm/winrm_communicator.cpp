#include "remote/winrm/winrm_communicator.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "remote/cleanup.hpp"
#include "remote/scripts.hpp"
#include "remote/windows_text.hpp"
#include "remote/winrm/windows_upload.hpp"
#include "remote/winrm/winrm_shells.hpp"

namespace drover::remote {
namespace {

/// cmd.exe takes 8191, and WinRM puts `C:\Windows\system32\cmd.exe /C ` first.
constexpr std::size_t longest_cmd_line = 8160;

void check_cmd_line(const std::string& line) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' && letter != '\t'; };
  if (trim(line).empty()) throw Error(ErrorKind::invalid, "the command is empty");
  if (std::ranges::any_of(line, is_control)) {
    throw Error(ErrorKind::invalid, "cmd.exe takes no line break or other control character")
        .with_hint("join commands with &, or run them as a script");
  }
  if (const std::size_t length = to_utf16(line).size() / 2; length > longest_cmd_line) {
    throw Error(ErrorKind::limit, "the command has {} characters, and cmd.exe takes {}", length,
                longest_cmd_line)
        .with_hint("run it as a script");
  }
}

/// Reads exactly the script from the input, and leaves the rest to it. It has no `"` or `%`, which
/// cmd.exe would act on, and it does not name `$input`, or PowerShell would read the input itself.
/// Unlike -EncodedCommand, -Command writes errors as text, and as they happen.
std::string powershell_loader(std::size_t script_size) {
  const std::vector<std::string> steps{
      "$ProgressPreference = 'SilentlyContinue'",
      "$OutputEncoding = [Text.UTF8Encoding]::new($false)",
      "try { [Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding } catch {}",
      fmt::format("$droverSize = {}", script_size),
      "$droverText = [IO.BinaryReader]::new([Console]::OpenStandardInput()).ReadBytes($droverSize)",
      "if ($droverText.Length -ne $droverSize) { throw 'Only a part of the script arrived.' }",
      "$droverText = [Text.Encoding]::ASCII.GetString($droverText)",
      "$droverText = $OutputEncoding.GetString([Convert]::FromBase64String($droverText))",
      "try { $droverEnd = [ScriptBlock]::Create($droverText).Ast.EndBlock }"
      " catch { [Console]::Error.WriteLine($_.Exception.GetBaseException().Message); exit 1 }",
      // Nothing may follow a script's named blocks.
      "if ($droverEnd.Unnamed) { $droverText += [Environment]::NewLine * 2 +"
      " 'if (-not $?) { if ($global:LASTEXITCODE) { exit $global:LASTEXITCODE }; exit 1 }' }",
      ". ([ScriptBlock]::Create($droverText))"};
  return fmt::format(R"({} -Command "{}")", powershell_program, join(steps, "; "));
}

}  // namespace

WinrmCommunicator::WinrmCommunicator(WinrmTarget target, Duration timeout, std::string script_path)
    : shells_(std::make_unique<WinrmShells>(std::move(target))),
      timeout_(timeout),
      script_path_(std::move(script_path)) {}

WinrmCommunicator::~WinrmCommunicator() = default;

Task<void> WinrmCommunicator::connect() {
  auto opened = co_await async::attempt(shells_->open());
  if (opened.failed_with(ErrorKind::invalid) || opened.failed_with(ErrorKind::not_supported)) {
    throw Error(ErrorKind::denied, "{}", opened.error().message());
  }
  opened.value();
}

Task<void> WinrmCommunicator::disconnect() {
  return shells_->close();
}

std::string WinrmCommunicator::script_path() {
  return fill_script_path(script_path_, random_);
}

Task<int> WinrmCommunicator::run(std::string command, async::Streams streams) {
  check_cmd_line(command);
  co_return co_await shells_->run(std::move(command), std::move(streams));
}

Task<int> WinrmCommunicator::run_powershell(std::string script, async::Streams streams) {
  script = without_bom(script);
  if (valid_utf8(script) != script) throw Error(ErrorKind::invalid, "the script is not UTF-8");
  std::string unsent = to_base64(script + "\n");
  const std::string loader = powershell_loader(unsent.size());

  async::Streams joined = streams;
  joined.input = [&] {
    if (!unsent.empty()) return std::exchange(unsent, "");
    return streams.input ? streams.input() : "";
  };
  joined.input_ready = [&]() -> Task<void> {
    if (unsent.empty() && streams.input_ready) co_await streams.input_ready();
  };
  co_return co_await run(loader, std::move(joined));
}

Task<void> WinrmCommunicator::upload(std::string path, std::function<std::string()> content,
                                     mode_t /*mode*/) {
  WindowsUpload upload(".drover-" + random_.token());
  upload.add_file(std::move(path), std::move(content));
  co_await place(upload);
}

Task<void> WinrmCommunicator::upload_script(std::string path, std::string script) {
  std::string text = as_windows_script(path, std::move(script));
  return upload(std::move(path), async::input_of(std::move(text)), 0700);
}

Task<void> WinrmCommunicator::upload_folder(std::string destination, std::string source) {
  WindowsUpload upload(".drover-" + random_.token());
  upload.add_folder(destination, source);
  co_await place(upload);
}

Task<void> WinrmCommunicator::place(WindowsUpload& upload) {
  std::string complaint;
  int status = 0;
  const auto send = [&]() -> Task<void> {
    status = co_await run_powershell(upload.script(),
                                     {.input = [&] { return upload.next_piece(); },
                                      .error = [&](std::string_view more) { complaint += more; }});
  };
  co_await cleaning_up_on_failure(send(), [&]() -> Task<void> {
    const std::string script = upload.cleaning_script();
    if (!script.empty()) co_await run_powershell(script, {});
  });
  if (status != 0) throw Error(ErrorKind::failed, "cannot upload {}", valid_utf8(trim(complaint)));
}

}  // namespace drover::remote
