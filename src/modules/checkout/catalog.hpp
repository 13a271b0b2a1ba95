#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for version control.
Catalog checkout_catalog();

Module git_module();

}  // namespace drover::modules
