#pragma once

#include <sys/types.h>

#include "data/value.hpp"

namespace drover::modules {

constexpr mode_t permission_bits = 07777;

/// The permissions that a `mode` option (420, "0644" or "u=rw,go-w") gives a file whose `st_mode`
/// is `current`. Throws `invalid`.
mode_t resolve_mode(const data::Value& mode, mode_t current, mode_t umask);

/// "0644", or "01777".
std::string format_mode(mode_t mode);

}  // namespace drover::modules
