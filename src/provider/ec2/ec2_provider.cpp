#include "provider/ec2/ec2_provider.hpp"

namespace drover::provider {

Kind ec2_kind() {
  return {.name = "ec2"};
}

}  // namespace drover::provider
