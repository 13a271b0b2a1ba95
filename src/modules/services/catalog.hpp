#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for services.
Catalog services_catalog();

Module service_module();
Module service_facts_module();
Module systemd_service_module();

}  // namespace drover::modules
