#include "modules/debian/apt_plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/debian/apt_cache.hpp"
#include "modules/debian/versions.hpp"

namespace drover::modules {
namespace {

bool has_apt_wildcard(std::string_view text) {
  return text.find_first_of("*?[]!") != text.npos;
}

Error no_such_apt_package(const std::string& name) {
  // Playbooks match on these messages, so they get no hint.
  if (has_apt_wildcard(name)) {
    return {ErrorKind::not_found, "No package(s) matching '{}' available", name};
  }
  return {ErrorKind::not_found, "No package matching '{}' is available", name};
}

std::vector<AptWish> apt_wishes(const Arguments& args, const DpkgStatus& status) {
  std::vector<AptWish> wishes;
  for (const std::string& text : args.texts("package")) {
    AptWish& wish = wishes.emplace_back(parse_apt_wish(text));
    wish.name = status.apt_name(wish.name);
  }
  return wishes;
}

/// A pattern reaches a foreign architecture only if it names one.
bool matches_apt_pattern(std::string_view name, std::string_view pattern) {
  return (name.find(':') == name.npos || pattern.find(':') != pattern.npos) &&
         data::matches_glob(name, pattern);
}

/// The real packages in apt's lists that match. Throws if there are none.
std::vector<std::string> offered_apt_matches(const std::string& pattern) {
  const std::size_t colon = std::min(pattern.find(':'), pattern.size());
  const std::string bare_pattern = pattern.substr(0, colon);
  std::vector<std::string> known;
  for (const std::string& name : ask_apt_names()) {
    if (data::matches_glob(name, bare_pattern)) known.push_back(name + pattern.substr(colon));
  }
  std::vector<std::string> matches;
  for (const auto& [name, offer] : ask_apt_offers(known, "")) {
    if (!offer.versions.empty() && matches_apt_pattern(name, pattern)) matches.push_back(name);
  }
  if (matches.empty()) throw no_such_apt_package(pattern);
  return matches;
}

std::vector<AptWish> expanded_apt_wishes(const Arguments& args, const DpkgStatus& status) {
  std::vector<AptWish> wishes;
  for (const AptWish& wish : apt_wishes(args, status)) {
    const std::vector<std::string> names =
        has_apt_wildcard(wish.name) ? offered_apt_matches(wish.name) : std::vector{wish.name};
    for (const std::string& name : names) wishes.push_back({name, wish.relation, wish.version});
  }
  return wishes;
}

/// Decides what apt-get is to be given, for the wishes that dpkg's status leaves open.
class AptChooser {
 public:
  AptChooser(const Arguments& args, const DpkgStatus& status) : args_(args), status_(status) {}

  bool is_settled(const AptWish& wish) const { return is_met(wish) && !wants_newest(wish); }

  void look_up(const std::vector<std::string>& names) {
    offers_.merge(ask_apt_offers(names, args_.text("default_release")));
  }

  /// None if nothing is needed after all.
  std::optional<std::string> choose(const AptWish& wish) {
    if (!offers_.contains(wish.name)) throw no_such_apt_package(wish.name);
    if (offers_.at(wish.name).versions.empty()) return choose_virtual(wish);
    if (args_.flag("only_upgrade") && !is_installed(wish.name)) return std::nullopt;
    if (has_the_best(wish)) return std::nullopt;
    const std::string version = best_version(wish);
    if (version.empty()) {
      throw Error(ErrorKind::not_found, "no available installation candidate for {}", wish.text());
    }
    return wish.name + "=" + version;
  }

 private:
  bool is_installed(const std::string& name) const {
    const DpkgPackage* package = status_.find(name);
    return package != nullptr && package->is_installed();
  }

  bool is_met(const AptWish& wish) const {
    return is_installed(wish.name) && wish.accepts(status_.find(wish.name)->version);
  }

  /// In Ansible "=1.*" means the newest 1.x, whatever the state.
  bool wants_newest(const AptWish& wish) const {
    return wish.relation == "=" ? has_apt_wildcard(wish.version) : args_.text("state") == "latest";
  }

  /// Empty if none will do.
  std::string best_version(const AptWish& wish) const {
    const auto offer = offers_.find(wish.name);
    if (offer == offers_.end()) return "";
    const auto& [candidate, versions] = offer->second;
    if (wish.relation != "=") return wish.accepts(candidate) ? candidate : "";
    const auto newest = std::ranges::find_if(
        versions, [&](const AptVersion& offered) { return wish.accepts(offered.version); });
    return newest != versions.end() ? newest->version : "";
  }

