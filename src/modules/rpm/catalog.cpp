#include "modules/rpm/catalog.hpp"

namespace drover::modules {

Catalog rpm_catalog() {
  return {
      {"dnf", dnf_module()},
      {"dnf5", dnf5_module()},
      {"rpm_key", rpm_key_module()},
      {"yum", yum_module()},
      {"yum_repository", yum_repository_module()},
  };
}

}  // namespace drover::modules
