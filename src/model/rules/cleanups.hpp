#pragma once

#include "model/draft.hpp"

namespace drover::model {

/// Does as much of a cleanup as fits one transaction, and removes its record once it is done.
void clean_up_step(Draft& draft, const std::string& key);

}  // namespace drover::model
