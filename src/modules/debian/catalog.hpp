#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for Debian's packages.
Catalog debian_catalog();

Module apt_module();
Module apt_key_module();
Module apt_repository_module();
Module deb822_repository_module();
Module debconf_module();
Module dpkg_selections_module();

}  // namespace drover::modules
