#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for packages of any kind.
Catalog packages_catalog();

Module package_module();
Module package_facts_module();
Module pip_module();

}  // namespace drover::modules
