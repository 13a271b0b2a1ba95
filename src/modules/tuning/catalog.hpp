#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for a host's settings.
Catalog tuning_catalog();

}  // namespace drover::modules
