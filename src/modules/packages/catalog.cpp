#include "modules/packages/catalog.hpp"

namespace drover::modules {

Catalog packages_catalog() {
  return {
      {"package", package_module()},
      {"package_facts", package_facts_module()},
      {"pip", pip_module()},
  };
}

}  // namespace drover::modules
