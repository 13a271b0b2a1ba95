#include <algorithm>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/regex.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/json_text.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/formatting.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja::builtins {

namespace {

Value call_string_method(const Call& call, const char* method, List arguments) {
  arguments.front() = text_of(arguments.front());
  return python::string_methods().at(method).run({call.templar, call.name, arguments, {}});
}

Function changing_text(std::string (*change)(std::string_view)) {
  return {[change](const Call& call) { return change(text_of(call.bind({"s"})[0])); }};
}

Value string_filter(const Call& call) {
  const auto [value] = call.bind({"value"});
  return value.is_string() ? value : text_of(value);
}

Value capitalize_filter(const Call& call) {
  return call_string_method(call, "capitalize", {call.bind({"s"})[0]});
}

Value center_filter(const Call& call) {
  const auto [value, width] = call.bind({"value", {"width", 80}});
  return call_string_method(call, "center", {value, width});
}

Value trim_filter(const Call& call) {
  const auto [value, characters] = call.bind({"value", {"chars", nullptr}});
  return call_string_method(call, "strip", {value, characters});
}

Value replace_filter(const Call& call) {
  const auto [value, old, fresh, count] = call.bind({"s", "old", "new", {"count", nullptr}});
  return call_string_method(call, "replace",
                            {value, text_of(old), text_of(fresh), count.is_none() ? -1 : count});
}

/// Unlike Python's, Jinja's words go on through digits and apostrophes.
std::string in_title_case(std::string_view text) {
  std::u32string letters = python::decode(text);
  bool starts_word = true;
  for (char32_t& letter : letters) {
    letter = starts_word ? python::upper(letter) : python::lower(letter);
    starts_word =
        python::is_space(letter) || std::u32string_view(U"-({[<").find(letter) != std::string::npos;
  }
  return python::encode(letters);
}

Value format_filter(const Call& call) {
  const std::string pattern = text_of(call.positional.at(0));
  if (call.keywords.empty()) {
    return python::format_with_percent(
        pattern, Value::tuple(List(call.positional.begin() + 1, call.positional.end())));
  }
  if (call.positional.size() > 1) {
    throw Error(ErrorKind::invalid, "format() takes positional or keyword arguments, not both");
  }
  return python::format_with_percent(pattern, call.keywords);
}

Value wordcount_filter(const Call& call) {
  const std::string text = text_of(call.bind({"s"})[0]);
  return data::Regex(R"(\w+)").find_all(text).size();
}

using Replacements = std::initializer_list<std::pair<const char*, const char*>>;

std::string with_each_replaced(std::string_view original, Replacements replacements) {
  std::string text(original);
  for (const auto& [old, fresh] : replacements) text = python::replace(text, old, fresh);
  return text;
}

std::string escaped_for_html(std::string_view text) {
  return with_each_replaced(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {"\"", "&#34;"}});
}

/// A string with this for its origin is HTML already.
const auto html_source =
    std::make_shared<const data::Origin::Source>(data::Origin::Source{.file = "<HTML>"});

Value as_html(std::string text) {
  Value html(std::move(text));
  html.set_origin({.source = html_source});
  return html;
}

Value safe_filter(const Call& call) {
  return as_html(text_of(call.bind({"value"})[0]));
}

Value forceescape_filter(const Call& call) {
  return as_html(escaped_for_html(text_of(call.bind({"value"})[0])));
}

Value escape_filter(const Call& call) {
  const auto [value] = call.bind({"value"});
  return is_escaped(value) ? value : forceescape_filter(call);
}

std::optional<std::string> meaning_of_entity(std::string_view name) {
  static const std::map<std::string_view, std::string> named{
      {"amp", "&"},   {"apos", "'"},        {"gt", ">"},  {"lt", "<"},
      {"quot", "\""}, {"nbsp", "\xC2\xA0"}, {"copy", "©"}};
  if (named.contains(name)) return named.at(name);
  if (!name.starts_with('#')) return std::nullopt;
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  const auto code = python::parse_int(name.substr(is_hex ? 2 : 1), is_hex ? 16 : 10);
  if (!code || *code > 0x10FFFF) return std::nullopt;
  return python::encode(static_cast<char32_t>(*code));
}

/// Replaces each match by what `change` makes of its groups.
std::string with_matches_changed(
    const data::Regex& pattern, std::string_view text,
    const std::function<std::string(const data::RegexMatch&)>& change) {
  std::string result;
  std::size_t done = 0;
  for (const data::RegexMatch& match : pattern.find_all(text)) {
    result.append(text.substr(done, match.begin - done)).append(change(match));
    done = match.end;
  }
  return result.append(text.substr(done));
}

std::string without_tags(std::string_view html) {
  const std::string bare =
      data::Regex("<!--.*?-->|<[^>]*>", {.dot_all = true}).substitute(html, "").first;
  const std::string text = trim(data::Regex(R"(\s+)").substitute(bare, " ").first);
  return with_matches_changed(data::Regex(R"(&(#?\w+);)"), text, [](const data::RegexMatch& match) {
    return meaning_of_entity(*match.groups[1]).value_or(std::string(*match.groups[0]));
  });
}

