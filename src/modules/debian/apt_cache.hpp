#pragma once

#include <map>
#include <string>
#include <vector>

#include "modules/debian/dpkg_status.hpp"

namespace drover::modules {

// What apt's lists offer. Pins decide much of that, so apt-cache is asked.

struct AptVersion {
  std::string version;
  std::string
      first_source;  ///< "URI SUITE/COMPONENT ARCHITECTURE Packages", or dpkg's status file.
};

struct AptOffer {
  std::string candidate;             ///< Empty if there is none.
  std::vector<AptVersion> versions;  ///< The newest first. A virtual package has none.
};

/// By the names that apt prints.
using AptOffers = std::map<std::string, AptOffer>;

/// Reads `apt-cache policy NAME...`.
AptOffers parse_apt_offers(std::string_view policy);

/// Reads `apt-cache policy`: the origin of each source that names one.
std::map<std::string, std::string> parse_apt_origins(std::string_view policy);

/// Whether apt can only take it for a package's name: no option, path, release or search pattern.
bool is_debian_package_name(std::string_view name);

/// Names that apt does not know are left out. `release` is preferred, unless it is empty.
AptOffers ask_apt_offers(const std::vector<std::string>& names, const std::string& release);

/// Every name that apt knows, without architectures.
std::vector<std::string> ask_apt_names();

/// The packages that provide a virtual one.
std::vector<std::string> ask_apt_providers(const std::string& name);

/// For each package whose present version is in a repository, that repository's origin.
std::map<std::string, std::string> ask_apt_origins(const DpkgStatus& status);

}  // namespace drover::modules