  bool has_the_best(const AptWish& wish) const {
    if (!is_met(wish)) return false;
    if (!wants_newest(wish)) return true;
    const std::string best = best_version(wish);
    return best.empty() || best == status_.find(wish.name)->version;
  }

  /// It stands for its provider if there is just one. apt-get deals with the other cases.
  std::optional<std::string> choose_virtual(const AptWish& wish) {
    const std::vector<std::string> providers = ask_apt_providers(wish.name);
    if (providers.empty()) throw no_such_apt_package(wish.name);
    const AptWish provider{providers.front(), wish.relation, wish.version};
    if (providers.size() == 1 && is_installed(provider.name)) {
      if (is_settled(provider)) return std::nullopt;
      look_up(providers);
      return choose(provider);
    }
    if (args_.flag("only_upgrade")) return std::nullopt;
    return wish.relation == "=" ? wish.text() : wish.name;
  }

  const Arguments& args_;
  const DpkgStatus& status_;
  AptOffers offers_;
};

/// The names in dpkg's status that a wish is about.
std::vector<std::string> known_apt_matches(const std::string& pattern, const DpkgStatus& status) {
  std::vector<std::string> names;
  if (!has_apt_wildcard(pattern)) {
    if (status.find(pattern) != nullptr) names.push_back(pattern);
    return names;
  }
  for (const auto& [name, package] : status.packages()) {
    if (matches_apt_pattern(name, pattern)) names.push_back(name);
  }
  // A pattern that matches nothing at all is likely a mistake, and fails.
  if (names.empty()) offered_apt_matches(pattern);
  return names;
}

}  // namespace

bool AptWish::accepts(std::string_view present) const {
  if (relation == "=") return data::matches_glob(present, version);
  return relation.empty() || compare_debian_versions(present, version) >= 0;
}

AptWish parse_apt_wish(std::string_view text) {
  if (std::ranges::count(text, '=') > 1) {
    throw Error(ErrorKind::invalid, "invalid package spec: {}", text);
  }
  const std::size_t equals = text.find('=');
  if (equals == text.npos) return {.name = trim(text)};
  const std::size_t start = equals > 0 && text[equals - 1] == '>' ? equals - 1 : equals;
  AptWish wish{.name = trim(text.substr(0, start)), .version = trim(text.substr(equals + 1))};
  // "nginx={{ version }}" with an empty version asks for any.
  if (!wish.version.empty()) wish.relation = text.substr(start, equals + 1 - start);
  return wish;
}

AptInstallation plan_apt_installation(const Arguments& args, const DpkgStatus& status) {
  AptChooser chooser(args, status);
  AptInstallation plan;
  std::vector<AptWish> open;
  std::vector<std::string> open_names;
  for (const AptWish& wish : expanded_apt_wishes(args, status)) {
    plan.named.push_back(wish.name);
    if (chooser.is_settled(wish)) continue;
    open.push_back(wish);
    open_names.push_back(wish.name);
  }
  chooser.look_up(open_names);
  for (const AptWish& wish : open) {
    if (auto argument = chooser.choose(wish)) plan.needed.push_back(std::move(*argument));
  }
  return plan;
}

std::vector<std::string> plan_apt_removal(Context& context, const DpkgStatus& status) {
  std::vector<std::string> names;
  for (const AptWish& wish : apt_wishes(context.args, status)) {
    for (const std::string& name : known_apt_matches(wish.name, status)) {
      const DpkgPackage& package = *status.find(name);
      if (package.state == "not-installed" || !wish.accepts(package.version)) continue;
      if (package.is_installed() || context.args.flag("purge")) {
        names.push_back(name);
      } else if (package.is_unpacked()) {
        context.warnings.emplace_back(
            fmt::format("{} is {}, so it counts as absent and stays; `purge: true` would remove it",
                        name, package.state));
      }
    }
  }
  return names;
}

std::vector<std::string> plan_apt_build_dependencies(const Arguments& args,
                                                     const DpkgStatus& status) {
  std::vector<std::string> sources;
  for (const AptWish& wish : expanded_apt_wishes(args, status)) {
    if (!is_debian_package_name(wish.name)) throw no_such_apt_package(wish.name);
    sources.push_back(wish.text());
  }
  return sources;
}

}  // namespace drover::modules
