#pragma once

#include "modules/transfer/unpack_rules.hpp"

namespace drover::modules {

/// A line for each member that is not in `dest` as it should be, in the manner of rsync's
/// `--itemize-changes`. What the call's own `mode`, `owner` and `group` decide is not compared.
std::string differences_from_archive(const Arguments& args, const UnpackRules& rules,
                                     const std::vector<ArchiveMember>& members);

}  // namespace drover::modules
