#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/editing.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

using Lines = std::vector<std::string>;

/// A marker may span lines.
Lines marker_lines(const Arguments& args, const char* mark) {
  constexpr std::string_view slot = "{mark}";
  const std::string& word = args.text(mark);
  std::string marker = args.text("marker");
  for (auto at = marker.find(slot); at != marker.npos; at = marker.find(slot, at + word.size())) {
    marker.replace(at, slot.size(), word);
  }
  return whole_lines(marker + '\n');
}

/// Where the marker last stands before `end`; `end` if it does not.
Lines::iterator last_marker(Lines& lines, Lines::iterator end, const Lines& marker) {
  return std::find_end(lines.begin(), end, marker.begin(), marker.end(),
                       [](const std::string& left, const std::string& right) {
                         return without_line_ending(left) == without_line_ending(right);
                       });
}

/// Takes the block out with its markers, and returns where it was.
std::optional<std::ptrdiff_t> cut_block(Lines& lines, const Lines& opening, const Lines& closing) {
  const auto last = last_marker(lines, lines.end(), closing);
  if (last == lines.end()) return std::nullopt;
  // Looking only before the closing marker also tells apart two markers that are alike.
  auto begin = last_marker(lines, last, opening);
  auto end = last + std::ssize(closing);
  if (begin == last) {
    // Ansible takes the markers in either order.
    const auto later = last_marker(lines, lines.end(), opening);
    if (later == lines.end() || later < end) return std::nullopt;
    end = later + std::ssize(opening);
  }
  const std::ptrdiff_t at = begin - lines.begin();
  lines.erase(begin, end);
  return at;
}

bool sets_multiline_flag(const std::string& pattern) {
  return data::Regex(R"(\(\?[aiLsux]*m[aiLmsux]*\))").search(pattern).has_value();
}

std::ptrdiff_t place_for_new_block(const Arguments& args, const std::string& text,
                                   const Lines& lines) {
  const bool is_before = args.has("insertbefore");
  const std::string anchor =
      args.text_if_given(is_before ? "insertbefore" : "insertafter").value_or("EOF");
  if (anchor == (is_before ? "BOF" : "EOF")) return is_before ? 0 : std::ssize(lines);

  const data::Regex regex(anchor);
  const std::ptrdiff_t step = is_before ? 0 : 1;
  if (!sets_multiline_flag(anchor)) {
    for (std::ptrdiff_t at = std::ssize(lines) - 1; at >= 0; --at) {
      if (regex.search(lines[at])) return at + step;
    }
  } else if (const std::optional<data::RegexMatch> match = regex.search(text)) {
    const std::string_view above(text.data(), is_before ? match->begin : match->end);
    return std::min(std::ranges::count(above, '\n') + step, std::ssize(lines));
  }
  return std::ssize(lines);
}

void insert_block(const Arguments& args, Lines& lines, std::ptrdiff_t at, std::string block) {
  const auto is_blank = [&](std::ptrdiff_t line) {
    return without_line_ending(lines[line]).empty();
  };
  if (at > 0 && !lines[at - 1].ends_with('\n')) lines[at - 1] += '\n';
  if (args.flag("prepend_newline") && at > 0 && !is_blank(at - 1)) block.insert(0, "\n");
  if (args.flag("append_newline") && at < std::ssize(lines) && !is_blank(at)) block += '\n';
  lines.insert(lines.begin() + at, std::move(block));
}

void run_blockinfile(Context& context) {
  const Arguments& args = context.args;
  EditedFile file(context, EditedFile::LineEndings::kept);
  if (!file.exists() && !args.flag("create")) file.fail_as_missing("Path");
  const bool is_present = args.text("state") == "present";
  if (!file.exists() && !is_present) {
    context.result.set("msg", fmt::format("File {} not present", args.text("path")));
    return;
  }

  const Lines opening = marker_lines(args, "marker_begin");
  const Lines closing = marker_lines(args, "marker_end");
  Lines lines = whole_lines(file.text());
  const std::optional<std::ptrdiff_t> old_place = cut_block(lines, opening, closing);
  const std::string& body = args.text("block");
  const bool inserts = is_present && !body.empty();
  if (inserts) {
    insert_block(args, lines,
                 old_place ? *old_place : place_for_new_block(args, file.text(), lines),
                 join(opening, "") + body + (body.ends_with('\n') ? "" : "\n") + join(closing, ""));
  }

  const std::string text = join(lines, "");
  if (file.exists() && text == file.text()) {
    file.finish(std::nullopt, "");
    return;
  }
  const char* edit = inserts ? "Block inserted" : "Block removed";
  if (const auto backup = file.finish(text, file.exists() ? edit : "File created")) {
    context.result.set("backup_file", *backup);
  }
}

}  // namespace

Module blockinfile_module() {
  using enum OptionType;
  std::vector<Option> options = with_editing_options(
      {{.name = "state", .fallback = "present", .choices = {"absent", "present"}},
       {.name = "block", .aliases = {"content"}},
       {.name = "marker", .fallback = "# {mark} ANSIBLE MANAGED BLOCK"},
       {.name = "marker_begin", .fallback = "BEGIN"},
       {.name = "marker_end", .fallback = "END"},
       {.name = "insertafter"},
       {.name = "insertbefore"},
       {.name = "create", .type = flag},
       {.name = "append_newline", .type = flag},
       {.name = "prepend_newline", .type = flag}});
  return {.spec = {.options = std::move(options), .exclusive = {{"insertbefore", "insertafter"}}},
          .run = run_blockinfile};
}

}  // namespace drover::modules
