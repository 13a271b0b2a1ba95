#pragma once

// Telling whether two large files are the same.

#include "base/files.hpp"

namespace drover {

/// Equal stamps mean one file, unchanged. It reads none of the content.
std::string stamp_of(const Descriptor& file);

/// SHA-256 in lower-case hex, without holding the file.
std::string digest_of(const Descriptor& file);

/// Empty at the end of the file. The descriptor's position stays.
std::string read_at(const Descriptor& file, off_t offset, std::size_t most_bytes);

}  // namespace drover
