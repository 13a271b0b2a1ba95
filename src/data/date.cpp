#include "data/date.hpp"

#include "data/regex.hpp"

namespace drover::data {

std::string iso_timestamp(std::string_view text) {
  if (text.size() < 10 || text[4] != '-') return "";
  const Regex timestamp(R"((\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?)(:\d\d:\d\d))"
                        R"((?:\.(\d*))?(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?)?)",
                        {.bytes = true});
  const auto found = timestamp.full_match(text);
  if (!found) return "";
  const auto part = [&](std::size_t group) { return found->groups[group].value_or(""); };

  std::string iso = fmt::format("{}-{:0>2}-{:0>2}", part(1), part(2), part(3));
  if (part(4).empty()) return iso;
  iso += fmt::format("T{:0>2}{}", part(4), part(5));
  const std::string microseconds = fmt::format("{:0<6.6}", part(6));
  if (microseconds != "000000") iso += "." + microseconds;
  if (part(7).empty()) return iso;
  return iso + fmt::format("{}{:0>2}:{:0>2}", found->groups[8].value_or("+"), part(9), part(10));
}

}  // namespace drover::data
