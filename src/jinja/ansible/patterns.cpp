// Regular expressions.

#include "base/text.hpp"
#include "data/regex.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

data::Regex compile_pattern(const Value& pattern, const Value& ignore_case,
                            const Value& multiline) {
  return data::Regex(pattern.as_string(),
                     {.ignore_case = truth_of(ignore_case), .multiline = truth_of(multiline)});
}

Value regex_replace_filter(const Call& call) {
  const auto [value, pattern, replacement, ignore_case, multiline, count, mandatory_count] =
      call.bind({"value",
                 {"pattern", ""},
                 {"replacement", ""},
                 {"ignorecase", false},
                 {"multiline", false},
                 {"count", 0},
                 {"mandatory_count", 0}});
  auto [replaced, times] = compile_pattern(pattern, ignore_case, multiline)
                               .substitute(text_of(value), replacement.as_string(),
                                           static_cast<std::size_t>(count.as_int()));
  if (truth_of(mandatory_count) && mandatory_count != Value(times)) {
    throw Error(ErrorKind::invalid, "'{}' should match {} times, but matches {} times",
                pattern.as_string(), text_of(mandatory_count), times);
  }
  return std::move(replaced);
}

Value regex_findall_filter(const Call& call) {
  const auto [value, pattern, multiline, ignore_case] =
      call.bind({"value", "regex", {"multiline", false}, {"ignorecase", false}});
  const std::string text = text_of(value);
  List found;
  for (const auto& match : compile_pattern(pattern, ignore_case, multiline).find_all(text)) {
    List groups;
    for (const auto& group : match.groups) groups.emplace_back(group.value_or(""));
    if (groups.size() > 1) groups.erase(groups.begin());
    found.push_back(groups.size() == 1 ? groups.front() : Value::tuple(groups));
  }
  return found;
}

/// The group that `\1` or `\g<name>` refers to.
std::size_t group_referred_to(const data::Regex& regex, const std::string& reference) {
  const auto parts = data::Regex(R"(\\(?:g<(\S+)>|(\d+)))").match(reference);
  if (!parts) {
    throw Error(ErrorKind::invalid, "Unknown argument '{}'", reference)
        .with_hint(R"(name a group as '\\1' or '\\g<name>')");
  }
  const std::string name(parts->groups[1].value_or(parts->groups[2].value_or("")));
  if (regex.group_names().contains(name)) return regex.group_names().at(name);
  const auto number = static_cast<std::size_t>(parse_integer(name).value_or(-1));
  if (number > regex.group_count()) throw Error(ErrorKind::invalid, "no such group: {}", name);
  return number;
}

Value regex_search_filter(const Call& call) {
  const auto [value, pattern, ignore_case, multiline] = leading_arguments(call, 2).bind(
      {"value", "regex", {"ignorecase", false}, {"multiline", false}});
  const data::Regex regex = compile_pattern(pattern, ignore_case, multiline);
  std::vector<std::size_t> wanted;
  for (std::size_t index = 2; index < call.positional.size(); ++index) {
    wanted.push_back(group_referred_to(regex, text_of(call.positional[index])));
  }

  const std::string text = text_of(value);
  const auto match = regex.search(text);
  if (!match) return nullptr;
  if (wanted.empty()) return match->groups[0].value_or("");
  List groups;
  for (const std::size_t number : wanted) {
    const auto& group = match->groups[number];
    groups.push_back(group ? Value(*group) : Value());
  }
  return groups;
}

Value regex_escape_filter(const Call& call) {
  const auto [text, dialect] = call.bind({"string", {"re_type", "python"}});
  if (dialect == "python") return data::Regex::escape(text_of(text));
  if (dialect == "posix_basic") {
    return data::Regex(R"([\].\[^$*\\])").substitute(text_of(text), R"(\\\g<0>)").first;
  }
  if (dialect == "posix_extended") {
    throw Error(ErrorKind::not_supported, "Regex type (posix_extended) not yet implemented");
  }
  throw Error(ErrorKind::invalid, "Invalid regex type ({})", text_of(dialect))
      .with_nearest(text_of(dialect), {"python", "posix_basic"});
}

Function matching_test(const char* usual_kind) {
  return {[usual = Value(usual_kind)](const Call& call) {
    const auto [value, pattern, ignore_case, multiline, kind] = call.bind({"value",
                                                                           {"pattern", ""},
                                                                           {"ignorecase", false},
                                                                           {"multiline", false},
                                                                           {"match_type", usual}});
    const data::Regex regex = compile_pattern(pattern, ignore_case, multiline);
    const std::string text = text_of(value);
    const std::string& how = kind.as_string();
    if (how == "search") return regex.search(text).has_value();
    if (how == "match") return regex.match(text).has_value();
    if (how == "fullmatch") return regex.full_match(text).has_value();
    throw Error(ErrorKind::invalid, "Invalid match_type '{}'", how)
        .with_nearest(how, {"search", "match", "fullmatch"});
  }};
}

}  // namespace

Functions pattern_filters() {
  return {
      {"regex_escape", {regex_escape_filter}},
      {"regex_findall", {regex_findall_filter}},
      {"regex_replace", {regex_replace_filter}},
      {"regex_search", {regex_search_filter}},
  };
}

Functions pattern_tests() {
  return {
      {"match", matching_test("match")},
      {"regex", matching_test("search")},
      {"search", matching_test("search")},
  };
}

}  // namespace drover::jinja::ansible
