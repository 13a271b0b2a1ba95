#pragma once

// Text as Windows, cmd.exe and PowerShell read it.

#include <string>
#include <string_view>

namespace drover::remote {

/// A PowerShell string that holds exactly this text.
std::string powershell_quote(std::string_view text);

/// One argument in a program's command line, as its C runtime will take it apart. This does not
/// protect it from cmd.exe.
std::string windows_quote(std::string_view text);

/// A command line that cmd.exe passes on unchanged, whatever it holds but line breaks.
std::string cmd_escape(std::string_view command_line);

/// Little-endian. Throws `invalid` unless the text is UTF-8.
std::string to_utf16(std::string_view text);

/// A script in the encoding that its interpreter needs, which the ending of `path` chooses.
std::string as_windows_script(std::string_view path, std::string script);

}  // namespace drover::remote
