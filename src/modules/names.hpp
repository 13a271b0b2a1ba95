#pragma once

#include "data/collections.hpp"

namespace drover::modules {

using data::without_core_collection;

}  // namespace drover::modules
