#include "modules/debian/dpkg_status.hpp"

#include <cstdlib>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/debian/stanzas.hpp"
#include "modules/module.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

std::string dpkg_name_with_architecture(const Stanza& stanza) {
  return std::string(stanza["Package"]).append(":").append(stanza["Architecture"]);
}

}  // namespace

void require_usual_dpkg_database() {
  if (!path_exists(dpkg_status_file)) {
    throw Error(ErrorKind::not_found, "this host has no dpkg: {} is missing", dpkg_status_file)
        .with_hint("the module `package` picks a host's own package manager");
  }
  for (const char* variable : {"APT_CONFIG", "DPKG_ADMINDIR", "DPKG_ROOT"}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') {
      leave_to_python(fmt::format("{} may move the database of packages", variable));
    }
  }
}

DpkgStatus::DpkgStatus() : DpkgStatus(read_file(dpkg_status_file)) {}

DpkgStatus::DpkgStatus(std::string_view text) {
  std::vector<std::pair<std::string, DpkgPackage>> listed;
  for_each_stanza(text, [&](const Stanza& stanza) {
    const std::string_view status = stanza["Status"];  // "install ok installed"
    DpkgPackage package{.version = std::string(stanza["Version"]),
                        .architecture = std::string(stanza["Architecture"]),
                        .section = std::string(stanza["Section"]),
                        .selection = std::string(status.substr(0, status.find(' '))),
                        .state = std::string(status.substr(status.rfind(' ') + 1))};
    if (stanza["Package"] == "dpkg" && package.is_unpacked()) {
      native_architecture_ = package.architecture;
    }
    listed.emplace_back(dpkg_name_with_architecture(stanza), std::move(package));
  });
  if (native_architecture_.empty()) {
    native_architecture_ = trim(ask_program({"dpkg", "--print-architecture"}).value_or(""));
  }
  for (auto& [name, package] : listed) {
    packages_.emplace_hint(packages_.end(), apt_name(name), std::move(package));
  }
}

std::string DpkgStatus::apt_name(std::string_view name) const {
  const std::size_t colon = name.find(':');
  if (colon == name.npos) return std::string(name);
  const std::string_view architecture = name.substr(colon + 1);
  const bool is_native = architecture.empty() || architecture == native_architecture_ ||
                         architecture == "all" || architecture == "native";
  return std::string(is_native ? name.substr(0, colon) : name);
}

const DpkgPackage* DpkgStatus::find(std::string_view name) const {
  const auto found = packages_.find(apt_name(name));
  return found != packages_.end() ? &found->second : nullptr;
}

std::set<std::string> DpkgStatus::automatic_packages() const {
  std::set<std::string> names;
  for_each_stanza(read_if_possible("/var/lib/apt/extended_states"), [&](const Stanza& stanza) {
    if (stanza["Auto-Installed"] == "1")
      names.insert(apt_name(dpkg_name_with_architecture(stanza)));
  });
  return names;
}

}  // namespace drover::modules
