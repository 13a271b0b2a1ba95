#include "provider/pool/pool_provider.hpp"

namespace drover::provider {

Kind pool_kind() {
  return {.name = "pool"};
}

}  // namespace drover::provider
