#include "modules/debian/catalog.hpp"

namespace drover::modules {

Catalog debian_catalog() {
  return {
      {"apt", apt_module()},
      {"apt_key", apt_key_module()},
      {"apt_repository", apt_repository_module()},
      {"deb822_repository", deb822_repository_module()},
      {"debconf", debconf_module()},
      {"dpkg_selections", dpkg_selections_module()},
  };
}

}  // namespace drover::modules
