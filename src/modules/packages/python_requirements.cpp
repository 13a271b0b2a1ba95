#include "modules/packages/python_requirements.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"

namespace drover::modules {

std::string canonical_python_name(std::string_view name) {
  return data::Regex("[-_.]+").substitute(to_lower(trim(name)), "-").first;
}

std::optional<PythonRequirement> parse_python_requirement(const std::string& text) {
  const data::Regex form(
      R"(\s*([A-Za-z0-9][A-Za-z0-9_.-]*)\s*(?:\[([\w\s,.-]*)\])?\s*\(?([<>=!~][^;()]*)?\)?\s*(?:;(.*))?)");
  const auto match = form.full_match(text);
  if (!match) return std::nullopt;
  const auto part = [&](std::size_t index) { return trim(match->groups[index].value_or("")); };
  if (data::Regex(R"(\.(whl|zip|t[gbx]z|tar(\.\w+)?)$)").search(part(1))) return std::nullopt;
  PythonRequirement requirement{
      .name = canonical_python_name(part(1)), .specifiers = part(3), .marker = part(4)};
  for (const std::string& extra : split(part(2), ',')) {
    if (!extra.empty()) requirement.extras.push_back(canonical_python_name(extra));
  }
  return requirement;
}

}  // namespace drover::modules
