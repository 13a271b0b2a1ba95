#include "modules/transfer/catalog.hpp"

namespace drover::modules {

Catalog transfer_catalog() {
  return {};
}

}  // namespace drover::modules
