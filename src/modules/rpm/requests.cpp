#include "modules/rpm/requests.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {
namespace {

bool rpm_name_fits(const RpmRequest& request, const std::string& name) {
  return name == request.name || (request.has_wildcard() && data::matches_glob(name, request.name));
}

bool rpm_version_fits(const RpmRequest& request, const RpmVersion& version) {
  const std::weak_ordering order = compare_rpm_versions(version, request.version);
  if (order == 0) return request.relation.ends_with('=');
  return request.relation.starts_with(order < 0 ? '<' : '>');
}

std::vector<std::string> spellings_of_rpm_package(const RpmPackage& package) {
  const auto& [epoch, version, release] = package.version;
  std::vector<std::string> spellings{package.name, package.name + '.' + package.architecture};
  for (const std::string& start : {fmt::format("{}-{}", package.name, version),
                                   fmt::format("{}-{}:{}", package.name, epoch, version)}) {
    spellings.push_back(start);
    spellings.push_back(fmt::format("{}-{}", start, release));
    spellings.push_back(fmt::format("{}-{}.{}", start, release, package.architecture));
  }
  return spellings;
}

RpmRequest::Kind kind_of_rpm_request(const RpmRequest& request) {
  using enum RpmRequest::Kind;
  const std::string& text = request.text;
  if (is_url(text) || text.ends_with(".rpm")) return archive;
  if (text.starts_with('@')) return group;
  if (text.starts_with('(') || text.starts_with("*/")) return expression;
  if (text.starts_with('/')) return request.has_wildcard() ? expression : file;
  return package;
}

}  // namespace

bool RpmRequest::has_wildcard() const {
  return name.find_first_of("*?[") != name.npos;
}

std::vector<std::string> RpmRequest::possible_names() const {
  std::vector<std::string> possible{name};
  if (!relation.empty()) return possible;
  const auto add_start = [&](std::size_t end) {
    if (end != name.npos && end > 0) possible.push_back(name.substr(0, end));
  };
  const std::size_t last_dash = name.rfind('-');
  add_start(name.rfind('.'));
  add_start(last_dash);
  add_start(name.substr(0, last_dash).rfind('-'));
  return possible;
}

bool RpmRequest::names(const RpmPackage& package) const {
  if (!relation.empty()) {
    return rpm_name_fits(*this, package.name) && rpm_version_fits(*this, package.version);
  }
  return std::ranges::any_of(spellings_of_rpm_package(package), [&](const std::string& spelling) {
    return rpm_name_fits(*this, spelling);
  });
}

bool RpmRequest::is_provided_by(const RpmPackage& package) const {
  return std::ranges::any_of(package.provides, [&](const RpmPackage::Capability& capability) {
    return rpm_name_fits(*this, capability.name) &&
           (relation.empty() || capability.version.empty() ||
            rpm_version_fits(*this, parse_rpm_version(capability.version)));
  });
}

std::optional<RpmVersion> RpmRequest::version_asked_of(const RpmPackage& package) const {
  if (!relation.empty() || !name.starts_with(package.name + '-')) return std::nullopt;
  std::string rest = name.substr(package.name.size() + 1);
  if (rest.ends_with('.' + package.architecture)) rest.erase(rest.rfind('.'));
  if (!data::Regex(R"(\d[^-]*(-[\d*][^-]*)?)").full_match(rest)) return std::nullopt;
  RpmVersion asked = parse_rpm_version(rest);
  if (asked.epoch.empty()) asked.epoch = package.version.epoch;
  return asked;
}

RpmRequest parse_rpm_request(const std::string& text) {
  RpmRequest request{.text = text, .name = text};
  request.kind = kind_of_rpm_request(request);
  if (request.kind == RpmRequest::Kind::archive) return request;
  if (text.starts_with('-') || data::Regex(R"([%\x00-\x1f])").search(text)) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of a package", text)
        .with_hint("a name is one line, has no '%', and does not start with '-'");
  }
  if (request.kind != RpmRequest::Kind::package) return request;

  const data::Regex comparison(R"(((?:[^ <>=(]|\([^)]*\))+) *([<>]=?|=)=? *([^ <>=]+))");
  if (const auto match = comparison.full_match(text)) {
    request.name = *match->groups[1];
    request.relation = *match->groups[2];
    request.version = parse_rpm_version(*match->groups[3]);
    request.text = fmt::format("{} {} {}", request.name, request.relation, *match->groups[3]);
  } else if (text.find(' ') != text.npos) {
    throw Error(ErrorKind::invalid, "'{}' looks like a space separated string of packages", text)
        .with_hint("give a list, or put commas between them");
  }
  return request;
}

std::vector<std::string> comma_separated(const std::vector<std::string>& entries) {
  std::vector<std::string> pieces;
  for (const std::string& piece : split(join(entries, ","), ',')) {
    if (std::string bare = trim(piece); !bare.empty()) pieces.push_back(std::move(bare));
  }
  return pieces;
}

}  // namespace drover::modules
