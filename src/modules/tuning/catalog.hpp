#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for a host's settings.
Catalog tuning_catalog();

Module alternatives_module();
Module cron_module();
Module hostname_module();
Module ini_file_module();
Module iptables_module();
Module modprobe_module();
Module mount_module();
Module sysctl_module();

}  // namespace drover::modules
