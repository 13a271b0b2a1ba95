#include "base/text.hpp"
#include "cli/playbooks/output/result_text.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"

namespace drover::cli {
namespace {

const char* adhoc_word(play::Ending ending) {
  if (ending == play::Ending::ok) return "SUCCESS";
  if (ending == play::Ending::changed) return "CHANGED";
  return ending == play::Ending::failed ? "FAILED" : "UNREACHABLE";
}

/// A command's output is shown as it is, not as JSON.
std::string command_outcome(const play::TaskEnded& ended, bool on_one_line) {
  const auto field = [&](std::string_view name) {
    const data::Value value = ended.result.get(name);
    const std::string text = value.is_none() ? "" : data::to_str(value);
    return on_one_line ? join(split(text, '\n'), "\\n") : text;
  };
  const std::string start = fmt::format("{} | {} | rc={}", ended.host, adhoc_word(ended.ending),
                                        ended.result.contains("rc") ? field("rc") : "-1");
  if (!on_one_line) return start + " >>\n" + field("stdout") + field("stderr") + field("msg");
  return start + " | (stdout) " + field("stdout") +
         (field("stderr").empty() ? "" : " (stderr) " + field("stderr"));
}

std::string adhoc_outcome(const play::TaskEnded& ended, const DisplayOptions& options) {
  if (ended.ending == play::Ending::skipped) return ended.host + " | SKIPPED";
  const bool on_one_line = options.style == DisplayOptions::Style::one_line;
  const std::string& action = ended.task->action;
  const bool is_command = action == "command" || action == "shell" || action == "raw" ||
                          action == "win_command" || action == "win_shell";
  const bool has_status =
      ended.result.contains("rc") || (ended.ending == play::Ending::failed && !on_one_line);
  if (is_command && has_status && !ended.result.contains("ansible_job_id")) {
    return command_outcome(ended, on_one_line);
  }
  const data::Dict result = shown_part_of(ended, options.verbosity);
  const bool is_good = ended.ending == play::Ending::ok || ended.ending == play::Ending::changed;
  const data::JsonStyle compact{
      .sort_keys = true, .ascii_only = false, .separators = {{",", ": "}}};
  return fmt::format(
      "{} | {}{} => {}", ended.host, adhoc_word(ended.ending), is_good ? "" : "!",
      on_one_line ? data::write_json(result, compact) : result_text(result, true, options));
}

}  // namespace

EventShower adhoc_lines_on(Screen& screen, const DisplayOptions& options) {
  return [&screen, &options](const play::Event& event) {
    if (const auto* printed = std::get_if<play::Printed>(&event)) show_printed(screen, *printed);
    const auto* ended = std::get_if<play::TaskEnded>(&event);
    if (ended == nullptr || ended->item_label) return;
    show_diff(screen, *ended, options);
    screen.line(screen.inked(adhoc_outcome(*ended, options), ink_of(ended->ending)));
  };
}

}  // namespace drover::cli
