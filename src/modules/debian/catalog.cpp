#include "modules/debian/catalog.hpp"

namespace drover::modules {

Catalog debian_catalog() {
  return {};
}

}  // namespace drover::modules
