#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for Debian's packages.
Catalog debian_catalog();

}  // namespace drover::modules
