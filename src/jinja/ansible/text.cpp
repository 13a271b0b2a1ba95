// Comments, quoting and splitting.

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "data/python.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::ansible {

namespace {

struct CommentStyle {
  std::string_view name;
  std::string_view beginning;
  std::string_view decoration;
  std::string_view end;
};

constexpr std::array<CommentStyle, 5> comment_styles{{
    {"plain", "", "# ", ""},
    {"erlang", "", "% ", ""},
    {"c", "", "// ", ""},
    {"cblock", "/*", " * ", " */"},
    {"xml", "<!--", " - ", "-->"},
}};

const CommentStyle& comment_style_named(const std::string& name) {
  std::vector<std::string> names;
  for (const CommentStyle& style : comment_styles) {
    if (style.name == name) return style;
    names.emplace_back(style.name);
  }
  throw Error(ErrorKind::invalid, "Invalid style '{}'.", name).with_nearest(name, names);
}

std::string repeat_line(const std::string& line, const Value& count) {
  return line.empty() ? "" : python::repeat(line, count.as_int());
}

std::string text_or(const Value& given, std::string_view usual) {
  return given.is_none() ? std::string(usual) : text_of(given);
}

Value comment_filter(const Call& call) {
  const auto [text, style_name, given_decoration, given_newline, given_beginning, given_end,
              given_prefix, prefix_count, given_postfix, postfix_count] =
      call.bind({"text",
                 {"style", "plain"},
                 {"decoration", nullptr},
                 {"newline", "\n"},
                 {"beginning", nullptr},
                 {"end", nullptr},
                 {"prefix", nullptr},
                 {"prefix_count", 1},
                 {"postfix", nullptr},
                 {"postfix_count", 1}});
  const CommentStyle& style = comment_style_named(text_of(style_name));
  const std::string newline = text_of(given_newline);
  const std::string decoration = text_or(given_decoration, style.decoration);
  const std::string bare = decoration.substr(0, decoration.find_last_not_of(" \t\r\n") + 1);
  const std::string prefix = text_or(given_prefix, bare);
  const std::string end = text_or(given_end, style.end);

  std::string body =
      decoration + boost::replace_all_copy(text.as_string(), newline, newline + decoration);
  boost::replace_all(body, decoration + newline, bare + newline);

  std::string comment = text_or(given_beginning, style.beginning);
  if (!comment.empty()) comment += newline;
  if (!prefix.empty()) {
    comment += repeat_line(prefix == newline ? newline : prefix + newline, prefix_count);
  }
  comment += body + repeat_line(newline + text_or(given_postfix, bare), postfix_count);
  return end.empty() ? comment : comment + newline + end;
}

Value quote_filter(const Call& call) {
  return data::quote_like_shell(text_or(sole_input(call), ""));
}

Value split_filter(const Call& call) {
  const auto [text, separator, most] = call.bind({"value", {"sep", nullptr}, {"maxsplit", -1}});
  if (!text.is_string()) {
    throw Error(ErrorKind::invalid, "split needs a string, but got {}", text.type_name());
  }
  const Value method = find_attribute(text, "split").value_or(nullptr);
  return method.object_of<Callable>()->call({call.templar, call.name, {separator, most}, {}});
}

}  // namespace

Functions text_filters() {
  return {
      {"comment", {comment_filter}},
      {"quote", {quote_filter}},
      {"split", {split_filter}},
  };
}

}  // namespace drover::jinja::ansible
