#include "play/check/check.hpp"

#include <algorithm>

#include "cli/playbooks/check_report.hpp"
#include "cli/playbooks/commands.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/session.hpp"

namespace drover::cli {
namespace {

Task<void> run_check(Invocation& call) {
  settings::Settings settings = settings_of(call);
  if (settings.run_tags.empty()) settings.run_tags = {"all", "never"};
  // Plays with no hosts are checked too, and `group_by` may yet make their groups.
  settings.host_pattern_mismatch = "ignore";
  PlaybookSession session(call, settings, DisplayOptions::Style::tasks);
  const Arguments& arguments = call.arguments;
  if (arguments.has("limit")) session.targets("all");

  const play::check::Report report = play::check::check_playbooks(
      session.run_options(), {arguments.operands.begin(), arguments.operands.end()});
  if (arguments.text("format") == "json") {
    show_check_events(call.console, report);
  } else {
    show_check_report(call.console, report, settings.verbosity > 0);
  }
  using play::check::Finding;
  if (std::ranges::count(report.findings, play::check::Severity::error, &Finding::severity) > 0) {
    call.exit_status = exit_bad_playbook;
  }
  co_return;
}

std::vector<Flag> flags_of_check() {
  std::vector<Flag> flags = with_inventory_flags(
      {tags_flag(),
       skip_tags_flag(),
       {.names = "-c,--connection", .value = "TYPE", .help = "the one that the run will use"},
       {.names = "-M,--module-path",
        .value = "FOLDERS",
        .help = "look here first for Python modules",
        .repeats = true},
       {.names = "--format", .value = "FORMAT", .help = "text, or json for one event a line"}});
  std::erase_if(flags, [](const Flag& flag) { return flag.key() == "flush-cache"; });
  return flags;
}

}  // namespace

CommandSpec check_command() {
  return {.name = "check",
          .operands = {"PLAYBOOK...", 1, any_number},
          .summary = "Find the faults in playbooks, and what needs Python, reaching no host",
          .details =
              "An error fails any run that comes to it. A warning depends on what only a run "
              "knows, or on what is installed. The exit status is 4 if there is an error, and 0 "
              "if there are only warnings and notes.",
          .examples = {"drover check -i hosts site.yml",
                       "drover check -i hosts -e @secrets.yml --format json *.yml"},
          .flags = flags_of_check(),
          .run = run_check};
}

}  // namespace drover::cli
