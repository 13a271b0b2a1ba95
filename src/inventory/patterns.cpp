#include "inventory/patterns.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "inventory/names.hpp"

namespace drover::inventory {
namespace {

using Names = std::vector<std::string>;

/// Keeps the first of each name.
Names without_repeats(Names names) {
  std::unordered_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

/// For a glob or a regular expression.
template <typename Named>
Ids ids_matching(const std::vector<Named>& candidates, const std::string& term) {
  std::optional<data::Regex> regex;
  if (term.starts_with('~')) regex.emplace(term.substr(1));
  Ids found;
  for (Id id = 0; id < candidates.size(); ++id) {
    const std::string& name = candidates[id].name;
    if (regex ? regex->match(name).has_value() : data::matches_glob(name, term))
      found.push_back(id);
  }
  return found;
}

class TermMatcher {
 public:
  TermMatcher(const Graph& graph, const settings::Settings& settings, const data::Warn& warn)
      : graph_(graph), settings_(settings), warn_(warn) {}

  Names match(const std::string& term) const {
    if (term.starts_with('~') || !term.ends_with(']')) return match_name(term);
    const auto subscript =
        data::Regex(R"((.+)\[(?:(-?\d{1,9})|(\d{1,9})[:-](\d{0,9}))\])").full_match(term);
    if (!subscript) return match_name(term);
    const auto number = [&](std::size_t group) {
      return parse_integer(subscript->groups[group].value_or(""));
    };
    const Names hosts = match_name(std::string(subscript->groups[1].value_or("")));
    if (hosts.empty()) return {};
    const long long count = std::ssize(hosts);
    if (const std::optional<long long> index = number(2)) {
      if (*index >= count || *index < -count) {
        throw Error(ErrorKind::not_found, "No hosts matched the subscripted pattern '{}'", term);
      }
      return {hosts[(*index + count) % count]};
    }
    // Both ends count.
    const long long end = std::min(number(4).value_or(count) + 1, count);
    return {hosts.begin() + std::min(number(3).value_or(0), end), hosts.begin() + end};
  }

 private:
  Names match_name(const std::string& term) const {
    const bool is_wild = term.starts_with('~') || term.find_first_of("*?[") != term.npos;
    Ids groups;
    Ids hosts;
    if (is_wild) {
      groups = ids_matching(graph_.groups(), term);
      hosts = ids_matching(graph_.hosts(), term);
    } else if (const std::optional<Id> group = graph_.find_group(term)) {
      groups.push_back(*group);
    } else if (const std::optional<Id> host = graph_.find_host(term)) {
      hosts.push_back(*host);
    }

    Names names;
    for (const Id group : groups) {
      for (const Id host : graph_.hosts_under(group)) names.push_back(graph_.hosts()[host].name);
    }
    for (const Id host : hosts) names.push_back(graph_.hosts()[host].name);
    if (names.empty() && is_localhost(term)) {
      const std::optional<Id> listed = graph_.localhost();
      return {listed ? graph_.hosts()[*listed].name : term};
    }
    if (groups.empty() && hosts.empty()) report_mismatch(term);
    return is_wild ? without_repeats(std::move(names)) : names;
  }

  void report_mismatch(const std::string& term) const {
    if (settings_.host_pattern_mismatch == "ignore") return;
    Names known;
    for (const Group& group : graph_.groups()) known.push_back(group.name);
    for (const Host& host : graph_.hosts()) known.push_back(host.name);
    const std::string message = "Could not match supplied host pattern, ignoring: " + term;
    if (settings_.host_pattern_mismatch == "error") {
      throw Error(ErrorKind::not_found, "{}", message).with_nearest(term, known);
    }
    const std::optional<std::string> nearest = closest_match(term, known);
    warn_(nearest ? fmt::format("{} (did you mean '{}'?)", message, *nearest) : message);
  }

  const Graph& graph_;
  const settings::Settings& settings_;
  const data::Warn& warn_;
};

}  // namespace

Names split_pattern(const std::string& pattern) {
  Names terms;
  for (const std::string& listed : split(pattern, ',')) {
    const std::string piece = trim(listed);
    const std::size_t start = piece.starts_with('!') || piece.starts_with('&') ? 1 : 0;
    // As in Ansible, a pattern that has a comma has no other separator.
    if (listed != pattern || is_ip_address(piece.substr(start)) || split_port(piece).port) {
      if (!piece.empty()) terms.push_back(piece);
      continue;
    }
    for (const std::string& between_colons : split_at_colons(piece)) {
      for (const std::string& word : split(between_colons, ' ')) {
        if (!word.empty()) terms.push_back(word);
      }
    }
  }
  return terms;
}

Names match_terms(const Graph& graph, const Names& terms, const settings::Settings& settings,
                  const data::Warn& warn) {
  const TermMatcher matcher(graph, settings, warn);
  Names hosts;
  Names filters;
  for (const std::string& term : terms) {
    if (term.starts_with('&') || term.starts_with('!')) {
      filters.push_back(term);
    } else if (graph.find_host(term)) {
      hosts.push_back(term);
    } else {
      std::ranges::move(matcher.match(term), std::back_inserter(hosts));
    }
  }
  if (!terms.empty() && filters.size() == terms.size()) hosts = matcher.match("all");
  for (const std::string& filter : filters) {
    const Names matched = matcher.match(filter.substr(1));
    const std::unordered_set<std::string_view> inside(matched.begin(), matched.end());
    std::erase_if(hosts, [&](const std::string& host) {
      return inside.contains(host) == filter.starts_with('!');
    });
  }
  return without_repeats(std::move(hosts));
}

}  // namespace drover::inventory
