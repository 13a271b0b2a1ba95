#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "modules/facts/facts.hpp"
#include "modules/facts/release_files.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"
#include "modules/system/python.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

struct KnownDistribution {
  std::string_view id;  ///< In os-release.
  std::string_view name;
  std::string_view family;
};

constexpr auto known_distributions = std::to_array<KnownDistribution>({
    {"debian", "Debian", "Debian"},
    {"raspbian", "Debian", "Debian"},
    {"ubuntu", "Ubuntu", "Debian"},
    {"linuxmint", "Linux Mint", "Debian"},
    {"pop", "Pop!_OS", "Debian"},
    {"kali", "Kali", "Debian"},
    {"devuan", "Devuan", "Debian"},
    {"rhel", "RedHat", "RedHat"},
    {"centos", "CentOS", "RedHat"},
    {"fedora", "Fedora", "RedHat"},
    {"rocky", "Rocky", "RedHat"},
    {"almalinux", "AlmaLinux", "RedHat"},
    {"ol", "OracleLinux", "RedHat"},
    {"amzn", "Amazon", "RedHat"},
    {"cloudlinux", "CloudLinux", "RedHat"},
    {"openeuler", "openEuler", "RedHat"},
    {"sles", "SLES", "Suse"},
    {"sles_sap", "SLES_SAP", "Suse"},
    {"sled", "SLED", "Suse"},
    {"suse", "SuSE", "Suse"},
    {"opensuse-leap", "openSUSE Leap", "Suse"},
    {"opensuse-tumbleweed", "openSUSE Tumbleweed", "Suse"},
    {"arch", "Archlinux", "Archlinux"},
    {"alpine", "Alpine", "Alpine"},
    {"gentoo", "Gentoo", "Gentoo"},
    {"slackware", "Slackware", "Slackware"},
    {"flatcar", "Flatcar", "Flatcar"},
    {"nixos", "NixOS", "NixOS"},
});

const KnownDistribution* distribution_with_id(const std::string& id) {
  const auto* found = std::ranges::find(known_distributions, id, &KnownDistribution::id);
  return found != known_distributions.end() ? found : nullptr;
}

std::string os_release_path() {
  return path_exists("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release";
}

/// From "9.3 (Blue Onyx)", where there is no field for it.
std::string code_name_in(std::map<std::string, std::string>& release) {
  if (release.contains("VERSION_CODENAME")) return release["VERSION_CODENAME"];
  if (release["NAME"] == "CentOS Stream") return "Stream";
  const std::string& version = release["VERSION"];
  const std::size_t open = version.find('(');
  if (open == version.npos) return "NA";
  return version.substr(open + 1, version.find(')', open) - open - 1);
}

/// "3.11.2". The interpreter is started only if its headers are not there to tell.
std::string version_of_python(const std::string& program) {
  const std::string real = real_path(program);
  const std::string header = read_if_possible(
      fmt::format("{}/../include/{}/patchlevel.h", folder_of(real), base_name(real)));
  if (const std::size_t at = header.find("#define PY_VERSION "); at != header.npos) {
    return split(header.substr(at), '"').at(1);
  }
  const auto words = words_of(ask_program({program, "-V"}).value_or(""));
  return words.size() > 1 ? words[1] : "";
}

}  // namespace

data::Dict distribution_facts(std::string_view os_release, const std::string& debian_version) {
  std::map<std::string, std::string> release = settings_in(os_release);
  const std::string id = to_lower(release["ID"]);
  const KnownDistribution* known = distribution_with_id(id);
  std::string name = known != nullptr ? std::string(known->name) : release["NAME"];
  if (name.empty()) name = "OtherLinux";
  for (const std::string& like : words_of(release["ID_LIKE"])) {
    if (known == nullptr) known = distribution_with_id(like);
  }
  const std::string family = known != nullptr ? std::string(known->family) : name;

  std::string version = release["VERSION_ID"].empty() ? "NA" : release["VERSION_ID"];
  const bool has_point_release = name == "Debian" && debian_version.starts_with(version + '.');
  if (has_point_release && id == "debian") version = debian_version;
  const std::vector<std::string> parts = split(version, '.');
  data::Dict facts{{"distribution", name},
                   {"distribution_version", version},
                   {"distribution_major_version", parts[0]},
                   {"distribution_release", code_name_in(release)},
                   {"distribution_file_variety", family},
                   {"os_family", family}};
  if (has_point_release) facts.set("distribution_minor_version", split(debian_version, '.').at(1));
  if (family == "Suse" && parts.size() > 1) facts.set("distribution_release", parts[1]);
  return facts;
}

void gather_distribution(Context& /*context*/, data::Dict& facts) {
  const std::string path = os_release_path();
  const std::string text = read_if_possible(path);
  facts.update(distribution_facts(text, value_in("/etc/debian_version")));
  facts.update({{"distribution_file_path", path}, {"distribution_file_parsed", !text.empty()}});
  refine_by_release_files(facts);
}

