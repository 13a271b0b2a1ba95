#pragma once

#include "data/value.hpp"

namespace drover::cli {

/// "roles/web/tasks/main.yml:4", relative to the current folder if it lies in that.
std::string short_position(const data::Origin& origin);

}  // namespace drover::cli
