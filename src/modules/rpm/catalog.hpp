#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for RPM packages.
Catalog rpm_catalog();

Module dnf_module();
Module dnf5_module();
Module yum_module();
Module rpm_key_module();
Module yum_repository_module();

}  // namespace drover::modules
