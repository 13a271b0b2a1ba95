#include "cli/playbooks/output/result_text.hpp"

#include <span>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/playbooks/output/unified_diff.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "data/readable_yaml.hpp"

namespace drover::cli {
namespace {

bool is_left_out(const std::string& key, const play::TaskEnded& ended, int verbosity) {
  if (key.starts_with("_ansible_")) return true;
  for (const char* shown_elsewhere :
       {"failed", "skipped", "warnings", "deprecations", "exception"}) {
    if (key == shown_elsewhere) return true;
  }
  if (key == "invocation" || key == "diff") return verbosity < 3;
  return key == "changed" && ended.task->action == "debug";
}

/// The lists of lines would only repeat the text, which YAML shows line by line.
std::string result_as_yaml(data::Dict result) {
  for (const std::string stream : {"stdout", "stderr"}) {
    const std::string lines = stream + "_lines";
    if (result.contains(stream) && result.contains(lines)) result.set(lines, "<omitted>");
  }
  return data::write_readable_yaml(std::move(result), 4);
}

std::string side_of_diff(const data::Value& side) {
  if (side.is_none()) return "";
  if (!side.is_dict()) return data::to_str(side);
  return data::write_json(side, {.indent = 4, .sort_keys = true}) + "\n";
}

Ink ink_of_diff_line(const std::string& line) {
  if (line.starts_with('+')) return Ink::green;
  if (line.starts_with('-')) return Ink::red;
  return line.starts_with("@@") ? Ink::cyan : Ink::plain;
}

std::vector<std::string> diff_lines(const data::Dict& diff, std::size_t context) {
  std::vector<std::string> lines;
  for (const auto& [prefix, file] : {std::pair("dst", "destination"), std::pair("src", "source")}) {
    if (diff.contains(std::string(prefix) + "_binary")) {
      lines.push_back(fmt::format("diff skipped: {} file appears to be binary", file));
    }
    if (const data::Value* size = diff.find(std::string(prefix) + "_larger")) {
      lines.push_back(
          fmt::format("diff skipped: {} file size is greater than {}", file, data::to_str(*size)));
    }
  }
  if (diff.contains("before") && diff.contains("after")) {
    const auto header = [&](const char* signs, const std::string& side) {
      const data::Value* name = diff.find(side + "_header");
      return fmt::format("{} {}{}", signs, side, name == nullptr ? "" : ": " + data::to_str(*name));
    };
    const std::vector<std::string> hunks =
        unified_diff(side_of_diff(diff.get("before")), side_of_diff(diff.get("after")), context);
    if (!hunks.empty()) {
      lines.insert(lines.end(), {header("---", "before"), header("+++", "after")});
      lines.insert(lines.end(), hunks.begin(), hunks.end());
      lines.emplace_back();
    }
  }
  if (const data::Value* prepared = diff.find("prepared")) lines.push_back(data::to_str(*prepared));
  return lines;
}

}  // namespace

data::Dict shown_part_of(const play::TaskEnded& ended, int verbosity) {
  const data::Value* message = ended.result.find("msg");
  if (ended.task->action == "debug" && message != nullptr) return {{"msg", *message}};
  data::Dict shown;
  for (const auto& [key, value] : ended.result) {
    if (!key.is_string() || !is_left_out(key.as_string(), ended, verbosity)) shown.set(key, value);
  }
  return shown;
}

std::string result_text(const data::Dict& result, bool is_spread, const DisplayOptions& options) {
  if (options.results_as_yaml) {
    std::string text = indented(result_as_yaml(result), "    ");
    text.pop_back();
    return "\n" + text;
  }
  return data::write_json(result, {.indent = is_spread ? std::optional(4) : std::nullopt,
                                   .sort_keys = true,
                                   .ascii_only = false});
}

void show_diff(Screen& screen, const play::TaskEnded& ended, const DisplayOptions& options) {
  const data::Value diffs = ended.result.get("diff");
  if (!ended.shows_diff || !data::is_truthy(ended.result.get("changed"))) return;
  // Each can take a tenth of a second, in which no other host is served.
  constexpr std::size_t most_shown = 100;
  const data::List all = diffs.is_list() ? diffs.as_list() : data::List(1, diffs);
  for (const data::Value& diff : std::span(all).first(std::min(all.size(), most_shown))) {
    if (!diff.is_dict()) continue;
    for (const std::string& line : diff_lines(diff.as_dict(), std::max(options.diff_context, 0))) {
      screen.line(screen.inked(line, ink_of_diff_line(line)));
    }
  }
  if (all.size() > most_shown) {
    screen.line(fmt::format("diff skipped: {} more", all.size() - most_shown));
  }
}

void show_printed(Screen& screen, const play::Printed& printed) {
  const bool is_error = printed.stream == play::Stream::errors;
  const std::string label =
      screen.inked(fmt::format("[{}{}] {}:", printed.host,
                               printed.delegate.empty() ? "" : " -> " + printed.delegate,
                               is_error ? "err" : "out"),
                   is_error ? Ink::purple : Ink::blue);
  for (const std::string& line : printed.lines) screen.aside(label + " " + printable(line));
}

data::Dict result_of_include(const play::Included& included) {
  data::Dict result{{"changed", false}, {"include_args", data::Dict()}};
  if (included.task->action == "include_role") {
    result.set("include_args", data::Dict{{"name", included.what}});
  } else {
    result.set("include", included.what);
  }
  return result;
}

data::Dict tally_fields(const play::Tally& tally, const char* failed_field) {
  return {{"ok", tally.ok},
          {"changed", tally.changed},
          {"unreachable", tally.unreachable},
          {failed_field, tally.failed},
          {"skipped", tally.skipped},
          {"rescued", tally.rescued},
          {"ignored", tally.ignored}};
}

Ink ink_of(play::Ending ending) {
  if (ending == play::Ending::ok) return Ink::green;
  if (ending == play::Ending::changed) return Ink::yellow;
  return ending == play::Ending::skipped ? Ink::cyan : Ink::red;
}

}  // namespace drover::cli
