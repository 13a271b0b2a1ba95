#include "modules/debian/apt_cache.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/debian/tools.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

std::string ask_apt_cache(std::vector<std::string> argv,
                          const std::vector<std::string>& names = {}) {
  // Otherwise a name that it does not know is tried as a regular expression.
  argv.insert(argv.begin(), {"apt-cache", "-o", "APT::Cmd::Pattern-Only=true"});
  argv.emplace_back("--");
  argv.insert(argv.end(), names.begin(), names.end());
  ProgramOutput output = run_debian_tool({.argv = std::move(argv)});
  if (output.status != 0) throw Error(ErrorKind::failed, "apt-cache failed: {}", trim(output.err));
  return std::move(output.out);
}

/// "500 SOURCE", after any indentation.
std::string source_after_priority(const std::string& line) {
  const std::string text = trim(line);
  return text.substr(text.find(' ') + 1);
}

bool has_apt_lists() {
  return std::ranges::any_of(names_if_any("/var/lib/apt/lists"), [](const std::string& name) {
    return name.find("_Packages") != name.npos;
  });
}

}  // namespace

AptOffers parse_apt_offers(std::string_view policy) {
  constexpr std::string_view candidate = "  Candidate: ";
  constexpr std::size_t version_column = 5;
  AptOffers offers;
  AptOffer* offer = nullptr;
  for (const std::string& line : bare_lines(policy)) {
    const std::size_t indent = line.find_first_not_of(" *");
    if (indent == 0) {
      offer = line.ends_with(':') ? &(offers[line.substr(0, line.size() - 1)] = {}) : nullptr;
    } else if (offer == nullptr || indent == line.npos) {
      continue;
    } else if (line.starts_with(candidate)) {
      if (!line.ends_with("(none)")) offer->candidate = line.substr(candidate.size());
    } else if (indent == version_column) {
      offer->versions.push_back({.version = line.substr(indent, line.find(' ', indent) - indent)});
    } else if (indent > version_column && !offer->versions.empty() &&
               offer->versions.back().first_source.empty()) {
      offer->versions.back().first_source = source_after_priority(line);
    }
  }
  return offers;
}

std::map<std::string, std::string> parse_apt_origins(std::string_view policy) {
  // An origin may itself hold a comma.
  const data::Regex release(R"(\s+release (?:v=[^,]*,)?o=(.*?)(?:,[anlcb]=|$))");
  std::map<std::string, std::string> origins;
  std::string source;
  for (const std::string& line : bare_lines(policy)) {
    if (const auto match = release.match(line)) origins[source] = *match->groups[1];
    source = source_after_priority(line);
  }
  return origins;
}

bool is_debian_package_name(std::string_view name) {
  return data::Regex("[a-zA-Z0-9][a-zA-Z0-9+._-]*(:[a-z0-9-]+)?").full_match(name).has_value();
}

AptOffers ask_apt_offers(const std::vector<std::string>& names, const std::string& release) {
  std::vector<std::string> plain;
  std::ranges::copy_if(names, std::back_inserter(plain), is_debian_package_name);
  if (plain.empty()) return {};
  std::vector<std::string> argv{"policy"};
  if (!release.empty()) argv.insert(argv.end(), {"-o", "APT::Default-Release=" + release});
  return parse_apt_offers(ask_apt_cache(std::move(argv), plain));
}

std::vector<std::string> ask_apt_names() {
  return bare_lines(ask_apt_cache({"pkgnames"}));
}

std::vector<std::string> ask_apt_providers(const std::string& name) {
  const std::string shown = ask_apt_cache({"showpkg"}, {name});
  const std::size_t heading = shown.find("\nReverse Provides:");
  if (heading == shown.npos) return {};
  std::set<std::string> providers;  // Each comes once for every version.
  for (const std::string& line : bare_lines(shown.substr(shown.find('\n', heading + 1) + 1))) {
    if (!line.empty()) providers.insert(line.substr(0, line.find(' ')));
  }
  return {providers.begin(), providers.end()};
}

std::map<std::string, std::string> ask_apt_origins(const DpkgStatus& status) {
  if (status.packages().empty() || !has_apt_lists()) return {};
  std::vector<std::string> argv{"policy"};
  // Where apt keeps no digest of its lists, as in containers, the two questions share one.
  std::optional<TemporaryFolder> scratch;
  if (!path_exists("/var/cache/apt/pkgcache.bin")) {
    const std::string digest = scratch.emplace(scratch_folder()).path() / "pkgcache.bin";
    argv.insert(argv.end(), {"-o", "Dir::Cache::pkgcache=" + digest});
  }
  const auto origin_of_source = parse_apt_origins(ask_apt_cache(argv));
  std::map<std::string, std::string> origins;
  for (const auto& [name, offer] :
       parse_apt_offers(ask_apt_cache(argv, keys_of(status.packages())))) {
    const DpkgPackage* package = status.find(name);
    if (package == nullptr) continue;
    const auto present = std::ranges::find(offer.versions, package->version, &AptVersion::version);
    if (present == offer.versions.end()) continue;
    const auto origin = origin_of_source.find(present->first_source);
    if (origin != origin_of_source.end()) origins[name] = origin->second;
  }
  return origins;
}

}  // namespace drover::modules
