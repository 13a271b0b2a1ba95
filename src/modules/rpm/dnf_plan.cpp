#include "modules/rpm/dnf_plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// Those that any of the requests may mean, from one run of rpm.
std::vector<RpmPackage> installed_rpm_candidates(const std::vector<RpmRequest>& requests,
                                                 const RpmDatabase& database) {
  std::vector<std::string> names;
  for (const RpmRequest& request : requests) {
    if (request.kind != RpmRequest::Kind::package) continue;
    if (request.has_wildcard()) return database.all(RpmDatabase::Detail::capabilities);
    std::ranges::copy(request.possible_names(), std::back_inserter(names));
  }
  return database.providers_of(names);
}

/// For "@NAME:STREAM/PROFILE", of which the last two may be missing. False for a group.
bool is_enabled_dnf_module(const std::string& text, const std::string& root) {
  const auto match = data::Regex("@([^:/]+)(?::([^:/]+))?(?:/([^/]+))?").full_match(text);
  if (!match) return false;
  const auto& parts = match->groups;
  auto settings =
      settings_in(read_if_possible(fmt::format("{}/etc/dnf/modules.d/{}.module", root, *parts[1])));
  return settings["state"] == "enabled" && (!parts[2] || settings["stream"] == *parts[2]) &&
         (!parts[3] || std::ranges::count(comma_separated({settings["profiles"]}), *parts[3]) > 0);
}

class DnfPlanner {
 public:
  DnfPlanner(const Arguments& args, DnfState state, const RpmDatabase& database, DnfProgram& dnf)
      : args_(args), state_(state), database_(database), dnf_(dnf) {}

  DnfPlan plan(std::vector<RpmRequest> requests) && {
    if (state_ == DnfState::latest) {
      plan_.upgrades_all = std::erase_if(requests, [](auto& each) { return each.text == "*"; }) > 0;
    }
    plan_.removes_unused = args_.flag("autoremove");
    installed_ = installed_rpm_candidates(requests, database_);
    for (const RpmRequest& request : requests) add(request);
    return std::move(plan_);
  }

 private:
  void add(const RpmRequest& request) {
    switch (request.kind) {
      case RpmRequest::Kind::package:
        return add_package(request);
      case RpmRequest::Kind::file:
        return settle(request.text, !database_.providers_of({request.text}).empty());
      case RpmRequest::Kind::archive:
        return add_archive(request.text);
      case RpmRequest::Kind::group:
        return add_group(request.text);
      case RpmRequest::Kind::expression:
        return leave_to_dnf(request.text);
    }
  }

  bool only_updates() const { return state_ == DnfState::latest && args_.flag("update_only"); }

  void settle(const std::string& text, bool is_installed) {
    if (is_installed) {
      if (state_ == DnfState::latest) plan_.upgrade.push_back(text);
      if (state_ == DnfState::absent) plan_.remove.push_back(text);
    } else if (state_ == DnfState::absent) {
      plan_.notes.push_back("No match for argument: " + text);
    } else if (only_updates()) {
      plan_.notes.push_back(
          fmt::format("Packages providing {} not installed due to update_only specified", text));
    } else {
      plan_.install.push_back(text);
    }
  }

  void leave_to_dnf(const std::string& text) {
    if (state_ != DnfState::absent && !only_updates()) plan_.install.push_back(text);
    settle(text, true);
  }

  void downgrade_if_allowed(const std::string& text) {
    if (!args_.flag("allow_downgrade")) return;
    (dnf_.is_old_yum() ? plan_.downgrade : plan_.install).push_back(text);
  }

  /// dnf takes a word for the name of a package if any has it, and only otherwise for a capability
  /// or a version. So curl-minimal, which provides "curl", does not stand for curl.
  bool is_name_in_repositories(const RpmRequest& request) {
    if (!request.relation.empty() || request.name.find('(') != request.name.npos) return false;
    if (dnf_.is_old_yum()) return false;
    return std::ranges::any_of(dnf_.repoquery({request.name}), [&](const RpmPackage& package) {
      return data::matches_glob(package.name, request.name);
    });
  }

  bool is_installed(const RpmRequest& request) {
    const auto is_named = [&](const RpmPackage& each) { return request.names(each); };
    const auto provides = [&](const RpmPackage& each) { return request.is_provided_by(each); };
    return std::ranges::any_of(installed_, is_named) ||
           (std::ranges::any_of(installed_, provides) && !is_name_in_repositories(request));
  }

