#include "modules/tuning/settings.hpp"

#include <algorithm>
#include <cerrno>

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

std::string single_line(std::string_view option, std::string_view text) {
  const std::string_view line = without_line_ending(text);
  if (line.find_first_of("\r\n") != line.npos || line.find('\0') != line.npos) {
    throw Error(ErrorKind::invalid, "{} must be one line of text", option);
  }
  return std::string(line);
}

std::string single_word(std::string_view option, const std::string& text) {
  const auto is_blank = [](unsigned char letter) { return letter <= ' '; };
  if (text.empty() || text.starts_with('-') || std::ranges::any_of(text, is_blank)) {
    throw Error(ErrorKind::invalid, "{} must be one word that does not start with '-', not {}",
                option, data::to_repr(text));
  }
  return text;
}

std::string read_settings(const std::string& path) {
  if (!target_status(path) && errno == ENOENT) return "";
  std::string text = read_file(path);
  text = without_bom(text);
  return text;
}

std::string text_of_lines(const std::vector<std::string>& lines) {
  return lines.empty() ? "" : join(lines, "\n") + '\n';
}

std::optional<std::string> save_settings(const std::string& path, std::string_view text,
                                         bool with_backup) {
  // A call of its own, since the module's options of these names may mean something else.
  Context writing{.args = Arguments("copy", {.options = with_writing_options({})},
                                    {{"backup", with_backup}, {"unsafe_writes", true}})};
  Attributes unchanged(writing);
  return install_file(writing, is_link(path) ? real_path(path) : path, content_of_bytes(text),
                      unchanged);
}

ProgramOutput try_settings_tool(std::vector<std::string> argv, std::string_view input) {
  return run_program({.argv = std::move(argv), .input = input, .environment = {{"LC_ALL", "C"}}});
}

ProgramOutput run_settings_tool(Context& context, const std::vector<std::string>& argv) {
  ProgramOutput output = try_settings_tool(argv);
  if (output.status == 0) return output;
  std::vector<std::string> quoted;
  for (const std::string& word : argv) quoted.push_back(data::quote_like_shell(word));
  context.result.set("cmd", join(quoted, " "));
  record_tool_output(context, output);
  throw settings_tool_error(base_name(argv.front()) + " failed", output);
}

void record_tool_output(Context& context, const ProgramOutput& output) {
  context.result.update({{"rc", output.status}, {"stdout", output.out}, {"stderr", output.err}});
}

Error settings_tool_error(std::string_view what, const ProgramOutput& output) {
  return with_hint_at_become({ErrorKind::failed, "{}: {}", what, trim(output.out + output.err)});
}

}  // namespace drover::modules
