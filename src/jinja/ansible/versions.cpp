// Each way to write a version becomes a list that sorts as the versions do.

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

using VersionGroup = std::optional<std::string_view>;

/// Digits as a number, and anything else as it is.
Value version_part(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return text;
  if (const auto number = parse_integer(text)) return *number;
  return std::strtod(std::string(text).c_str(), nullptr);
}

Value version_number(const VersionGroup& digits) {
  return version_part(digits.value_or("0"));
}

/// Parts between dots, of which numbers sort before words, or else after them.
List ranked_parts(std::string_view text, bool numbers_first) {
  List parts;
  for (const auto& match : data::Regex(numbers_first ? "[^.]+" : "[^-_.]+").find_all(text)) {
    const Value part = version_part(match.groups[0].value_or(""));
    parts.emplace_back(List{part.is_string() == numbers_first, part});
  }
  return parts;
}

std::vector<VersionGroup> version_groups(const std::string& text, const char* kind,
                                         const char* pattern) {
  const auto match = data::Regex(pattern, {.bytes = true}).full_match(text);
  if (!match) throw Error(ErrorKind::invalid, "invalid {} version '{}'", kind, text);
  return match->groups;
}

List loose_key(const std::string& text) {
  List key;
  for (const auto& match : data::Regex("[0-9]+|[a-z]+|[^0-9a-z.]+").find_all(text)) {
    key.push_back(version_part(match.groups[0].value_or("")));
  }
  return key;
}

List strict_key(const std::string& text) {
  const auto groups =
      version_groups(text, "strict", R"((\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?)");
  return {version_number(groups[1]), version_number(groups[2]), version_number(groups[3]),
          groups[4].value_or("final"), version_number(groups[5])};
}

List semantic_key(const std::string& text) {
  const auto groups = version_groups(text, "semantic",
                                     R"((0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*))"
                                     R"((?:-([-\w]+(?:\.[-\w]+)*))?(?:\+[-\w]+(?:\.[-\w]+)*)?\n?)");
  return {version_number(groups[1]), version_number(groups[2]), version_number(groups[3]),
          !groups[4], ranked_parts(groups[4].value_or(""), true)};
}

List pep440_key(const std::string& given) {
  const std::string text = to_lower(trim(given));
  const auto groups = version_groups(text, "PEP 440",
                                     R"(v?(?:(\d+)!)?(\d+(?:\.\d+)*))"
                                     R"((?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d+)?)?)"
                                     R"((-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d+)?)?)"
                                     R"(([-_.]?dev[-_.]?(\d+)?)?)"
                                     R"((?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?)");
  List release = loose_key(std::string(groups[2].value_or("")));
  while (!release.empty() && release.back() == Value(0)) release.pop_back();
  const bool is_post = groups[5].has_value();
  const bool is_dev = groups[8].has_value();

  // 1.0.dev1 < 1.0a1 < 1.0b1 < 1.0rc1 < 1.0
  std::string_view stage = is_dev && !is_post ? "" : "final";
  if (const VersionGroup& word = groups[3]) stage = word->front() <= 'b' ? word->substr(0, 1) : "c";
  return {version_number(groups[1]),
          release,
          stage,
          version_number(groups[4]),
          is_post,
          version_number(groups[6] ? groups[6] : groups[7]),
          !is_dev,
          version_number(groups[9]),
          ranked_parts(groups[10].value_or(""), false)};
}

List version_key(const std::string& text, const std::string& type) {
  if (type == "loose") return loose_key(text);
  if (type == "strict") return strict_key(text);
  if (type == "semver" || type == "semantic") return semantic_key(text);
  if (type == "pep440") return pep440_key(text);
  throw Error(ErrorKind::invalid, "Invalid version type ({})", type)
      .with_nearest(type, {"loose", "strict", "semver", "semantic", "pep440"});
}

bool order_satisfies(std::partial_ordering order, const std::string& name) {
  if (name == "==" || name == "=" || name == "eq") return std::is_eq(order);
  if (name == "!=" || name == "<>" || name == "ne") return std::is_neq(order);
  if (name == "<" || name == "lt") return std::is_lt(order);
  if (name == "<=" || name == "le") return std::is_lteq(order);
  if (name == ">" || name == "gt") return std::is_gt(order);
  if (name == ">=" || name == "ge") return std::is_gteq(order);
  throw Error(ErrorKind::invalid, "Invalid operator type ({})", name)
      .with_hint("use ==, !=, <, <=, > or >=, or eq, ne, lt, le, gt or ge");
}

Value version_test(const Call& call) {
  const auto [value, other, relation, is_strict, given_type] = call.bind(
      {"value", "version", {"operator", "eq"}, {"strict", nullptr}, {"version_type", nullptr}});
  if (!is_strict.is_none() && !given_type.is_none()) {
    throw Error(ErrorKind::invalid, "Cannot specify both 'strict' and 'version_type'");
  }
  if (!truth_of(value)) throw Error(ErrorKind::invalid, "Input version value cannot be empty");
  if (!truth_of(other)) {
    throw Error(ErrorKind::invalid, "Version parameter to compare against cannot be empty");
  }
  std::string type = truth_of(is_strict) ? "strict" : "loose";
  if (truth_of(given_type)) type = text_of(given_type);

  const Value left = version_key(text_of(value), type);
  const Value right = version_key(text_of(other), type);
  std::partial_ordering order = std::partial_ordering::unordered;
  try {
    order = data::compare(left, right);
  } catch (const Error& error) {
    throw Error(ErrorKind::invalid, "Version comparison failed: {}", error.message())
        .with_hint("one of '{}' and '{}' has a word where the other has a number", text_of(value),
                   text_of(other));
  }
  return order_satisfies(order, text_of(relation));
}

}  // namespace

Functions version_tests() {
  return {{"version", {version_test}}, {"version_compare", {version_test}}};
}

}  // namespace drover::jinja::ansible
