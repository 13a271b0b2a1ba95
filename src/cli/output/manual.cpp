#include "cli/output/manual.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"

namespace drover::cli {
namespace {

/// A line of plain text. Dashes and quotes stay those that a shell takes.
std::string roff_line(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  boost::replace_all(text, "`", "\\(ga");
  boost::replace_all(text, "~", "\\(ti");
  return (text.starts_with('.') ? "\\&" : "") + text + "\n";
}

std::string roff_item(const std::string& term, const std::string& meaning) {
  return ".TP\n.B\n" + roff_line(term) + roff_line(meaning);
}

std::string roff_heading(const std::string& name, const std::string& summary,
                         const std::string& usage) {
  return fmt::format(".TH {} 1 \"\" \"drover {}\"\n.SH NAME\n{}.SH SYNOPSIS\n{}", to_upper(name),
                     DROVER_VERSION, roff_line(name + " - " + summary), roff_line(usage));
}

}  // namespace

std::string overview_manual(const std::vector<CommandGroup>& groups) {
  std::string page = roff_heading("drover", "bring services up on machines and keep them so",
                                  "drover COMMAND [flags] [arguments]");
  page += ".SH DESCRIPTION\n" +
          roff_line(
              "`drover up` runs a live model from a bundle in Juju's format. `drover play` runs "
              "Ansible's playbooks as they are. Each command has a page, such as drover-up(1), and "
              "the manual is in share/doc/drover.");
  page += ".SH COMMANDS\n";
  for (const CommandGroup& group : groups) {
    if (group.title.empty()) continue;
    page += ".SS " + roff_line(group.title);
    for (const CommandSpec& command : group.commands) {
      page += roff_item(command.name, command.summary + ".");
    }
  }
  return page + ".SH ENVIRONMENT\n" +
         roff_item("DROVER_HOME", "The folder with all state. By default ~/.local/state/drover.") +
         roff_item("DROVER_MODEL", "The model, in place of the one last switched to.") +
         roff_item("NO_COLOR", "If set, output has no colour, even on a terminal.");
}

std::string command_manual(const CommandSpec& command) {
  std::string page = roff_heading("drover-" + command.name, command.summary, command.usage());
  page += ".SH DESCRIPTION\n" + roff_line(command.summary + ".");
  for (const std::string& paragraph : split(command.details, '\n')) {
    if (!paragraph.empty()) page += ".PP\n" + roff_line(paragraph);
  }
  std::string flags;
  for (const Flag& flag : command.flags) {
    if (!flag.help.empty()) flags += roff_item(flag.usage(), flag.help);
  }
  if (!flags.empty()) page += ".SH OPTIONS\n" + flags;
  page += ".SH EXAMPLES\n.nf\n";
  for (const std::string& example : command.examples) page += roff_line(example);
  page += ".fi\n";
  if (!command.aliases.empty()) page += ".SH ALIASES\n" + roff_line(join(command.aliases, ", "));
  return page + ".SH SEE ALSO\n.BR drover (1)\n";
}

}  // namespace drover::cli
