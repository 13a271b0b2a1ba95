#include "modules/accounts/catalog.hpp"

namespace drover::modules {

Catalog accounts_catalog() {
  return {
      {"group", group_module()},
      {"user", user_module()},
  };
}

}  // namespace drover::modules
