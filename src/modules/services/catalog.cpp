#include "modules/services/catalog.hpp"

namespace drover::modules {

Catalog services_catalog() {
  return {
      {"service", service_module()},
      {"service_facts", service_facts_module()},
      {"systemd", systemd_service_module()},
      {"systemd_service", systemd_service_module()},
  };
}

}  // namespace drover::modules
