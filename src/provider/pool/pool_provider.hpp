#pragma once

#include "provider/kind.hpp"

namespace drover::provider {

Kind pool_kind();

}  // namespace drover::provider