  /// How the newest installed version stands to that of "NAME-VERSION". None for any other request.
  std::optional<std::weak_ordering> installed_against_asked(const RpmRequest& request) {
    std::optional<std::weak_ordering> newest;
    for (const RpmPackage& package : installed_) {
      const std::optional<RpmVersion> asked = request.version_asked_of(package);
      if (!asked) continue;
      // "texlive-12many" is no version of texlive.
      const bool is_number = data::Regex(R"(\d+(\..*)?)").full_match(asked->version).has_value();
      if (!is_number && is_name_in_repositories(request)) return std::nullopt;
      newest = compare_rpm_versions(package.version, *asked);
      if (*newest > 0) break;
    }
    return newest;
  }

  /// "php-*" means all such packages, but to hand dnf the pattern would upgrade those that are
  /// there.
  void add_missing_matches(const RpmRequest& request) {
    if (state_ == DnfState::absent || only_updates() || dnf_.is_old_yum()) return;
    const auto is_version_of = [&](const RpmPackage& each) {
      return request.version_asked_of(each).has_value();
    };
    if (std::ranges::any_of(installed_, is_version_of)) return;
    for (const RpmPackage& package : dnf_.repoquery({request.name})) {
      if (package.architecture == "src" || !request.names(package)) continue;
      if (std::ranges::count(installed_, package.name, &RpmPackage::name) > 0) continue;
      if (std::ranges::count(plan_.install, package.name) == 0)
        plan_.install.push_back(package.name);
    }
  }

  void add_package(const RpmRequest& request) {
    const bool is_there = is_installed(request);
    if (is_there && request.has_wildcard()) add_missing_matches(request);
    if (is_there || state_ == DnfState::absent) return settle(request.text, is_there);
    const std::optional<std::weak_ordering> order = installed_against_asked(request);
    if (order && *order > 0) return downgrade_if_allowed(request.text);
    settle(request.text, order && only_updates());
  }

  /// As dnf knows a file: absolute, and ending in ".rpm".
  std::string local_archive(const std::string& source) {
    if (!is_url(source)) return fs::absolute(source);
    const DownloadOptions options{.validate_certs = args_.flag("validate_certs")};
    const std::string path = plan_.downloads.emplace_back(source, options).path();
    std::string plain = join_path(folder_of(path), "package.rpm");
    fs::rename(path, plain);
    return plain;
  }

  void add_archive(const std::string& source) {
    if (state_ == DnfState::absent) {
      throw Error(ErrorKind::invalid, "Cannot remove paths -- please specify package name.");
    }
    const std::string path = local_archive(source);
    const RpmPackage offered = read_rpm_archive(path);
    std::vector<RpmPackage> others = database_.providers_of({offered.name});
    std::erase_if(others, [&](const RpmPackage& other) {
      return other.name != offered.name || other.architecture != offered.architecture;
    });
    const auto has = [&](std::weak_ordering order) {
      return std::ranges::any_of(others, [&](const RpmPackage& other) {
        return compare_rpm_versions(other.version, offered.version) == order;
      });
    };
    if (has(std::weak_ordering::equivalent)) return;
    if (has(std::weak_ordering::greater)) return downgrade_if_allowed(path);
    if (!others.empty() || !only_updates()) plan_.install.push_back(path);
  }

  void add_group(const std::string& text) {
    if (is_enabled_dnf_module(text, args_.text("installroot"))) {
      if (state_ == DnfState::absent) leave_to_python("drover cannot remove a module's stream");
      return settle(text, true);
    }
    const bool is_module = text.find_first_of(":/") != text.npos && text.find(' ') == text.npos;
    if (is_module) return settle(text, false);
    leave_to_dnf(text);
  }

  const Arguments& args_;
  DnfState state_;
  const RpmDatabase& database_;
  DnfProgram& dnf_;
  std::vector<RpmPackage> installed_;
  DnfPlan plan_;
};

}  // namespace

DnfPlan plan_dnf_call(const Arguments& args, DnfState state, const RpmDatabase& database,
                      DnfProgram& dnf) {
  std::vector<RpmRequest> requests;
  for (const std::string& text : comma_separated(args.texts("name"))) {
    requests.push_back(parse_rpm_request(text));
  }
  return DnfPlanner(args, state, database, dnf).plan(std::move(requests));
}

}  // namespace drover::modules
