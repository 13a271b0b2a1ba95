#pragma once

#include "modules/rpm/dnf_program.hpp"

namespace drover::modules {

/// The `results` of the option `list`: "installed", "updates", "available", "repos" or a package.
data::List list_with_dnf(DnfProgram& dnf, const std::string& subject);

}  // namespace drover::modules
