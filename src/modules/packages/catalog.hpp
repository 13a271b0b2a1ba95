#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for packages of any kind.
Catalog packages_catalog();

}  // namespace drover::modules
