#include "modules/checkout/catalog.hpp"

namespace drover::modules {

Catalog checkout_catalog() {
  return {{"git", git_module()}};
}

}  // namespace drover::modules
