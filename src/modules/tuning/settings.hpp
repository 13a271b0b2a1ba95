#pragma once

#include "modules/module.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

// What the modules for a host's settings share: their files of lines, and their tools.

/// The text without the newline that a YAML block leaves at its end. Throws if it has another.
std::string single_line(std::string_view option, std::string_view text);

/// The text, if a tool would take it for one operand and a file for one field. Otherwise throws.
std::string single_word(std::string_view option, const std::string& text);

/// Without a byte order mark. Empty for a missing file, but one that cannot be read throws.
std::string read_settings(const std::string& path);

/// Ends each line with LF.
std::string text_of_lines(const std::vector<std::string>& lines);

/// Replaces the file, or what a link there leads to, in one step, and keeps its owner and mode. A
/// file that a container has mounted is written in place. Returns the backup's path.
std::optional<std::string> save_settings(const std::string& path, std::string_view text,
                                         bool with_backup = false);

/// Runs the tool with English messages.
ProgramOutput try_settings_tool(std::vector<std::string> argv, std::string_view input = {});

/// As `try_settings_tool`, but a failure fails the call, with `cmd`, `rc`, `stdout` and `stderr`.
ProgramOutput run_settings_tool(Context& context, const std::vector<std::string>& argv);

/// Puts `rc`, `stdout` and `stderr` in the result.
void record_tool_output(Context& context, const ProgramOutput& output);

/// "WHAT: all that the tool said", with a hint at `become` if this process is not root's.
Error settings_tool_error(std::string_view what, const ProgramOutput& output);

}  // namespace drover::modules
