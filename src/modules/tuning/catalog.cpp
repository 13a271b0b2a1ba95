#include "modules/tuning/catalog.hpp"

namespace drover::modules {

Catalog tuning_catalog() {
  return {
      {"alternatives", alternatives_module()},
      {"cron", cron_module()},
      {"hostname", hostname_module()},
      {"ini_file", ini_file_module()},
      {"iptables", iptables_module()},
      {"modprobe", modprobe_module()},
      {"mount", mount_module()},
      {"sysctl", sysctl_module()},
  };
}

}  // namespace drover::modules
