#include "modules/tuning/link_group.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {

LinkGroup parse_link_group(std::string_view display) {
  LinkGroup group;
  LinkGroup::Choice* choice = nullptr;
  for (const std::string& line : bare_lines(display)) {
    std::vector<std::string> parts;
    const auto reads = [&](std::string_view pattern) {
      const std::optional<data::RegexMatch> match = data::Regex(pattern).full_match(line);
      if (!match) return false;
      for (const auto& part : match->groups) parts.emplace_back(part.value_or(""));
      return true;
    };
    if (reads(R"(\S+ - (?:manual mode|status is manual\.))")) {
      group.is_manual = true;
    } else if (reads(" +link currently points to (.*)")) {
      group.current = parts[1];
    } else if (reads(R"( +link \S+ is (/.*))")) {
      group.link = parts[1];
    } else if (reads(R"( +slave (\S+) is (/.*))")) {
      group.follower_links[parts[1]] = parts[2];
    } else if (reads(R"((/.*) - (?:family \S+ )?priority (-?\d+))")) {
      choice = &group.choices[parts[1]];
      choice->priority = parse_integer(parts[2]).value_or(0);
    } else if (choice != nullptr && reads(R"( +(?:slave|follower) (\S+): (/.*))")) {
      choice->followers[parts[1]] = parts[2];
    }
  }
  return group;
}

}  // namespace drover::modules
