#include "modules/services/catalog.hpp"

namespace drover::modules {

Catalog services_catalog() {
  return {};
}

}  // namespace drover::modules
