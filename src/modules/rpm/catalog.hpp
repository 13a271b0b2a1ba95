#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for RPM packages.
Catalog rpm_catalog();

}  // namespace drover::modules
