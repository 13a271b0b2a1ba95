#include "modules/tuning/catalog.hpp"

namespace drover::modules {

Catalog tuning_catalog() {
  return {};
}

}  // namespace drover::modules
