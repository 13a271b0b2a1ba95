#include "modules/rpm/catalog.hpp"

namespace drover::modules {

Catalog rpm_catalog() {
  return {};
}

}  // namespace drover::modules
