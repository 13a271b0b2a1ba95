#include "modules/facts/release_files.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/programs.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

void set_distribution_version(data::Dict& facts, std::string_view version) {
  facts.update({{"distribution_version", version},
                {"distribution_major_version", version.substr(0, version.find('.'))}});
}

void set_release_file(data::Dict& facts, const char* path, const char* variety) {
  facts.update({{"distribution_file_path", path},
                {"distribution_file_variety", variety},
                {"distribution_file_parsed", true}});
}

/// From a line such as "CentOS Linux release 7.9.2009 (Core)".
void refine_by_redhat_release(data::Dict& facts, const std::string& line) {
  const auto match = data::Regex(R"(release (\d+(?:\.\d+)?)[^(]*(?:\((.*)\))?)").search(line);
  const bool is_red_hat = line.starts_with("Red Hat");
  // Version 6 has no os-release.
  if (match && facts.get("distribution") == "OtherLinux") {
    facts.update({{"distribution", is_red_hat ? "RedHat" : split(line, ' ').front()},
                  {"distribution_release", match->groups[2].value_or("NA")},
                  {"os_family", "RedHat"}});
    set_distribution_version(facts, *match->groups[1]);
  }
  if (facts.get("os_family") != "RedHat") return;
  // Its os-release has only the major version.
  if (match && facts.get("distribution") == "CentOS") {
    set_distribution_version(facts, *match->groups[1]);
  }
  if (facts.get("distribution") == "OracleLinux") {
    set_release_file(facts, "/etc/oracle-release", "OracleLinux");
    facts.set("distribution_file_search_string", "Oracle Linux");
  } else if (line.starts_with("CentOS Stream")) {
    set_release_file(facts, "/etc/centos-release", "CentOS");
  } else {
    set_release_file(facts, "/etc/redhat-release", "RedHat");
    if (is_red_hat) facts.set("distribution_file_search_string", "Red Hat");
  }
}

}  // namespace

void refine_by_release_files(data::Dict& facts) {
  const std::string name = facts.get("distribution").as_string();
  const std::string version = facts.get("distribution_version").as_string();
  if (name == "Debian" && version == "NA") {
    // Testing and unstable have no number. Ansible then asks lsb_release, which says so.
    const std::string own = find_program("lsb_release") ? "n/a" : value_in("/etc/debian_version");
    if (!own.empty()) set_distribution_version(facts, own);
  } else if (name == "Amazon") {
    const std::vector<std::string> parts = split(version, '.');
    facts.update({{"distribution_file_variety", "Amazon"},
                  {"distribution_minor_version", parts.size() > 1 ? parts[1] : "NA"}});
  } else if (name == "Alpine") {
    if (const std::string own = value_in("/etc/alpine-release"); !own.empty()) {
      set_distribution_version(facts, own);
      set_release_file(facts, "/etc/alpine-release", "Alpine");
    }
  } else if (const std::string line = value_in("/etc/redhat-release"); !line.empty()) {
    refine_by_redhat_release(facts, line);
  }
}

}  // namespace drover::modules
