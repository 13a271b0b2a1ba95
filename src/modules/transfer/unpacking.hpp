#pragma once

#include "modules/transfer/unpack_rules.hpp"

namespace drover::modules {

/// Each file is written beside its place and renamed, so nothing is ever written through a link.
void unpack_archive(const Descriptor& archive, const UnpackRules& rules, const std::string& dest);

}  // namespace drover::modules
