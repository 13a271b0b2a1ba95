#pragma once

// Text as Windows, cmd.exe and PowerShell read it.

#include <string>
#include <string_view>
#include <vector>

namespace drover::remote {

/// Windows PowerShell, set up so that nothing on the host makes it wait, print or refuse.
constexpr std::string_view powershell_program =
    "powershell.exe -NoProfile -NonInteractive -ExecutionPolicy Bypass";

/// A PowerShell string that holds exactly this text.
std::string powershell_quote(std::string_view text);

/// One argument in a program's command line, as its C runtime will take it apart. This does not
/// protect it from cmd.exe.
std::string windows_quote(std::string_view text);

/// A command line that cmd.exe passes on unchanged, whatever it holds but line breaks.
std::string cmd_escape(std::string_view command_line);

/// Little-endian. Throws `invalid` unless the text is UTF-8.
std::string to_utf16(std::string_view text);

bool is_batch_file(std::string_view path);
bool is_powershell_file(std::string_view path);

/// A script in the encoding that its interpreter needs, which the ending of `path` chooses.
std::string as_windows_script(std::string_view path, std::string script);

/// The line of cmd.exe that runs a PowerShell or batch file.
std::string windows_script_command(const std::string& path,
                                   const std::vector<std::string>& arguments);

}  // namespace drover::remote
