#include "modules/rpm/dnf_list.hpp"

#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

data::List list_dnf_repositories(DnfProgram& dnf) {
  data::List repositories;
  bool is_past_heading = false;
  for (const std::string& line : bare_lines(dnf.ask("repolist", {"--enabled"}))) {
    if (const std::vector<std::string> words = words_of(line); is_past_heading && !words.empty()) {
      repositories.emplace_back(data::Dict{{"repoid", words.front()}, {"state", "enabled"}});
    }
    is_past_heading = is_past_heading || line.starts_with("repo id");
  }
  return repositories;
}

data::List list_dnf_packages(DnfProgram& dnf, const std::vector<std::string>& selection) {
  data::List packages;
  for (const RpmPackage& package : dnf.repoquery(selection)) {
    const auto& [epoch, version, release] = package.version;
    const std::string& repository = package.provides.at(0).name;
    const std::string with_epoch =
        fmt::format("{}:{}-{}-{}.{}", epoch, package.name, version, release, package.architecture);
    packages.emplace_back(
        data::Dict{{"name", package.name},
                   {"arch", package.architecture},
                   {"epoch", epoch},
                   {"version", version},
                   {"release", release},
                   {"repo", repository},
                   {"envra", with_epoch},
                   {"nevra", with_epoch},
                   {"yumstate", repository == "@System" ? "installed" : "available"}});
  }
  return packages;
}

}  // namespace

data::List list_with_dnf(DnfProgram& dnf, const std::string& subject) {
  if (dnf.is_old_yum()) leave_to_python("drover cannot list packages with a yum older than dnf");
  if (subject == "repos" || subject == "repositories") return list_dnf_repositories(dnf);
  if (subject == "updates" || subject == "upgrades") return list_dnf_packages(dnf, {"--upgrades"});
  if (subject == "installed" || subject == "available") {
    return list_dnf_packages(dnf, {"--" + subject});
  }
  if (subject.starts_with('-')) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of a package", subject);
  }
  data::List packages = list_dnf_packages(dnf, {"--installed", subject});
  for (const data::Value& package : list_dnf_packages(dnf, {subject})) packages.push_back(package);
  return packages;
}

}  // namespace drover::modules
