#include "modules/transfer/catalog.hpp"

namespace drover::modules {

Catalog transfer_catalog() {
  return {{"get_url", get_url_module()}, {"unarchive", unarchive_module()}, {"uri", uri_module()}};
}

}  // namespace drover::modules
