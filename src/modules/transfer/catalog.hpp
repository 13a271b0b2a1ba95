#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for downloads and archives.
Catalog transfer_catalog();

Module get_url_module();
Module unarchive_module();
Module uri_module();

}  // namespace drover::modules
