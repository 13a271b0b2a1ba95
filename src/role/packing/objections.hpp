#pragma once

#include "role/packing/study.hpp"

namespace drover::role::packing {

struct Objections {
  std::vector<Error> errors;
  std::vector<Error> warnings;
};

/// What the check found that matters to a unit, and what only a unit cannot do.
Objections objections_to(Study& study);

/// Variables in what it publishes, or in its ports, that cannot be defined. `is_named` tells
/// whether any other text of the role has that word.
std::vector<Error> undefined_variables_in(Study& study,
                                          const std::function<bool(const std::string&)>& is_named,
                                          const std::vector<std::string>& options);

}  // namespace drover::role::packing
