#pragma once

#include "data/value.hpp"

namespace drover::cli {

/// "roles/web/tasks/main.yml:4", relative to the current folder if it lies in that.
std::string short_position(const data::Origin& origin);

/// "a, b and 3 more"
std::string first_few_of(std::vector<std::string> names, std::size_t most);

}  // namespace drover::cli
