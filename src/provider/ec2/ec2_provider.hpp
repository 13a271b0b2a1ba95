#pragma once

#include "provider/kind.hpp"

namespace drover::provider {

Kind ec2_kind();

}  // namespace drover::provider
