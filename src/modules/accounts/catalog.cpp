#include "modules/accounts/catalog.hpp"

namespace drover::modules {

Catalog accounts_catalog() {
  return {
      {"authorized_key", authorized_key_module()},
      {"getent", getent_module()},
      {"group", group_module()},
      {"known_hosts", known_hosts_module()},
      {"user", user_module()},
  };
}

}  // namespace drover::modules
