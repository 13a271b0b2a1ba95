#include "modules/packages/catalog.hpp"

namespace drover::modules {

Catalog packages_catalog() {
  return {};
}

}  // namespace drover::modules
