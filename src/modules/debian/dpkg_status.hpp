#pragma once

#include <map>
#include <set>
#include <string>

namespace drover::modules {

constexpr const char* dpkg_status_file = "/var/lib/dpkg/status";

/// Throws on a host without dpkg, and leaves to Python a call whose environment may point the tools
/// at another database than that file.
void require_usual_dpkg_database();

struct DpkgPackage {
  std::string version;
  std::string architecture;
  std::string section;
  std::string selection;  ///< "install", "hold", "deinstall" or "purge".
  std::string state;      ///< "installed", "half-configured", "config-files" and so on.

  bool is_installed() const { return state == "installed"; }

  /// Whether more than its configuration files is there, working or not.
  bool is_unpacked() const { return state != "not-installed" && state != "config-files"; }
};

/// What dpkg knows of this host's packages.
class DpkgStatus {
 public:
  using Packages = std::map<std::string, DpkgPackage, std::less<>>;

  DpkgStatus();  ///< Reads the host's.
  explicit DpkgStatus(std::string_view text);

  /// A name as apt prints it: with ":ARCHITECTURE" only if that is a foreign one.
  std::string apt_name(std::string_view name) const;

  /// Null if dpkg does not know it.
  const DpkgPackage* find(std::string_view name) const;

  /// By their `apt_name`.
  const Packages& packages() const { return packages_; }

  /// Those that apt installed only because another needs them.
  std::set<std::string> automatic_packages() const;

 private:
  std::string native_architecture_;
  Packages packages_;
};

}  // namespace drover::modules
