#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for services.
Catalog services_catalog();

}  // namespace drover::modules
