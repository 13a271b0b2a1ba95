#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for users, groups and their keys.
Catalog accounts_catalog();

Module authorized_key_module();
Module getent_module();
Module group_module();
Module known_hosts_module();
Module user_module();

}  // namespace drover::modules
