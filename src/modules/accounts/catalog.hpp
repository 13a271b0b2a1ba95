#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for users, groups and their keys.
Catalog accounts_catalog();

Module group_module();
Module user_module();

}  // namespace drover::modules
