#pragma once

#include "modules/debian/dpkg_status.hpp"
#include "modules/module.hpp"

namespace drover::modules {

// Which packages a call of `apt` must hand to apt-get. No tool is asked where dpkg's status settles
// it.

/// "nginx", "nginx:i386=1.22*", "nginx>=1.22" or "php8.2-*".
struct AptWish {
  std::string name;
  std::string relation;  ///< "=", ">=" or none.
  std::string version;

  std::string text() const { return name + relation + version; }
  bool accepts(std::string_view present) const;
};

/// Throws `invalid` for more than one "=".
AptWish parse_apt_wish(std::string_view text);

struct AptInstallation {
  std::vector<std::string> needed;  ///< Arguments for `apt-get install`.
  std::vector<std::string> named;   ///< All that were asked for, needed or not.
};

/// For `present`, `latest` and `fixed`. Throws for what apt does not offer.
AptInstallation plan_apt_installation(const Arguments& args, const DpkgStatus& status);

/// Arguments for `apt-get remove`. It warns of a broken package that stays.
std::vector<std::string> plan_apt_removal(Context& context, const DpkgStatus& status);

/// Arguments for `apt-get build-dep`.
std::vector<std::string> plan_apt_build_dependencies(const Arguments& args,
                                                     const DpkgStatus& status);

}  // namespace drover::modules
