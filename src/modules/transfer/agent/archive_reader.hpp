#pragma once

#include "modules/transfer/archive.hpp"

namespace drover::modules {

/// What is behind `read_archive`. The control node calls it too.
ArchiveKind read_with_libarchive(const Descriptor& file, const MemberVisitor& visit);

}  // namespace drover::modules
