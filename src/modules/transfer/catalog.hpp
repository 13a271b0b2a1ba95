#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for downloads, archives and checkouts.
Catalog transfer_catalog();

}  // namespace drover::modules
