#include "provider/lxd/lxd_provider.hpp"

namespace drover::provider {

Kind lxd_kind() {
  return {.name = "lxd"};
}

}  // namespace drover::provider
