#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/editing.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

/// Tells the lines that `regexp` or `search_string` picks.
class LineSearch {
 public:
  explicit LineSearch(const Arguments& args) : literal_(args.text_if_given("search_string")) {
    if (args.has("regexp")) regex_.emplace(args.text("regexp"));
  }

  bool is_given() const { return regex_ || literal_; }

  bool picks(const std::string& line) const {
    if (regex_) return regex_->search(line).has_value();
    return literal_ && line.find(*literal_) != line.npos;
  }

 private:
  std::optional<data::Regex> regex_;
  std::optional<std::string> literal_;
};

struct LinePlace {
  std::size_t index = 0;
  enum class Kind { picked, same_text, gap } kind = Kind::gap;
};

/// The line to replace, or else the gap to insert in.
LinePlace place_for_line(const Arguments& args, const std::vector<std::string>& lines) {
  const bool takes_first = args.flag("firstmatch");
  const LineSearch search(args);
  std::optional<LinePlace> found;
  for (std::size_t at = 0; at < lines.size() && !(found && takes_first); ++at) {
    if (search.picks(lines[at])) found = {at, LinePlace::Kind::picked};
  }
  if (found) return *found;

  const bool is_before = args.has("insertbefore");
  const std::string& anchor = args.text(is_before ? "insertbefore" : "insertafter");
  std::optional<data::Regex> anchor_regex;
  if (!anchor.empty() && anchor != "BOF" && (is_before || anchor != "EOF")) {
    anchor_regex.emplace(anchor);
  }
  const std::string& line = args.text("line");
  LinePlace gap{anchor == "BOF" ? 0 : lines.size(), LinePlace::Kind::gap};
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (without_line_ending(lines[at]) == line) {
      found = {at, LinePlace::Kind::same_text};
    } else if (anchor_regex && anchor_regex->search(lines[at])) {
      gap.index = is_before ? at : at + 1;
      if (takes_first) break;
    }
  }
  return found.value_or(gap);
}

/// Returns what it did, if anything.
std::string put_line(const Arguments& args, std::vector<std::string>& lines) {
  const LinePlace place = place_for_line(args, lines);
  std::string line = args.text("line");
  if (place.kind == LinePlace::Kind::gap) {
    if (args.flag("backrefs")) return "";
    // A search that ends at the first anchor has not seen the line after it.
    if (place.index < lines.size() && without_line_ending(lines[place.index]) == line) return "";
    if (place.index > 0 && !lines[place.index - 1].ends_with('\n')) lines[place.index - 1] += '\n';
    lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(place.index), line + '\n');
    return "line added";
  }
  std::string& old = lines[place.index];
  if (args.flag("backrefs") && place.kind == LinePlace::Kind::picked) {
    const data::Regex regex(args.text("regexp"));
    if (const auto match = regex.search(old)) line = regex.expand(*match, line);
  }
  if (!line.ends_with('\n')) line += '\n';
  if (old == line) return "";
  old = line;
  return "line replaced";
}

std::size_t remove_lines(const Arguments& args, std::vector<std::string>& lines) {
  const LineSearch search(args);
  return std::erase_if(lines, [&](const std::string& line) {
    return search.is_given() ? search.picks(line) : without_line_ending(line) == args.text("line");
  });
}

void check_line_arguments(Context& context) {
  const Arguments& args = context.args;
  if (args.text("state") == "absent") {
    if (!args.has("line") && !args.has("regexp") && !args.has("search_string")) {
      throw Error(ErrorKind::invalid,
                  "one of line, search_string, or regexp is required with state=absent");
    }
  } else if (args.flag("backrefs") && !args.has("regexp")) {
    throw Error(ErrorKind::invalid, "regexp is required with backrefs=true");
  } else if (!args.has("line")) {
    throw Error(ErrorKind::invalid, "line is required with state=present");
  }

  // Playbooks match on the whole of these warnings.
  constexpr std::string_view danger =
      "is an empty string, which will match every line in the file. This may have unintended "
      "consequences, such as replacing the last line in the file rather than appending.";
  if (args.text_if_given("regexp") == "") {
    context.warnings.emplace_back(
        fmt::format("The regular expression {} If this is desired, use '^' to match every line in "
                    "the file and avoid this warning.",
                    danger));
  } else if (args.text_if_given("search_string") == "") {
    context.warnings.emplace_back(fmt::format("The search string {}", danger));
  }
}

void run_lineinfile(Context& context) {
  const Arguments& args = context.args;
  EditedFile file(context, EditedFile::LineEndings::made_lf);
  check_line_arguments(context);
  std::vector<std::string> lines = whole_lines(file.text());
  std::string message;
  if (args.text("state") == "present") {
    if (!file.exists() && !args.flag("create")) file.fail_as_missing("Destination");
    message = put_line(args, lines);
  } else if (!file.exists()) {
    context.result.set("msg", "file not present");
    return;
  } else {
    const std::size_t count = remove_lines(args, lines);
    if (count > 0) message = fmt::format("{} line(s) removed", count);
    context.result.set("found", count);
  }
  const auto text = message.empty() ? std::nullopt : std::optional(join(lines, ""));
  context.result.set("backup", file.finish(text, message).value_or(""));
}

}  // namespace

Module lineinfile_module() {
  using enum OptionType;
  std::vector<Option> options = with_editing_options(
      {{.name = "state", .fallback = "present", .choices = {"absent", "present"}},
       {.name = "line", .aliases = {"value"}},
       {.name = "regexp", .aliases = {"regex"}},
       {.name = "search_string"},
       {.name = "insertafter"},
       {.name = "insertbefore"},
       {.name = "backrefs", .type = flag},
       {.name = "create", .type = flag},
       {.name = "firstmatch", .type = flag}});
  return {.spec = {.options = std::move(options),
                   .exclusive = {{"insertbefore", "insertafter"},
                                 {"regexp", "search_string"},
                                 {"backrefs", "search_string"}}},
          .run = run_lineinfile};
}

}  // namespace drover::modules
