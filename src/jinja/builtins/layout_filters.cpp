// The filters that fit text to lines.

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/evaluation/cache.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::builtins {

namespace {

Value indent_filter(const Call& call) {
  const auto [value, width, also_first, also_blank] =
      call.bind({"s", {"width", 4}, {"first", false}, {"blank", false}});
  if (value.is_none()) {
    call.templar.engine().cache().warn({}, "'indent' was given none, and takes it for empty text");
    return "";
  }
  const std::string margin =
      width.is_string() ? width.as_string() : python::repeat(" ", python::whole_number(width));
  std::vector<std::string> lines = python::split_lines(value.as_string() + "\n");
  check_text_size(static_cast<double>(margin.size() * lines.size()));
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (index == 0 ? truth_of(also_first) : !lines[index].empty() || truth_of(also_blank)) {
      lines[index].insert(0, margin);
    }
  }
  return join(lines, "\n");
}

Value truncate_filter(const Call& call) {
  const auto [value, given_length, cuts_words, end, leeway] =
      call.bind({"s", {"length", 255}, {"killwords", false}, {"end", "..."}, {"leeway", nullptr}});
  const double length = python::real_number(given_length);
  const double kept = length - static_cast<double>(python::length(end.as_string()));
  if (kept < 0) throw Error(ErrorKind::invalid, "the length is less than that of the ending");
  if (static_cast<double>(length_of(value)) <=
      length + (leeway.is_none() ? 5 : python::real_number(leeway))) {
    return value;
  }
  const std::string start = python::slice(value, {.stop = python::truncated(kept)}).as_string();
  return start.substr(0, truth_of(cuts_words) ? start.size() : start.rfind(' ')) + end.as_string();
}

/// Fills lines with words, as Python's `textwrap` does.
class Wrapper {
 public:
  Wrapper(std::size_t width, bool breaks_long_words, bool breaks_on_hyphens)
      : width_(width),
        breaks_long_words_(breaks_long_words),
        breaks_on_hyphens_(breaks_on_hyphens) {}

  std::vector<std::string> wrap(const std::string& paragraph) {
    const data::Regex chunk(
        breaks_on_hyphens_ ? R"([ \t]+|[^ \t]+?(?:(?<=[^\d\W]{2})-(?=[^\d\W]-?[^\d\W])|(?![^ \t])))"
                           : R"([ \t]+|[^ \t]+)");
    for (const data::RegexMatch& match : chunk.find_all(paragraph)) {
      chunks_.push_back(python::decode(*match.groups[0]));
    }
    std::vector<std::string> lines;
    while (!chunks_.empty()) {
      if (!lines.empty() && is_blank(chunks_.front())) chunks_.pop_front();
      if (const std::u32string line = take_line(); !line.empty()) {
        lines.push_back(python::encode(line));
      }
    }
    return lines;
  }

 private:
  static bool is_blank(const std::u32string& chunk) {
    return std::ranges::all_of(chunk, python::is_space);
  }

  std::u32string take_line() {
    std::u32string line;
    std::u32string last;
    while (!chunks_.empty() && line.size() + chunks_.front().size() <= width_) {
      line += last = chunks_.front();
      chunks_.pop_front();
    }
    if (!chunks_.empty() && chunks_.front().size() > width_ &&
        (breaks_long_words_ || line.empty())) {
      line += last = take_start_of_word(width_ - line.size());
    }
    if (is_blank(last)) line.resize(line.size() - last.size());
    return line;
  }

  std::u32string take_start_of_word(std::size_t room) {
    std::u32string& word = chunks_.front();
    std::u32string start = breaks_long_words_ ? word.substr(0, room) : word;
    const std::size_t hyphen = start.rfind('-');
    if (breaks_long_words_ && breaks_on_hyphens_ && hyphen != std::string::npos &&
        start.find_first_not_of('-') < hyphen) {
      start.resize(hyphen + 1);
    }
    word.erase(0, start.size());
    if (word.empty()) chunks_.pop_front();
    return start;
  }

  std::size_t width_;
  bool breaks_long_words_;
  bool breaks_on_hyphens_;
  std::deque<std::u32string> chunks_;
};

Value wordwrap_filter(const Call& call) {
  const auto [value, width, breaks_long_words, given_newline, breaks_on_hyphens] =
      call.bind({"s",
                 {"width", 79},
                 {"break_long_words", true},
                 {"wrapstring", nullptr},
                 {"break_on_hyphens", true}});
  if (python::whole_number(width) <= 0) throw Error(ErrorKind::invalid, "the width must be over 0");
  const std::string newline = given_newline.is_none() ? "\n" : given_newline.as_string();
  Wrapper wrapper(static_cast<std::size_t>(python::whole_number(width)),
                  truth_of(breaks_long_words), truth_of(breaks_on_hyphens));
  std::vector<std::string> paragraphs = python::split_lines(value.as_string());
  for (std::string& paragraph : paragraphs) paragraph = join(wrapper.wrap(paragraph), newline);
  return join(paragraphs, newline);
}

/// Ansible's lists and dicts are of its own classes, which `pprint` neither sorts nor wraps.
Value pprint_filter(const Call& call) {
  return repr_of(call.bind({"value"})[0]);
}

}  // namespace

Functions layout_filters() {
  return {{"indent", {indent_filter}},
          {"pprint", {pprint_filter}},
          {"truncate", {truncate_filter}},
          {"wordwrap", {wordwrap_filter}}};
}

}  // namespace drover::jinja::builtins