void gather_lsb(Context& /*context*/, data::Dict& facts) {
  data::Dict lsb;
  const auto describe = [&](const std::string& id, const std::string& release,
                            const std::string& code_name, const std::string& description) {
    lsb = {{"id", id},
           {"release", release},
           {"major_release", split(release, '.').front()},
           {"codename", code_name},
           {"description", description}};
  };
  if (auto file = settings_in(read_if_possible("/etc/lsb-release")); file.contains("DISTRIB_ID")) {
    describe(file["DISTRIB_ID"], file["DISTRIB_RELEASE"], file["DISTRIB_CODENAME"],
             file["DISTRIB_DESCRIPTION"]);
  } else if (find_program("lsb_release")) {
    // That program is a script that reads the same file.
    auto release = settings_in(read_if_possible(os_release_path()));
    const std::string& id = release["ID"];
    const std::string capitalised = id.empty() ? id : to_upper(id.substr(0, 1)) + id.substr(1);
    describe(to_lower(release["NAME"]) == id ? release["NAME"] : capitalised,
             release["VERSION_ID"].empty() ? "n/a" : release["VERSION_ID"], code_name_in(release),
             release["PRETTY_NAME"]);
  }
  facts.set("lsb", std::move(lsb));
}

void gather_package_manager(Context& /*context*/, data::Dict& facts) {
  struct Manager {
    const char* name;
    const char* program;
    const char* family;
  };
  constexpr auto managers =
      std::to_array<Manager>({{"apt", "/usr/bin/apt-get", "Debian"},
                              {"atomic_container", "/run/ostree-booted", "RedHat"},
                              {"dnf", "/usr/bin/dnf", "RedHat"},
                              {"dnf", "/usr/bin/microdnf", "RedHat"},
                              {"dnf5", "/usr/bin/dnf5", "RedHat"},
                              {"yum", "/usr/bin/yum", "RedHat"},
                              {"zypper", "/usr/bin/zypper", "Suse"},
                              {"pacman", "/usr/bin/pacman", "Archlinux"},
                              {"apk", "/sbin/apk", "Alpine"},
                              {"portage", "/usr/bin/emerge", "Gentoo"},
                              {"xbps", "/usr/bin/xbps-install", "Void"},
                              {"opkg", "/bin/opkg", "OpenWrt"}});
  facts.set("pkg_mgr", "unknown");
  for (const Manager& manager : managers) {
    if (!path_exists(manager.program)) continue;
    // A host may also have another family's, to build packages with.
    const bool is_own = facts.get("os_family") == data::Value(manager.family);
    if (!is_own && facts.get("pkg_mgr") != data::Value("unknown")) continue;
    const bool leads_to_dnf5 = base_name(real_path(manager.program)) == "dnf5";
    facts.set("pkg_mgr", leads_to_dnf5 ? "dnf5" : manager.name);
    if (is_own) return;
  }
}

void gather_service_manager(Context& /*context*/, data::Dict& facts) {
  std::string name = value_in("/proc/1/comm");
  if (name == "openrc-init") name = "openrc";
  if (name == "procd") name = "openwrt_init";
  // A shell is the first process of a container, and "init" could be anything.
  if (name.empty() || name == "init" || name.ends_with("sh")) {
    const bool boots_systemd =
        is_link("/sbin/init") && base_name(link_target("/sbin/init")) == "systemd";
    if (path_exists("/run/systemd/system") || boots_systemd) {
      name = "systemd";
    } else if (path_exists("/sbin/openrc")) {
      name = "openrc";
    } else {
      name = path_exists("/etc/init.d") ? "sysvinit" : "service";
    }
  }
  facts.set("service_mgr", name);
}

void gather_systemd(Context& /*context*/, data::Dict& facts) {
  if (!path_exists("/run/systemd/system")) return;
  // Its version is in the name of its library, which spares starting systemctl.
  constexpr std::string_view library = "libsystemd-shared-";
  const std::string machine = facts.contains("machine") ? facts.get("machine").as_string() : "";
  for (const std::string& folder :
       {std::string("/usr/lib/systemd"), std::string("/usr/lib64/systemd"),
        fmt::format("/usr/lib/{}-linux-gnu/systemd", machine)}) {
    if (!is_readable(folder)) continue;
    for (const std::string& name : names_in(folder)) {
      if (!name.starts_with(library)) continue;
      facts.set("systemd", data::Dict{{"version", leading_number(name.substr(library.size()))}});
      return;
    }
  }
}

void gather_python(Context& context, data::Dict& facts) {
  const std::vector<std::string> words = python_command(context.args.text("_python"));
  const bool through_env = !words.empty() && base_name(words.front()) == "env";
  const auto program =
      words.empty() ? std::nullopt : find_program(through_env ? words.back() : words.front());
  if (!program || !path_exists(*program)) return;
  const std::string version = version_of_python(*program);
  const std::vector<std::string> parts = split(version, '.');
  if (parts.size() != 3) return;
  const data::List numbers{leading_number(parts[0]), leading_number(parts[1]),
                           leading_number(parts[2]), "final", 0};
  facts.set("python_version", version);
  facts.set("python", data::Dict{{"executable", *program},
                                 {"type", "cpython"},
                                 {"has_sslcontext", true},
                                 {"version_info", numbers},
                                 {"version", data::Dict{{"major", numbers[0]},
                                                        {"minor", numbers[1]},
                                                        {"micro", numbers[2]},
                                                        {"releaselevel", numbers[3]},
                                                        {"serial", numbers[4]}}}});
}

}  // namespace drover::modules
