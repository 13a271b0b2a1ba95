#include "agent/hooks/member_news.hpp"

namespace drover::agent {

MemberNews news_since(const Versions& told, const RemoteMembers& members) {
  MemberNews news;
  const auto note = [](std::string& first, const std::string& unit) {
    if (first.empty()) first = unit;
  };
  auto present = members.now.begin();
  const auto is_at = [&](const std::string& unit) {
    return present != members.now.end() && present->first == unit;
  };
  for (const auto& [unit, seen] : told) {
    if (!is_at(unit) && !members.now.contains(unit)) {
      note(news.departed, unit);
      continue;
    }
    if (!is_at(unit)) note(news.joined, std::exchange(present, members.now.find(unit))->first);
    if (seen != (present++)->second) {
      note(news.changed, unit);
      const auto first = news.missed.empty() ? members.at_start.find(unit) : members.at_start.end();
      if (first != members.at_start.end() && seen < first->second) news.missed = unit;
    }
  }
  if (present != members.now.end()) note(news.joined, present->first);
  return news;
}

}  // namespace drover::agent
