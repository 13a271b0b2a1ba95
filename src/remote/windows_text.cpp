#include "remote/windows_text.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::remote {

std::string powershell_quote(std::string_view text) {
  std::string quoted(text);
  // PowerShell also ends a string at a typographer's quote.
  for (const std::string quote : {"'", "\u2018", "\u2019", "\u201A", "\u201B"}) {
    boost::replace_all(quoted, quote, quote + quote);
  }
  return "'" + quoted + "'";
}

std::string windows_quote(std::string_view text) {
  if (!text.empty() && text.find_first_of(" \t\n\v\"") == std::string_view::npos) {
    return std::string(text);
  }
  // Backslashes are escapes only before a quote.
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : text) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::string cmd_escape(std::string_view command_line) {
  constexpr std::string_view special = "()%!^\"<>&|";
  std::string escaped;
  for (const char letter : command_line) {
    if (special.find(letter) != std::string_view::npos) escaped += '^';
    escaped += letter;
  }
  return escaped;
}

std::string to_utf16(std::string_view text) {
  if (valid_utf8(text) != text) throw Error(ErrorKind::invalid, "text for Windows must be UTF-8");
  std::string bytes;
  for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(std::string(text))) {
    bytes += static_cast<char>(unit & 0xffU);
    bytes += static_cast<char>(unit >> 8U);
  }
  return bytes;
}

bool is_batch_file(std::string_view path) {
  const std::string name = to_lower(path);
  return name.ends_with(".cmd") || name.ends_with(".bat");
}

bool is_powershell_file(std::string_view path) {
  return to_lower(path).ends_with(".ps1");
}

std::string as_windows_script(std::string_view path, std::string script) {
  const bool is_utf8 = valid_utf8(script) == script;
  // Without the mark, Windows PowerShell reads a file in the system's old code page.
  if (is_powershell_file(path) && is_utf8 && !script.starts_with(byte_order_mark)) {
    script.insert(0, byte_order_mark);
  }
  // cmd.exe takes the mark as part of the first command, and misses labels in lines without CR.
  if (is_batch_file(path)) {
    script = without_bom(script);
    boost::replace_all(script, "\r\n", "\n");
    boost::replace_all(script, "\n", "\r\n");
  }
  return script;
}

std::string windows_script_command(const std::string& path,
                                   const std::vector<std::string>& arguments) {
  std::vector<std::string> words{path};
  words.insert(words.end(), arguments.begin(), arguments.end());
  if (is_powershell_file(path)) {
    std::ranges::transform(words, words.begin(), windows_quote);
    return cmd_escape(fmt::format("{} -File {}", powershell_program, join(words, " ")));
  }
  for (std::string& word : words) {
    if (word.find_first_of("%!^\"<>&|") != std::string::npos) {
      throw Error(ErrorKind::invalid, "cmd.exe cannot pass '{}' to a batch file unchanged", word)
          .with_hint("use a .ps1 script, or give it the text on its input");
    }
    if (word.empty() || word.find_first_of(" \t,;=()") != std::string::npos) {
      word = fmt::format("\"{}\"", word);
    }
  }
  return "call " + join(words, " ");
}

}  // namespace drover::remote
