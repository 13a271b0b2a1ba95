#pragma once

#include "provider/kind.hpp"

namespace drover::provider {

Kind lxd_kind();

}  // namespace drover::provider
