#include "agent/hooks/member_news.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace drover::agent {
namespace {

Versions some_versions() {
  Versions versions;
  for (int number = 0; number < 14; ++number) {
    const int version = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 4));
    if (version > 0) versions[fmt::format("web/{}", number)] = version;
  }
  return versions;
}

template <typename Test>
std::string first_unit(const Versions& among, Test holds) {
  for (const auto& [unit, version] : among) {
    if (holds(unit, version)) return unit;
  }
  return "";
}

RC_GTEST_PROP(MemberNews, NamesTheFirstOfEachKind, ()) {
  const Versions told = some_versions();
  const RemoteMembers members{.now = some_versions(), .at_start = some_versions()};
  const auto is_gone = [&](const std::string& unit, auto) { return !members.now.contains(unit); };
  const auto is_new = [&](const std::string& unit, auto) { return !told.contains(unit); };
  const auto has_changed = [&](const std::string& unit, std::int64_t seen) {
    return members.now.contains(unit) && members.now.at(unit) != seen;
  };
  const auto was_missed = [&](const std::string& unit, std::int64_t seen) {
    return has_changed(unit, seen) && members.at_start.contains(unit) &&
           members.at_start.at(unit) > seen;
  };

  const MemberNews news = news_since(told, members);
  RC_ASSERT(news.departed == first_unit(told, is_gone));
  RC_ASSERT(news.joined == first_unit(members.now, is_new));
  RC_ASSERT(news.changed == first_unit(told, has_changed));
  RC_ASSERT(news.missed == first_unit(told, was_missed));
}

}  // namespace
}  // namespace drover::agent