Value xmlattr_filter(const Call& call) {
  const auto [value, has_space] = call.bind({"d", {"autospace", true}});
  std::vector<std::string> attributes;
  for (const auto& [key, item] : entries_of(value)) {
    if (resolve(item).is_none() || is_undefined(resolve(item))) continue;
    const std::string name = text_of(key);
    if (name.find_first_of(" \t\n\r\f\v/>=") != std::string::npos) {
      throw Error(ErrorKind::invalid, "'{}' cannot be an attribute's name", name);
    }
    attributes.push_back(
        fmt::format(R"({}="{}")", escaped_for_html(name), escaped_for_html(text_of(item))));
  }
  return (truth_of(has_space) && !attributes.empty() ? " " : "") + join(attributes, " ");
}

Value urlize_filter(const Call& call) {
  const auto [value, limit, is_nofollow, target, given_rel] =
      call.bind({"value",
                 {"trim_url_limit", nullptr},
                 {"nofollow", false},
                 {"target", nullptr},
                 {"rel", nullptr}});
  std::string attributes =
      fmt::format(R"( rel="{}noopener{}")", truth_of(is_nofollow) ? "nofollow " : "",
                  truth_of(given_rel) ? " " + text_of(given_rel) : "");
  if (truth_of(target))
    attributes += fmt::format(R"( target="{}")", escaped_for_html(text_of(target)));
  const data::Regex link(R"((?<![^\s(;])(?:((?:https?://|www\.)\S+?)|([\w.+-]+@\w[\w.-]*\.\w+)))"
                         R"((?=(?:[).,]|&gt;)*(?:\s|$)))");
  return with_matches_changed(
      link, escaped_for_html(text_of(value)), [&](const data::RegexMatch& match) {
        if (match.groups[2])
          return fmt::format(R"(<a href="mailto:{0}">{0}</a>)", *match.groups[2]);
        const std::string address(*match.groups[1]);
        const std::string shown = python::slice(address, {.stop = limit}).as_string();
        return fmt::format(R"(<a href="{}{}"{}>{}{}</a>)",
                           address.starts_with("www.") ? "https://" : "", address, attributes,
                           shown, shown == address ? "" : "...");
      });
}

std::string quoted_for_url(const Value& value, bool is_in_query) {
  std::string text;
  for (const char byte : text_of(value)) {
    const auto code = static_cast<unsigned char>(byte);
    if (std::isalnum(code) != 0 ||
        std::string_view(is_in_query ? "_.-~" : "_.-~/").find(byte) != std::string_view::npos) {
      text += byte;
    } else {
      text += byte == ' ' && is_in_query ? "+" : fmt::format("%{:02X}", code);
    }
  }
  return text;
}

Value urlencode_filter(const Call& call) {
  const auto [value] = call.bind({"value"});
  if (!value.is_list() && !value.is_dict()) return quoted_for_url(value, false);
  std::vector<std::string> fields;
  for (const Value& item : items_of(value.is_dict() ? call.filter("items", {value}) : value)) {
    const List pair = items_of(item);
    if (pair.size() != 2) throw Error(ErrorKind::invalid, "a query is made of pairs");
    fields.push_back(quoted_for_url(pair[0], true) + "=" + quoted_for_url(pair[1], true));
  }
  return join(fields, "&");
}

Value tojson_filter(const Call& call) {
  const auto [value, indent] = call.bind({"value", {"indent", nullptr}});
  data::JsonStyle style{.sort_keys = true, .sorts_numbers = true};
  if (!indent.is_none()) style.indent = static_cast<int>(python::whole_number(indent));
  return with_each_replaced(
      json_text(value, style, style.indent.value_or(0)),
      {{"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}, {"'", "\\u0027"}});
}

}  // namespace

bool is_escaped(const Value& value) {
  return value.origin().source == html_source;
}

Functions text_filters() {
  return {{"capitalize", {capitalize_filter}},
          {"center", {center_filter}},
          {"e", {escape_filter}},
          {"escape", {escape_filter}},
          {"forceescape", {forceescape_filter}},
          {"format", {format_filter, Sees::lazily}},
          {"lower", changing_text(python::lower)},
          {"replace", {replace_filter}},
          {"safe", {safe_filter}},
          {"string", {string_filter}},
          {"striptags", changing_text(without_tags)},
          {"title", changing_text(in_title_case)},
          {"tojson", {tojson_filter}},
          {"trim", {trim_filter}},
          {"upper", changing_text(python::upper)},
          {"urlencode", {urlencode_filter}},
          {"urlize", {urlize_filter}},
          {"wordcount", {wordcount_filter}},
          {"xmlattr", {xmlattr_filter, Sees::lazily}}};
}

}  // namespace drover::jinja::builtins
