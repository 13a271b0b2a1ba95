#include "cli/output/help.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/output/table.hpp"

namespace drover::cli {
namespace {

std::string wrapped(const std::string& paragraph) {
  constexpr std::size_t width = 80;
  std::vector<std::string> lines;
  for (const std::string& word : split(paragraph, ' ')) {
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.push_back(word);
    } else {
      lines.back() += " " + word;
    }
  }
  return join(lines, "\n") + "\n";
}

std::string flags_help(const std::vector<Flag>& flags) {
  std::vector<Row> rows;
  for (const Flag& flag : flags) {
    if (!flag.help.empty()) rows.push_back({flag.usage(), flag.help});
  }
  return rows.empty() ? "" : "\nFlags:\n" + indented(render_table(rows), "  ");
}

}  // namespace

std::string overview_help(const std::vector<CommandGroup>& groups) {
  std::string text =
      "drover brings services up on machines and keeps them so.\n\n"
      "Usage: drover COMMAND [flags] [arguments]\n";
  std::size_t width = 0;
  for (const CommandGroup& group : groups) {
    for (const CommandSpec& command : group.commands) width = std::max(width, command.name.size());
  }
  for (const CommandGroup& group : groups) {
    if (group.title.empty()) continue;
    text += fmt::format("\n{}:\n", group.title);
    for (const CommandSpec& command : group.commands) {
      text += fmt::format("  {:{}}  {}\n", command.name, width, command.summary);
    }
  }
  return text + "\nStart with `drover up BUNDLE`. `drover help COMMAND` tells more.\n";
}

std::string command_help(const CommandSpec& command) {
  std::string text = fmt::format("Usage: {}\n\n{}.\n", command.usage(), command.summary);
  if (!command.details.empty()) {
    for (const std::string& paragraph : split(command.details, '\n')) {
      text += "\n" + wrapped(paragraph);
    }
  }
  text += flags_help(command.flags);
  text += "\nExamples:\n" + indented(join(command.examples, "\n"), "  ");
  if (!command.aliases.empty()) text += fmt::format("\nAliases: {}\n", join(command.aliases, ", "));
  return text;
}

}  // namespace drover::cli
